package variant

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Encoder makes variants of one JSON document after another, in the same memory.
type Encoder struct {
	document int // counts them
	ids      json.Keys[keyID]
	keys     []string // of this document, by id
	members  []member // of the arrays and objects that are being encoded, the innermost last

	data, header, stored []byte
}

// keyID is the id that a key has in one document.
type keyID struct {
	document, id int
	prefix       uint64 // the key's first bytes, by which most keys can be sorted
}

type member struct {
	id, offset int
	prefix     uint64
}

// Encode returns a document as a stored variant, which is valid until the next call.
func (e *Encoder) Encode(document json.Value) (string, error) {
	e.document++
	e.ids.Trim()
	e.keys, e.members, e.data = e.keys[:0], e.members[:0], e.data[:0]
	if err := e.encode(document); err != nil {
		return "", err
	}
	e.stored = append(appendMetadata(e.stored[:0], e.keys), e.data...)
	return vec.Borrow(e.stored), nil
}

func (e *Encoder) encode(v json.Value) error {
	switch v.Kind() {
	case json.Object, json.Array:
		return e.encodeContainer(v)
	case json.String:
		e.data = appendString(e.data, v.Text())
	case json.Boolean:
		e.data = appendBoolean(e.data, v.Text() == "true")
	case json.Null:
		e.data = appendPrimitive(e.data, nullID, 0)
	default:
		e.data = appendNumber(e.data, v.Text())
	}
	return nil
}

// encodeContainer writes the members as they come, and then puts in front of them the header, whose size they decide.
func (e *Encoder) encodeContainer(v json.Value) error {
	start, first := len(e.data), len(e.members)
	isObject := v.Kind() == json.Object
	for child := range v.Members() {
		m := member{offset: len(e.data) - start}
		if isObject {
			key := e.intern(child.Key())
			m.id, m.prefix = key.id, key.prefix
		}
		e.members = append(e.members, m)
		if err := e.encode(child); err != nil {
			return err
		}
	}

	members, size := e.members[first:], len(e.data)-start
	width := widthOf(size)
	if isObject {
		if err := e.beginObject(members, width); err != nil {
			return err
		}
	} else {
		e.header = appendHeader(e.header[:0], arrayType, largeArray, len(members), width)
	}
	for _, m := range members {
		e.header = appendInt(e.header, int64(m.offset), width)
	}
	e.header = appendInt(e.header, int64(size), width)

	e.data = slices.Insert(e.data, start, e.header...)
	e.members = e.members[:first]
	return nil
}

// beginObject sorts members by key, and writes their header up to the offsets.
func (e *Encoder) beginObject(members []member, offsetWidth int) error {
	slices.SortFunc(members, func(a, b member) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return strings.Compare(e.keys[a.id], e.keys[b.id])
	})
	idWidth := widthOf(len(e.keys))
	e.header = appendHeader(e.header[:0], objectType|(idWidth-1)<<4, largeObject, len(members), offsetWidth)
	for i, m := range members {
		if i > 0 && m.id == members[i-1].id {
			return duplicateKey(e.keys[m.id])
		}
		e.header = appendInt(e.header, int64(m.id), idWidth)
	}
	return nil
}

func (e *Encoder) intern(key string) *keyID {
	note, known := e.ids.Note(key)
	if !known {
		var prefix [8]byte
		copy(prefix[:], key)
		note.prefix = binary.BigEndian.Uint64(prefix[:])
	}
	if note.document != e.document {
		note.document, note.id = e.document, len(e.keys)
		e.keys = append(e.keys, key)
	}
	return note
}

// appendNumber keeps a numeral exact where it can, and makes it a DOUBLE where it cannot.
func appendNumber(b []byte, text string) []byte {
	switch n, scale, isShort := decimal.ParsePlain(text); {
	case isShort && scale == 0:
		return appendInteger(b, n, types.Long)
	case isShort:
		return appendDecimal(b, decimal.FromInt64(n), scale)
	}

	if n, ok := decimal.ParseNumber(text); ok && !strings.ContainsAny(text, "eE") {
		switch x, t, fits := n.Exact(); {
		case fits && t.Scale == 0 && x.IsInt64():
			return appendInteger(b, int64(x.Lo), types.Long)
		case fits:
			return appendDecimal(b, x, t.Scale)
		}
	}
	f, _ := strconv.ParseFloat(text, 64)
	return appendPrimitive(b, doubleID, int64(math.Float64bits(f)))
}

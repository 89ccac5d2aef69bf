package codec

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Reader stores JSON in vectors of one type. It is for one goroutine.
type Reader struct {
	keepsNull bool // JSON's null is a value of the type
	store     storer
}

// storer sets a row that is not NULL so far.
type storer func(v json.Value, to *vec.Vector, row int) fit

// fit is how much of a value a type can hold.
type fit uint8

const (
	fitsAll fit = iota
	fitsPartly
	fitsNot
)

// Reader returns a reader of values of type t. It fills only the fields that wanted has, which is t or a pruning of it.
func (j JSON) Reader(t, wanted *types.Type) *Reader {
	if wanted == nil || wanted.Kind != t.Kind {
		wanted = t
	}
	switch t.Kind {
	case types.VariantKind:
		return &Reader{store: variantStorer(), keepsNull: true}
	case types.StructKind:
		fields := j.FieldsReader(t.Fields, wantedTypes(t, wanted))
		return &Reader{store: fields.storeStruct}
	case types.ArrayKind:
		return &Reader{store: listStorer(json.Array, j.Reader(t.Elem, wanted.Elem))}
	case types.MapKind:
		return &Reader{store: listStorer(json.Object, j.Reader(t.Elem, wanted.Elem))}
	case types.StringKind:
		return &Reader{store: j.stringStorer()}
	default:
		return &Reader{store: j.scalarStorer(t)}
	}
}

// wantedTypes returns what is wanted of each field of a struct, or nil for one that is not.
func wantedTypes(t, wanted *types.Type) []*types.Type {
	found := make([]*types.Type, len(t.Fields))
	byName := map[string]*types.Type{}
	for _, f := range wanted.Fields {
		byName[f.Name] = f.Type
	}
	for i, f := range t.Fields {
		found[i] = byName[f.Name]
		if wanted == t {
			found[i] = f.Type // names may repeat
		}
	}
	return found
}

// Read sets a row to v. If some part does not fit the type, clean is false, and
// the row is what remains: a struct keeps its other fields, and anything else is NULL.
func (r *Reader) Read(v json.Value, to *vec.Vector, row int) (clean bool) {
	return r.read(v, to, row) == fitsAll
}

// ReadAlone is Read into an array of which v is the one element.
func (r *Reader) ReadAlone(v json.Value, arrays *vec.Vector, row int) (clean bool) {
	at := arrays.Kids[0].Extend(1)
	vec.Values[vec.Span](arrays)[row] = vec.Span{Off: uint32(at), Len: 1}
	return r.Read(v, arrays.Kids[0], at)
}

func (r *Reader) read(v json.Value, to *vec.Vector, row int) fit {
	if v.Kind() == json.Null && !r.keepsNull {
		to.SetNull(row)
		return fitsAll
	}
	if to.Nulls != nil {
		to.Nulls[row] = false // a key may come twice
	}
	found := r.store(v, to, row)
	if found == fitsNot {
		to.SetNull(row)
	}
	return found
}

func fitsIf(ok bool) fit {
	if ok {
		return fitsAll
	}
	return fitsNot
}

// FieldsReader stores the members of objects in a vector for each field. It is for one goroutine.
type FieldsReader struct {
	fields    []*fieldReader // those that are wanted
	byKey     map[string]*fieldReader
	key       func(written string) string
	spellings json.Keys[*fieldReader]
	objects   int // counts them
}

type fieldReader struct {
	*Reader
	position int
	object   int // the last that had it
}

// FieldsReader returns a reader of some fields. For each, wanted is its type, a pruning of that, or nil to skip it.
func (j JSON) FieldsReader(fields []types.Field, wanted []*types.Type) *FieldsReader {
	r := &FieldsReader{byKey: map[string]*fieldReader{}, key: j.Key}
	for i, f := range fields {
		var field *fieldReader
		if wanted[i] != nil {
			field = &fieldReader{Reader: j.Reader(f.Type, wanted[i]), position: i}
			r.fields = append(r.fields, field)
		}
		r.byKey[j.Key(f.Name)] = field
	}
	return r
}

// Read sets a row of each field from an object, and reports whether all its values fit.
func (r *FieldsReader) Read(object json.Value, to []*vec.Vector, row int) (clean bool) {
	r.objects++
	clean = true
	lacking := len(r.fields)
	hasSpoiledRepeat := false
	for member := range object.Members() {
		spelling, known := r.spellings.Note(member.Key())
		if !known {
			*spelling = r.byKey[r.key(member.Key())]
			r.spellings.Trim()
		}
		f := *spelling
		if f == nil {
			continue
		}
		isRepeat := f.object == r.objects
		lacking -= vec.Bit(!isRepeat)
		f.object = r.objects
		if found := f.read(member, to[f.position], row); found != fitsAll {
			clean = false
			hasSpoiledRepeat = hasSpoiledRepeat || isRepeat && found == fitsNot
		}
	}
	if hasSpoiledRepeat {
		r.restoreFitting(object, to, row)
	}

	for i := 0; lacking > 0; i++ {
		if f := r.fields[i]; f.object != r.objects {
			to[f.position].SetNull(row)
			lacking--
		}
	}
	return clean
}

// restoreFitting gives a key that comes twice the last of its values that fits.
func (r *FieldsReader) restoreFitting(object json.Value, to []*vec.Vector, row int) {
	settled := map[*fieldReader]bool{}
	for _, member := range slices.Backward(slices.Collect(object.Members())) {
		if f := r.byKey[r.key(member.Key())]; f != nil && !settled[f] {
			settled[f] = f.read(member, to[f.position], row) != fitsNot
		}
	}
}

func (r *FieldsReader) storeStruct(v json.Value, to *vec.Vector, row int) fit {
	switch {
	case v.Kind() != json.Object:
		return fitsNot
	case r.Read(v, to.Kids, row):
		return fitsAll
	default:
		return fitsPartly
	}
}

// listStorer is for an ARRAY, or for a MAP if kind is that of an object.
//
//go:noinline
func listStorer(kind json.Kind, element *Reader) storer {
	return func(v json.Value, to *vec.Vector, row int) (found fit) {
		if v.Kind() != kind {
			return fitsNot
		}
		n := v.Len()
		at := 0
		for _, kid := range to.Kids {
			at = kid.Extend(n)
		}
		vec.Values[vec.Span](to)[row] = vec.Span{Off: uint32(at), Len: uint32(n)}

		values := to.Kids[len(to.Kids)-1]
		for member := range v.Members() {
			if kind == json.Object {
				to.Kids[0].SetStr(at, member.Key())
			}
			found = max(found, element.read(member, values, at))
			at++
		}
		if found == fitsNot {
			vec.Values[vec.Span](to)[row] = vec.Span{}
		}
		return found
	}
}

//go:noinline
func variantStorer() storer {
	var encoder variant.Encoder
	return func(v json.Value, to *vec.Vector, row int) fit {
		stored, err := encoder.Encode(v)
		to.SetStr(row, stored)
		return fitsIf(err == nil)
	}
}

//go:noinline
func (j JSON) stringStorer() storer {
	verbatim := j.Verbatim
	var spelled []byte
	return func(v json.Value, to *vec.Vector, row int) fit {
		text := v.Text()
		if !verbatim && v.Kind() != json.String {
			spelled = v.Append(spelled[:0])
			text = vec.Borrow(spelled)
		}
		to.SetStr(row, text)
		return fitsAll
	}
}

var nonFinite = []string{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}

// IsNonFinite reports whether a string is how Spark writes a number that JSON lacks.
func IsNonFinite(text string) bool { return text == "NaN" || text == "Infinity" || text == "-Infinity" }

// scalarStorer refuses a value of the wrong sort. A number in quotes is one, unless it is a DECIMAL.
func (j JSON) scalarStorer(t *types.Type) storer {
	set := j.Setter(t)
	bare := bareKinds(t)
	return func(v json.Value, to *vec.Vector, row int) fit {
		switch kind, text := v.Kind(), v.Text(); {
		case bare>>kind&1 != 0:
			return fitsIf(set(to, row, text))
		case kind == json.Integer && t.Kind == types.TimestampKind:
			return fitsIf(setSeconds(to, row, text))
		case kind != json.String, t.IsIntegral(), t.Kind == types.BooleanKind:
			return fitsNot
		case t.IsFloating() && !slices.Contains(nonFinite, text):
			return fitsNot
		case t.Kind == types.BinaryKind:
			decoded, err := base64.StdEncoding.DecodeString(text)
			to.SetStr(row, vec.Borrow(decoded))
			return fitsIf(err == nil)
		default:
			return fitsIf(set(to, row, strings.TrimSpace(text)))
		}
	}
}

// bareKinds has a bit for each kind of value that spells one of type t without quotes.
func bareKinds(t *types.Type) uint {
	switch {
	case t.Kind == types.BooleanKind:
		return 1 << json.Boolean
	case t.IsIntegral():
		return 1 << json.Integer
	case t.IsNumeric():
		return 1<<json.Integer | 1<<json.Float
	default:
		return 0
	}
}

func setSeconds(timestamps *vec.Vector, row int, text string) bool {
	seconds, err := strconv.ParseInt(text, 10, 64)
	micros, ok := checked.Mul(seconds, datetime.Second)
	vec.Values[int64](timestamps)[row] = micros
	return ok && err == nil
}

package datum

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

var errNoDefault = errors.New("the data lacks a field that has no default")

// defaultReader returns a Reader that consumes nothing, for a field that was not written.
func (o Options) defaultReader(f Field, t *types.Type) (Reader, error) {
	if !f.HasDefault {
		return nil, errNoDefault
	}
	encoded, fits := appendDefault(nil, f.Type, f.Default, 0)
	if !fits {
		return nil, fmt.Errorf("the default %v is no %s", f.Default, f.Type)
	}
	read, err := o.Reader(f.Type, f.Type, t)
	return func(in *Input, out *vec.Vector, row int) {
		data, at := in.data, in.at
		in.data, in.at = encoded, 0
		read(in, out, row)
		in.data, in.at = data, at
	}, err
}

// appendDefault encodes a value that a schema spells in JSON, and reports whether it is one of s.
func appendDefault(dst []byte, s *Schema, value any, depth int) (_ []byte, fits bool) {
	if depth > maxTypeDepth {
		return nil, false
	}
	if s.Kind == Union {
		for i, branch := range s.Branches {
			if encoded, fits := appendDefault(appendLong(dst, i), branch, value, depth+1); fits {
				return encoded, true
			}
		}
		return nil, false
	}
	switch value := value.(type) {
	case bool:
		return append(dst, byte(vec.Bit(value))), s.Kind == Boolean
	case json.Number:
		return appendNumber(dst, s, value.String())
	case string:
		return appendSpelled(dst, s, value)
	case []any:
		return appendMembers(dst, s, nil, value, depth)
	case map[string]any:
		return appendObject(dst, s, value, depth)
	default:
		return dst, s.Kind == Null
	}
}

func appendNumber(dst []byte, s *Schema, text string) (_ []byte, fits bool) {
	if s.Kind == Int || s.Kind == Long {
		n, err := strconv.ParseInt(text, 10, 64)
		return binary.AppendVarint(dst, n), err == nil && (s.Kind == Long || n == int64(int32(n)))
	}
	x, err := strconv.ParseFloat(text, 64)
	if s.Kind == Float {
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x))), err == nil
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x)), err == nil && s.Kind == Double
}

func appendSpelled(dst []byte, s *Schema, text string) (_ []byte, fits bool) {
	var raw []byte // a character for each
	for _, character := range text {
		raw = append(raw, byte(character))
	}
	switch s.Kind {
	case String:
		return AppendText(dst, text), true
	case Bytes:
		return AppendText(dst, string(raw)), true
	case Fixed:
		return append(dst, raw...), len(raw) == s.Size
	case Enum:
		return appendLong(dst, slices.Index(s.Symbols, text)), slices.Contains(s.Symbols, text)
	default: // JSON has no number for NaN or an infinity
		encoded, fits := appendNumber(dst, s, text)
		return encoded, fits && (s.Kind == Float || s.Kind == Double)
	}
}

// appendMembers encodes an array, or with keys a map.
func appendMembers(dst []byte, s *Schema, keys []string, members []any, depth int) (_ []byte, fits bool) {
	fits = s.Kind == Array && keys == nil || s.Kind == Map && keys != nil
	if len(members) > 0 {
		dst = appendLong(dst, len(members))
	}
	for i := 0; i < len(members) && fits; i++ {
		if keys != nil {
			dst = AppendText(dst, keys[i])
		}
		dst, fits = appendDefault(dst, s.Items, members[i], depth+1)
	}
	return appendLong(dst, 0), fits
}

func appendObject(dst []byte, s *Schema, o map[string]any, depth int) (_ []byte, fits bool) {
	if s.Kind != Record {
		keys := append([]string{}, slices.Sorted(maps.Keys(o))...)
		members := make([]any, len(keys))
		for i, key := range keys {
			members[i] = o[key]
		}
		return appendMembers(dst, s, keys, members, depth)
	}
	for _, f := range s.Fields {
		value, isGiven := o[f.Name]
		if !isGiven {
			value = f.Default
		}
		dst, fits = appendDefault(dst, f.Type, value, depth+1)
		if !fits {
			return nil, false
		}
	}
	return dst, true
}

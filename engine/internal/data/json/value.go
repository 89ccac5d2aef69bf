// Package json reads and writes JSON as Spark's functions do. Unlike encoding/json, it keeps
// the order and duplicates of keys and the text of numbers, and it can be told to be lenient.
package json

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/spell"
)

// Kind is the sort of a Value.
type Kind uint8

// The kinds of value. A number is a Float if it has a point or an exponent.
const (
	Null Kind = iota
	Boolean
	Integer
	Float
	String
	Array
	Object
)

// Value is a parsed document, or a part of one.
type Value struct {
	Kind  Kind
	Text  string   // a string's content, or any other value as written
	Keys  []string // an object's, one for each of Elems
	Elems []Value
}

// String spells v as compact JSON.
func (v Value) String() string { return string(v.appendTo(nil)) }

// Unquoted returns a string's content, and any other value as compact JSON.
func (v Value) Unquoted() string {
	if v.Kind == String {
		return v.Text
	}
	return v.String()
}

func (v Value) appendTo(b []byte) []byte {
	switch v.Kind {
	case Null:
		return append(b, "null"...)
	case String:
		return AppendString(b, v.Text)
	case Float:
		f, _ := strconv.ParseFloat(v.Text, 64)
		return AppendFloat(b, f, spell.Double(f))
	case Array, Object:
		brackets := "[]"
		if v.Kind == Object {
			brackets = "{}"
		}
		b = append(b, brackets[0])
		for i, elem := range v.Elems {
			if i > 0 {
				b = append(b, ',')
			}
			if v.Kind == Object {
				b = append(AppendString(b, v.Keys[i]), ':')
			}
			b = elem.appendTo(b)
		}
		return append(b, brackets[1])
	default:
		return append(b, v.Text...)
	}
}

// AppendFloat appends the spelling of f, in quotes if JSON has no such number.
func AppendFloat(b []byte, f float64, spelling string) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return AppendString(b, spelling)
	}
	return append(b, spelling...)
}

// The characters with a short escape, and the letter that stands for each.
const (
	escaped       = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// AppendString appends s in quotes, escaping no more than JSON requires.
func AppendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, c := range []byte(s) {
		if c >= ' ' && c != '"' && c != '\\' {
			b = append(b, c)
		} else if i := strings.IndexByte(escaped, c); i >= 0 {
			b = append(b, '\\', escapeLetters[i])
		} else {
			b = fmt.Appendf(b, `\u%04X`, c)
		}
	}
	return append(b, '"')
}

package json

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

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

// Value is a scanned document, or a part of one.
type Value struct {
	of    *Scanner
	place int // on the tape
}

// Missing is the null that stands for what a document lacks.
var Missing = Value{of: &Scanner{tape: []token{{kind: Null, next: 1}}}}

// Kind returns the sort of v.
func (v Value) Kind() Kind { return v.of.tape[v.place].kind }

// Text returns a string's content, or any other value as it is written.
func (v Value) Text() string { return v.of.slice(v.of.tape[v.place].text) }

// Key returns the key of a member of an object.
func (v Value) Key() string { return v.of.slice(v.of.tape[v.place].key) }

// Members yields those of an array or object, and nothing for any other value.
func (v Value) Members() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		tape := v.of.tape
		for place, end := v.place+1, int(tape[v.place].next); place < end; place = int(tape[place].next) {
			if !yield(Value{v.of, place}) {
				return
			}
		}
	}
}

// Len returns how many members an array or object has.
func (v Value) Len() (n int) {
	for range v.Members() {
		n++
	}
	return n
}

// Field returns an object's first value for a key that is not null, or else Missing.
func (v Value) Field(key string) Value {
	if v.Kind() != Object {
		return Missing
	}
	for member := range v.Members() {
		if member.Key() == key && member.Kind() != Null {
			return member
		}
	}
	return Missing
}

// Element returns the member of an array at a position, or else Missing.
func (v Value) Element(position int) Value {
	if v.Kind() != Array {
		return Missing
	}
	for member := range v.Members() {
		if position == 0 {
			return member
		}
		position--
	}
	return Missing
}

// AppendObjects appends an object, or the members of an array of objects. It reports whether v is either.
func (v Value) AppendObjects(objects []Value) (_ []Value, ok bool) {
	if v.Kind() != Array {
		return append(objects, v), v.Kind() == Object
	}
	for member := range v.Members() {
		if member.Kind() != Object {
			return objects, false
		}
		objects = append(objects, member)
	}
	return objects, true
}

// String spells v as compact JSON.
func (v Value) String() string { return string(v.AppendPlain(nil)) }

// AppendUnquoted appends a string's content, and any other value as compact JSON.
func (v Value) AppendUnquoted(b []byte) []byte {
	if v.Kind() == String {
		return append(b, v.Text()...)
	}
	return v.Append(b)
}

// Append is AppendPlain, but escapes the characters that take two units of UTF-16, such as emoji, as Spark does.
func (v Value) Append(b []byte) []byte {
	start := len(b)
	b = v.AppendPlain(b)
	const firstOfFourBytes = 0xF0
	first := slices.IndexFunc(b[start:], func(c byte) bool { return c >= firstOfFourBytes })
	if first < 0 {
		return b
	}
	return appendEscapingPairs(b[:start+first], string(b[start+first:]))
}

func appendEscapingPairs(b []byte, text string) []byte {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			b = fmt.Appendf(b, `\u%04X\u%04X`, high, low)
		} else {
			b = append(b, text[:size]...)
		}
		text = text[size:]
	}
	return b
}

// AppendPlain appends v as compact JSON. As in Spark, a number with a point or an exponent is spelled as a DOUBLE.
func (v Value) AppendPlain(b []byte) []byte { return v.appendCompact(b, false) }

// AppendExact is AppendPlain with each number as it is written.
func (v Value) AppendExact(b []byte) []byte { return v.appendCompact(b, true) }

func (v Value) appendCompact(b []byte, exact bool) []byte {
	switch v.Kind() {
	case Null:
		return append(b, "null"...)
	case String:
		return AppendString(b, v.Text())
	case Float:
		if exact {
			return append(b, v.Text()...)
		}
		f, _ := strconv.ParseFloat(v.Text(), 64)
		return AppendDouble(b, f)
	case Integer:
		if !exact && v.Text() == "-0" {
			return append(b, '0')
		}
		return append(b, v.Text()...)
	case Array:
		return v.appendArray(b, exact)
	case Object:
		return v.appendObject(b, exact)
	default:
		return append(b, v.Text()...)
	}
}

func (v Value) appendArray(b []byte, exact bool) []byte {
	b = append(b, '[')
	for element := range v.Members() {
		b = append(element.appendCompact(b, exact), ',')
	}
	return Close(b, ']')
}

func (v Value) appendObject(b []byte, exact bool) []byte {
	b = append(b, '{')
	for member := range v.Members() {
		b = append(AppendString(b, member.Key()), ':')
		b = append(member.appendCompact(b, exact), ',')
	}
	return Close(b, '}')
}

// Close ends an array or object in which a comma follows every member.
func Close(b []byte, bracket byte) []byte {
	if last := len(b) - 1; b[last] == ',' {
		b = b[:last]
	}
	return append(b, bracket)
}

// AppendDouble appends f, in quotes if JSON has no such number.
func AppendDouble(b []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return AppendString(b, spell.Double(f))
	}
	return spell.AppendDouble(b, f)
}

// AppendFloat is AppendDouble with the digits that identify a FLOAT.
func AppendFloat(b []byte, f float32) []byte {
	if wide := float64(f); math.IsNaN(wide) || math.IsInf(wide, 0) {
		return AppendDouble(b, wide)
	}
	return spell.AppendFloat(b, f)
}

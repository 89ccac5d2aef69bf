package jsonl

import (
	"slices"
	"strings"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

// shape is what the values at one place in the objects have shown. Spark's inference rounds long numbers and drops
// empty strings and objects; a shape gives a type that holds every value, or else STRING for their very text.
type shape struct {
	kinds   kinds
	digits  codec.Digits
	element *shape
	members []*member // in the order of their first appearance
	byKey   map[string]*member
	objects int
	// repeated is a key that one object has twice.
	repeated string
}

type member struct {
	shape
	key      string
	position int // among the members
	object   int // the last that had it
}

// kinds is a set of the kinds of value.
type kinds uint8

const (
	text kinds = 1 << iota
	boolean
	number
	nonFinite // a string such as "NaN", which is how JSON spells those numbers
	timestamp
	array
	object
)

func (f *Format) addValue(s *shape, v json.Value) {
	switch v.Kind() {
	case json.Null:
	case json.Array:
		s.kinds |= array
		for element := range v.Members() {
			f.addValue(s.elements(), element)
		}
	case json.Object:
		f.addObject(s, v)
	case json.String:
		if s.kinds&text == 0 { // or else it stays text, whatever follows
			s.kinds |= f.addScalar(s, v)
		}
	default:
		s.kinds |= f.addScalar(s, v)
	}
}

func (f *Format) addObject(s *shape, v json.Value) {
	s.kinds |= object
	s.objects++
	next := 0
	for child := range v.Members() {
		m := f.member(s, next, child.Key())
		if m.object == s.objects {
			s.repeated = m.key
		}
		m.object = s.objects
		next = m.position + 1
		f.addValue(&m.shape, child)
	}
}

func (f *Format) addScalar(s *shape, v json.Value) kinds {
	kind, spelled := v.Kind(), v.Text()
	switch {
	case kind == json.String && codec.IsNonFinite(spelled):
		s.digits.Merge(nonFiniteDigits)
		return nonFinite
	case f.PrimitivesAsString || kind != json.Integer && kind != json.Float:
		switch t := f.JSON.Infer(v); { // which heeds the options
		case t.Kind == types.BooleanKind:
			return boolean
		case t.Kind == types.TimestampKind:
			return timestamp
		case !t.IsNumeric():
			return text
		}
	case kind == json.Integer && len(spelled) <= codec.DoubleDigits:
		s.digits.Cover(len(spelled)-vec.Bit(spelled[0] == '-'), 0) // INT and BIGINT need not be told apart
		return number
	}

	digits, ok := codec.DigitsOf(spelled)
	if !ok {
		return text
	}
	s.digits.Merge(digits)
	return number
}

var nonFiniteDigits, _ = codec.DigitsOf("NaN")

func (s *shape) elements() *shape {
	if s.element == nil {
		s.element = new(shape)
	}
	return s.element
}

// member returns the shape of the values of a key, which is likely to be the i-th member.
func (f *Format) member(s *shape, i int, key string) *member {
	if i < len(s.members) && s.members[i].key == key {
		return s.members[i]
	}
	m := s.byKey[f.Key(key)]
	if m == nil {
		if s.byKey == nil {
			s.byKey = map[string]*member{}
		}
		m = &member{key: strings.Clone(key), position: len(s.members)}
		s.members = append(s.members, m)
		s.byKey[f.Key(m.key)] = m
	}
	return m
}

func (f *Format) mergeShape(s, other *shape) {
	s.kinds |= other.kinds
	s.digits.Merge(other.digits)
	s.repeated = max(s.repeated, other.repeated)
	if other.element != nil {
		f.mergeShape(s.elements(), other.element)
	}
	for i, m := range other.members {
		f.mergeShape(&f.member(s, i, m.key).shape, &m.shape)
	}
}

// typeOf is NULL's type where no value tells, as that of codec.JSON.Infer is.
func (f *Format) typeOf(s *shape) *types.Type {
	switch s.kinds {
	case 0:
		return types.Null
	case boolean:
		return types.Boolean
	case timestamp:
		return types.Timestamp
	case number, number | nonFinite:
		return f.numberType(s.digits)
	case array:
		return types.Array(f.typeOf(s.elements()), true)
	case object:
		if len(s.members) > 0 && s.repeated == "" {
			return types.Struct(f.fieldsOf(s)...)
		}
	}
	return types.String
}

func (f *Format) numberType(digits codec.Digits) *types.Type {
	switch t := digits.Type(); {
	case t == nil:
		return types.String
	case t.Kind == types.IntKind:
		return types.Long
	case t.Kind == types.DoubleKind && f.PrefersDecimal && digits.Decimal() != nil:
		return digits.Decimal()
	default:
		return t
	}
}

func (f *Format) fieldsOf(s *shape) []types.Field {
	fields := make([]types.Field, len(s.members))
	for i, m := range s.members {
		fields[i] = types.Field{Name: m.key, Type: f.typeOf(&m.shape), Nullable: true}
	}
	return fields
}

// Fits implements format.Fitting, if the format is detecting.
func (f *Format) Fits(file format.File, column types.Field) (bool, error) {
	s, err := f.inferenceOf(file)
	return err == nil && f.membersFit(&s.shape, []types.Field{column}), err
}

func (f *Format) membersFit(s *shape, fields []types.Field) bool {
	return !slices.ContainsFunc(fields, func(field types.Field) bool {
		m := s.byKey[f.Key(field.Name)]
		return m != nil && !f.fits(&m.shape, field.Type)
	})
}

// fits reports whether a type that was inferred from other values holds those of a shape.
func (f *Format) fits(s *shape, t *types.Type) bool {
	switch {
	case s.kinds == 0, t.Kind == types.StringKind:
		return true
	case s.kinds&^(number|nonFinite) == 0:
		return s.digits.Fit(t)
	case s.kinds == array:
		return t.Kind == types.ArrayKind && f.fits(s.elements(), t.Elem)
	case s.kinds == object:
		return t.Kind == types.StructKind && s.repeated == "" && f.membersFit(s, t.Fields)
	default:
		return f.typeOf(s).Equal(t)
	}
}

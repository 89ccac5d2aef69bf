// Package nested holds the rules by which a query pays only for the fields of structs that it looks at.
package nested

import (
	"slices"
	"strings"

	"matchbook/engine/types"
)

// use is how much of a value is looked at. That of an array is that of its elements, and that of a map is that of
// its values. The zero use asks only which values are NULL, how long the arrays are, and what keys the maps have.
type use struct {
	whole  bool
	fields map[int]*use // by position in the STRUCT
}

var whole = &use{whole: true}

// within returns the use of a struct one of whose fields has the use u.
func (u *use) within(field int) *use { return &use{fields: map[int]*use{field: u}} }

// field returns the use of one field of a struct.
func (u *use) field(position int) *use {
	switch {
	case u.whole:
		return u
	case u.fields[position] == nil:
		return new(use)
	default:
		return u.fields[position]
	}
}

// add widens u by another use, with which it shares nothing afterwards.
func (u *use) add(other *use) {
	u.whole = u.whole || other.whole
	if u.whole {
		return
	}
	for position, field := range other.fields {
		if u.fields == nil {
			u.fields = map[int]*use{}
		}
		if u.fields[position] == nil {
			u.fields[position] = new(use)
		}
		u.fields[position].add(field)
	}
}

// narrow returns t with only the fields that are used. If those are all, it returns t itself.
func (u *use) narrow(t *types.Type) *types.Type {
	switch {
	case u.whole || !t.IsNested() || hasNamesakes(t):
		return t
	case t.Kind == types.StructKind:
		return u.narrowStruct(t)
	}
	narrowed := *t
	narrowed.Elem = u.narrow(t.Elem)
	if narrowed.Elem == t.Elem {
		return t
	}
	return &narrowed
}

func (u *use) narrowStruct(t *types.Type) *types.Type {
	if len(u.fields) == 0 && len(t.Fields) > 0 { // some field must be read to tell where the struct is NULL
		u = u.within(max(0, slices.IndexFunc(t.Fields, isSmall)))
	}
	var kept []types.Field
	for i, field := range t.Fields {
		if used := u.fields[i]; used != nil {
			field.Type = used.narrow(field.Type)
			kept = append(kept, field)
		}
	}
	if slices.EqualFunc(kept, t.Fields, func(a, b types.Field) bool { return a.Type == b.Type }) {
		return t
	}
	return types.Struct(kept...)
}

func isSmall(f types.Field) bool {
	return f.Type.IsNumeric() || f.Type.IsDatetime() || f.Type.Kind == types.BooleanKind
}

// hasNamesakes reports whether a STRUCT has fields that a source, which goes by name, could not tell apart.
func hasNamesakes(t *types.Type) bool {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = strings.ToLower(field.Name)
	}
	slices.Sort(names)
	return len(slices.Compact(names)) < len(t.Fields)
}

// Package variable holds the variables of a session and of its scripts.
package variable

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/types"
)

// Variable is a named value.
type Variable struct {
	Name    []string // fully qualified
	Type    *types.Type
	Value   any    // boxed as in package vec
	Default string // as SQL
}

// Frame holds the variables of the session, or of a block or a loop in a script.
type Frame struct {
	qualifier []string
	variables map[string]*Variable
	outer     *Frame
}

// NewSession returns the frame of a session that has declared nothing.
func NewSession() *Frame {
	return &Frame{qualifier: []string{"system", "session"}, variables: map[string]*Variable{}}
}

// Enter returns an empty frame inside f, whose variables a label may qualify.
func (f *Frame) Enter(label string) *Frame {
	return &Frame{qualifier: []string{strings.ToLower(label)}, variables: map[string]*Variable{}, outer: f}
}

// IsSession reports whether f is outside every script.
func (f *Frame) IsSession() bool { return f.outer == nil }

// Accepts reports whether a name is unqualified, or qualified as f's own variables may be.
func (f *Frame) Accepts(parts []string) bool {
	written := parts[:len(parts)-1]
	omitted := len(f.qualifier) - len(written)
	return omitted >= 0 && slices.EqualFunc(written, f.qualifier[omitted:], strings.EqualFold)
}

// Own returns the variable of that name in f itself, or nil.
func (f *Frame) Own(name string) *Variable { return f.variables[strings.ToLower(name)] }

// Find returns the innermost variable that parts name, or nil.
func (f *Frame) Find(parts []string) *Variable {
	for ; f != nil; f = f.outer {
		if v := f.Own(parts[len(parts)-1]); v != nil && f.Accepts(parts) {
			return v
		}
	}
	return nil
}

// Fields returns the names and types of f's own variables, in order.
func (f *Frame) Fields() (fields []types.Field) {
	for _, name := range slices.Sorted(maps.Keys(f.variables)) {
		fields = append(fields, types.Field{Name: name, Type: f.variables[name].Type, Nullable: true})
	}
	return fields
}

// Declare creates or replaces a variable.
func (f *Frame) Declare(name string, v Variable) {
	name = strings.ToLower(name)
	v.Name = append(slices.Clone(f.qualifier), name)
	f.variables[name] = &v
}

// Drop forgets a variable.
func (f *Frame) Drop(name string) { delete(f.variables, strings.ToLower(name)) }

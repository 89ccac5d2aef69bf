// Package canonical tells whether analyzed plans give the same rows, however they were written.
package canonical

import (
	"bytes"
	"fmt"
	"reflect"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Core returns n without the nodes at its top that only name things.
func Core(n plan.Node) plan.Node {
	for OnlyNames(n) {
		n = n.Children()[0]
	}
	return n
}

// OnlyNames reports whether n passes on its input's columns as they are, but for their names.
func OnlyNames(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.SubqueryAlias, *plan.View:
		return true
	case *plan.Project:
		input := n.Child.Output()
		for i, e := range n.List {
			column, ok := withoutIdleCast(plan.Unalias(e)).(*plan.Attribute)
			if !ok || i >= len(input) || column.ID != input[i].ID {
				return false
			}
		}
		return len(n.List) == len(input)
	default:
		return false
	}
}

func withoutIdleCast(e plan.Expr) plan.Expr {
	if cast, ok := e.(*plan.Cast); ok && cast.To.Equal(cast.Child.Type()) {
		return cast.Child
	}
	return e
}

// Key returns text that is equal for analyzed plans that give the same rows from the same data.
// It reads every field by reflection, so that a new node or field cannot be forgotten and make
// two different plans match. What is left out is listed: places, names, the values of ids, the
// clock, and the seeds that analysis draws.
func Key(n plan.Node) string {
	k := keyWriter{numbers: map[plan.ID]int{}}
	k.node(n)
	return k.String()
}

type keyWriter struct {
	bytes.Buffer
	numbers map[plan.ID]int // in order of first appearance
	count   int

	// withinStatement is for two parts of one statement. The order of commutative operands is then left out,
	// and a sample's drawn seed is not.
	withinStatement bool
}

func (k *keyWriter) number(id plan.ID) int {
	if k.numbers[id] == 0 {
		k.count++
		k.numbers[id] = k.count
	}
	return k.numbers[id]
}

var (
	nodeType  = reflect.TypeFor[plan.Node]()
	nodesType = reflect.TypeFor[[]plan.Node]()
)

func (k *keyWriter) node(n plan.Node) {
	if OnlyNames(n) {
		child := n.Children()[0]
		k.node(child)
		input := child.Output()
		for i, column := range n.Output() {
			k.numbers[column.ID] = k.number(input[i].ID)
		}
		return
	}
	if sample, ok := n.(*plan.Sample); ok && !sample.Seeded && !k.withinStatement {
		n = plan.Edit(sample, func(s *plan.Sample) { s.Seed = 0 })
	}
	fmt.Fprintf(k, "%T(", n)
	for _, child := range n.Children() {
		k.node(child)
	}
	for field, value := range reflect.ValueOf(n).Elem().Fields() {
		if field.IsExported() && field.Type != nodeType && field.Type != nodesType {
			k.value(value)
		}
	}
	k.WriteByte(')')
	// Each node's columns are numbered by position, so that it is all one whether it renames them or passes them on.
	for _, column := range n.Output() {
		delete(k.numbers, column.ID)
		k.number(column.ID)
	}
}

func (k *keyWriter) value(v reflect.Value) {
	if k.withinStatement && k.commutative(v.Interface()) {
		k.WriteByte(',')
		return
	}
	switch x := v.Interface().(type) {
	case nil, plan.Origin, plan.Function:
	case plan.ID:
		fmt.Fprint(k, "#", k.number(x))
	case *plan.Attribute:
		fmt.Fprint(k, "#", k.number(x.ID), x.T)
	case *plan.Alias:
		k.value(reflect.ValueOf(x.Child))
		return
	case *plan.Replaced:
		k.value(reflect.ValueOf(x.Impl))
		return
	case plan.Env:
		fmt.Fprint(k, x.Mode, x.ANSI, x.Zone, x.CaseSensitive, x.LastKeyWins, x.LegacyTime, x.WritesNullFields)
	case source.Snapshot:
		fmt.Fprintf(k, "%q", x.Identity())
	case *types.Type, *time.Location:
		fmt.Fprintf(k, "%q", x)
	case plan.Node:
		k.node(x)
	default:
		k.parts(v)
	}
	k.WriteByte(',')
}

func (k *keyWriter) parts(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			k.value(v.Elem())
		}
	case reflect.Struct:
		k.WriteString(v.Type().Name() + "{")
		for field, value := range v.Fields() {
			if field.IsExported() {
				k.value(value)
			}
		}
		k.WriteByte('}')
	case reflect.Slice:
		k.WriteByte('[')
		for i := range v.Len() {
			k.value(v.Index(i))
		}
		k.WriteByte(']')
	default:
		fmt.Fprintf(k, "%#v", v)
	}
}

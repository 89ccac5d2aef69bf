package physical

import (
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// PushedFilter is a condition in the form that a source takes.
type PushedFilter struct {
	source.Predicate
	Term  plan.Expr               // of the Filter, that it came from
	spell func(plan.Style) string // as Spark spells its sources' filters
}

// pushable returns the terms that a table of the given columns can be told of. Each holds wherever its term does.
func pushable(terms []plan.Expr, columns []*plan.Attribute) (filters []PushedFilter) {
	for _, term := range terms {
		if filter, ok := translator(columns).translate(term); ok {
			filter.Term = term
			filters = append(filters, filter)
		}
	}
	return filters
}

// translator is the columns of a table.
type translator []*plan.Attribute

func (t translator) translate(e plan.Expr) (PushedFilter, bool) {
	switch e := e.(type) {
	case *plan.Compare:
		return t.comparison(e)
	case *plan.In:
		return t.in(e)
	case *plan.IsNull:
		return t.nullTest(e)
	case *plan.Call:
		return t.prefix(e)
	case *plan.And:
		terms := pushable(plan.Conjuncts(e), t)
		return combine("And", source.And, terms), len(terms) > 0
	case *plan.Or:
		alternatives := plan.Disjuncts(e)
		terms := pushable(alternatives, t)
		return combine("Or", source.Or, terms), len(terms) == len(alternatives)
	default:
		return PushedFilter{}, false
	}
}

func combine(name string, op source.Op, terms []PushedFilter) PushedFilter {
	if len(terms) == 1 {
		return terms[0]
	}
	predicates := slice.Map(terms, func(term PushedFilter) source.Predicate { return term.Predicate })
	return PushedFilter{Predicate: source.Predicate{Op: op, Terms: predicates}, spell: func(s plan.Style) string {
		spelled := slice.Map(terms, func(term PushedFilter) string { return term.spell(s) })
		return name + "(" + strings.Join(spelled, ",") + ")"
	}}
}

// column returns a test, as yet without its operator, of a column or a field whose statistics are ordered as its
// values are.
func (t translator) column(e plan.Expr) (name string, test source.Predicate, ok bool) {
	if e.Type().Collation != "" || e.Type().IsNested() {
		return "", test, false
	}
	for {
		switch part := e.(type) {
		case *plan.Attribute:
			test.Column = plan.IndexOf(t, part.ID)
			return strings.Join(append([]string{part.Name}, test.Path...), "."), test, true
		case *plan.GetField:
			fields := part.Child.Type().Fields
			name := fields[part.Index].Name
			if slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }) != part.Index {
				return "", test, false
			}
			test.Path = slices.Insert(test.Path, 0, name)
			e = part.Child
		default:
			return "", test, false
		}
	}
}

var comparisonNames = map[plan.Op]string{
	plan.Eq:         "EqualTo",
	plan.EqNullSafe: "EqualNullSafe",
	plan.Lt:         "LessThan",
	plan.Le:         "LessThanOrEqual",
	plan.Gt:         "GreaterThan",
	plan.Ge:         "GreaterThanOrEqual",
}

func (t translator) comparison(e *plan.Compare) (PushedFilter, bool) {
	left, op, right := e.Left, e.Op, e.Right
	if _, isFlipped := left.(*plan.Literal); isFlipped {
		left, op, right = right, op.Flip(), left
	}
	name, between, isColumn := t.column(left)
	value, isConstant := right.(*plan.Literal)
	if !isColumn || !isConstant || value.Value == nil {
		return PushedFilter{}, false
	}

	between.Op = source.Between
	between.Exclusive = op == plan.Lt || op == plan.Gt
	if op != plan.Lt && op != plan.Le {
		between.Min = value.Value
	}
	if op != plan.Gt && op != plan.Ge {
		between.Max = value.Value
	}
	return PushedFilter{Predicate: between, spell: func(s plan.Style) string {
		return comparisonNames[op] + "(" + name + "," + s.Write(value) + ")"
	}}, true
}

// prefix translates startswith, which LIKE 'abc%' has become, to the range from abc to abd.
func (t translator) prefix(e *plan.Call) (PushedFilter, bool) {
	if e.Traits.Name != "startswith" {
		return PushedFilter{}, false
	}
	name, between, isColumn := t.column(e.Args[0])
	value, isConstant := e.Args[1].(*plan.Literal)
	if !isColumn || !isConstant || value.Value == nil || value.T.Collation != "" {
		return PushedFilter{}, false
	}

	between.Op = source.Between
	between.Min = value.Value
	if next := []byte(value.Value.(string)); len(next) > 0 && next[len(next)-1] < math.MaxUint8 {
		next[len(next)-1]++
		between.Max = string(next)
	}
	return PushedFilter{Predicate: between, spell: func(s plan.Style) string {
		return "StringStartsWith(" + name + "," + s.Write(value) + ")"
	}}, true
}

func (t translator) in(e *plan.In) (PushedFilter, bool) {
	name, in, isColumn := t.column(e.Value)
	if !isColumn {
		return PushedFilter{}, false
	}
	in.Op = source.In
	for _, item := range e.List {
		value, isConstant := item.(*plan.Literal)
		if !isConstant || !value.T.Equal(e.Value.Type()) {
			return PushedFilter{}, false
		}
		if value.Value != nil {
			in.Values = append(in.Values, value.Value)
		}
	}
	return PushedFilter{Predicate: in, spell: func(s plan.Style) string {
		return "In(" + name + ", [" + plan.Joined(s, e.List, ",") + "])"
	}}, true
}

func (t translator) nullTest(e *plan.IsNull) (PushedFilter, bool) {
	name, test, isColumn := t.column(e.Child)
	test.Op = source.IsNull
	spelled := "IsNull(" + name + ")"
	if e.Negated {
		test.Op = source.IsNotNull
		spelled = "IsNotNull(" + name + ")"
	}
	return PushedFilter{Predicate: test, spell: func(plan.Style) string { return spelled }}, isColumn
}

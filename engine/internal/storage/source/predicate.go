package source

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Predicate says which rows are wanted, so that a source may skip what its statistics rule out.
// A source may return other rows too. The zero Predicate wants every row.
type Predicate struct {
	Op Op

	Terms []Predicate // of And and Or

	Column    int      // position in the schema, for the other operators
	Path      []string // the names of the fields that lead from a STRUCT column to what is tested
	Min, Max  any      // of Between; boxed as in package vec, and nil for an open end
	Exclusive bool     // of Between: Min and Max themselves are not wanted
	Values    []any    // of In; none is nil
}

// Op is the operator of a Predicate.
type Op uint8

// The operators. Between and In do not hold for NULL.
const (
	And Op = iota
	Or
	Between
	In
	IsNull
	IsNotNull
)

// Always and Never are the predicates without terms.
var (
	Always = Predicate{Op: And}
	Never  = Predicate{Op: Or}
)

// Summary is what is known of a column in some rows. The zero Summary knows nothing.
type Summary struct {
	Type             *types.Type
	Min, Max         any // nil when unknown
	NoNull, OnlyNull bool
	Field            func(name string) Summary // of a STRUCT; nil when unknown
}

// at returns the summary of a field, at any depth.
func (s Summary) at(path []string) Summary {
	for _, name := range path {
		if s.Field == nil {
			return Summary{OnlyNull: s.OnlyNull}
		}
		s = s.Field(name)
	}
	return s
}

// Constant returns the summary of a column that has one value.
func Constant(t *types.Type, value any) Summary {
	return Summary{Type: t, Min: value, Max: value, NoNull: value != nil, OnlyNull: value == nil}
}

// Excludes reports whether p holds for none of the rows whose columns are summarized.
func (p Predicate) Excludes(summarize func(column int) Summary) bool {
	switch p.Op {
	case And:
		return slices.ContainsFunc(p.Terms, func(term Predicate) bool { return term.Excludes(summarize) })
	case Or:
		return !slices.ContainsFunc(p.Terms, func(term Predicate) bool { return !term.Excludes(summarize) })
	default:
		return p.excludes(summarize(p.Column).at(p.Path))
	}
}

func (p Predicate) excludes(s Summary) bool {
	switch p.Op {
	case IsNull:
		return s.NoNull
	case Between:
		return s.OnlyNull || !s.overlaps(p.Min, p.Max, p.Exclusive)
	case In:
		mayOccur := func(value any) bool { return s.overlaps(value, value, false) }
		return s.OnlyNull || !slices.ContainsFunc(p.Values, mayOccur)
	default:
		return s.OnlyNull
	}
}

func (s Summary) overlaps(least, greatest any, exclusive bool) bool {
	isBeyond := func(a, b any) bool {
		if a == nil || b == nil {
			return false
		}
		order := vec.CompareValues(s.Type, a, b)
		return order > 0 || order == 0 && exclusive
	}
	return !isBeyond(s.Min, greatest) && !isBeyond(least, s.Max)
}

// Rewrite returns p with each test of a column replaced.
func (p Predicate) Rewrite(replace func(test Predicate) Predicate) Predicate {
	if p.Op != And && p.Op != Or {
		return replace(p)
	}
	terms := make([]Predicate, len(p.Terms))
	for i, term := range p.Terms {
		terms[i] = term.Rewrite(replace)
	}
	return Predicate{Op: p.Op, Terms: terms}
}

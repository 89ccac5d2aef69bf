package eval

import (
	"context"
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
)

// Filter finds the rows for which a condition is true. Each worker needs its own.
type Filter struct {
	terms        []term
	slicer       *slicer
	isSequential bool
	kept, joined []int32
}

// term writes to kept, which may be the selection's own rows, those of them that pass.
type term func(s selection, kept []int32) ([]int32, error)

// CompileFilter returns a filter whose terms run in order, each over the rows that passed those before.
func CompileFilter(ctx context.Context, condition plan.Expr, input []*plan.Attribute) *Filter {
	c := newCompiler(ctx, idsOf(input)).conditional()
	f := &Filter{slicer: c.run.slicer, isSequential: isSequential(condition)}
	for terms := plan.ExternalLast(plan.Conjuncts(condition)); len(terms) > 0; {
		if r, taken := leadingRange(terms); taken > 0 {
			f.terms = append(f.terms, r.term(c.compile(r.column)))
			terms = terms[taken:]
		} else {
			f.terms = append(f.terms, c.term(terms[0]))
			terms = terms[1:]
		}
	}
	return f
}

// Select returns those of the listed rows of b, or of all for nil, that pass. The result is
// never nil, and is valid until the next call.
func (f *Filter) Select(b *vec.Batch, rows []int32) ([]int32, error) {
	all := selection{batch: b, rows: rows}
	f.kept = vec.Resize(f.kept, b.Len)
	if f.isSequential {
		return f.passing(all)
	}

	f.joined = vec.Resize(f.joined, 0)
	passed := f.joined
	err := f.slicer.each(all.len(), func(from, to int) (err error) {
		if to-from == all.len() {
			passed, err = f.passing(all)
			return err
		}
		passed, err = f.passing(selection{batch: b, rows: all.listed()[from:to]})
		f.joined = append(f.joined, passed...)
		passed = f.joined
		return err
	})
	return passed, err
}

func (f *Filter) passing(s selection) ([]int32, error) {
	for _, term := range f.terms {
		kept, err := term(s, f.kept)
		if err != nil || len(kept) == 0 {
			return kept, err
		}
		if len(kept) < s.batch.Len {
			s.rows = kept
		}
	}
	return s.listed(), nil
}

func (c compiler) term(e plan.Expr) term {
	if test, ok := e.(*plan.IsNull); ok && test.Negated {
		if column, ok := test.Child.(*plan.Attribute); ok {
			position := c.positions[column.ID]
			return func(s selection, kept []int32) ([]int32, error) {
				return withoutNulls(s.listed(), s.batch.Cols[position].Nulls, kept), nil
			}
		}
	}
	condition := c.root(e)
	var holds []bool
	return func(s selection, kept []int32) ([]int32, error) {
		v, err := condition.eval(s)
		if err != nil {
			return nil, err
		}
		return simd.Select(kept, s.listed(), vec.Holds(v, &holds), true), nil
	}
}

func withoutNulls(rows []int32, nulls []bool, kept []int32) []int32 {
	if nulls == nil {
		return rows
	}
	if len(rows) == len(nulls) {
		return simd.Select(kept, rows, nulls, false)
	}
	n := 0
	for _, row := range rows {
		kept[n] = row
		n += 1 - vec.Bit(nulls[row])
	}
	return kept[:n]
}

// wordRange is the terms that hold a column of whole numbers between two constants, as one test.
type wordRange struct {
	column          *plan.Attribute
	least, greatest int64
}

// leadingRange merges as many of the first terms as it can, and returns how many.
func leadingRange(terms []plan.Expr) (r wordRange, taken int) {
	r.least = math.MinInt64
	r.greatest = math.MaxInt64
	bounded := false

	for _, term := range terms {
		operands := term.Children()
		if len(operands) == 0 {
			break
		}
		column, ok := operands[0].(*plan.Attribute)
		if !ok || !vec.IsWhole(column.T) || r.column != nil && column.ID != r.column.ID {
			break
		}
		if test, ok := term.(*plan.IsNull); !ok || !test.Negated {
			if !r.narrow(term) {
				break
			}
			bounded = true
		}
		r.column = column
		taken++
	}

	return r, taken * vec.Bit(bounded)
}

func (r *wordRange) narrow(term plan.Expr) bool {
	compare, ok := term.(*plan.Compare)
	if !ok {
		return false
	}
	literal, ok := compare.Right.(*plan.Literal)
	if !ok || literal.Value == nil {
		return false
	}
	word := vec.Words(vec.New(literal.T).Fill(literal.Value, 1), new([]int64))[0]
	if word == math.MinInt64 || word == math.MaxInt64 {
		return false
	}

	if compare.Op != plan.Lt && compare.Op != plan.Le {
		r.least = max(r.least, word+int64(vec.Bit(compare.Op == plan.Gt)))
	}
	if compare.Op != plan.Gt && compare.Op != plan.Ge {
		r.greatest = min(r.greatest, word-int64(vec.Bit(compare.Op == plan.Lt)))
	}
	return true
}

func (r wordRange) term(column step) term {
	var words []int64
	return func(s selection, kept []int32) ([]int32, error) {
		v, err := column.eval(selection{batch: s.batch})
		switch {
		case err != nil || r.least > r.greatest:
			return kept[:0], err
		case v.Width() == 4 && (r.least > math.MaxInt32 || r.greatest < math.MinInt32):
			return kept[:0], nil
		case v.Width() == 4 && s.rows == nil:
			least, greatest := int32(max(r.least, math.MinInt32)), int32(min(r.greatest, math.MaxInt32))
			return withoutNulls(simd.Between(kept, vec.Values[int32](v), least, greatest), v.Nulls, kept), nil
		case s.rows == nil:
			return withoutNulls(simd.Between(kept, vec.Words(v, &words), r.least, r.greatest), v.Nulls, kept), nil
		case v.Width() == 4:
			return withoutNulls(within(r, vec.Values[int32](v), s.rows, kept), v.Nulls, kept), nil
		default:
			return withoutNulls(within(r, vec.Words(v, &words), s.rows, kept), v.Nulls, kept), nil
		}
	}
}

func within[T int32 | int64](r wordRange, values []T, rows, kept []int32) []int32 {
	least := r.least
	span := uint64(r.greatest - r.least)
	n := 0
	for _, row := range rows {
		kept[n] = row
		n += vec.Bit(uint64(int64(values[row])-least) <= span)
	}
	return kept[:n]
}

// Package eval compiles expressions into programs of vector loops. It is the
// only evaluator: queries, constant folding and commands all use it.
//
// An expression is evaluated over a selection of a batch's rows, and gives a
// dense vector of just those rows. Only column references see the selection, so
// no loop has to.
package eval

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// Program computes expressions over batches. It owns its buffers, so each worker needs its own.
type Program struct {
	steps []step
	// Those that cannot be repeated run last, once the others have shown that the slice fits.
	repeatable, sequential []int

	slice, out vec.Batch
	run        *run
}

// Compile returns a program for resolved expressions over batches with the given columns.
func Compile(ctx context.Context, exprs []plan.Expr, input []*plan.Attribute) *Program {
	c := newCompiler(ctx, idsOf(input))
	exprs, c.common = shareParsing(exprs)
	p := &Program{steps: make([]step, len(exprs)), out: vec.Batch{Cols: make([]*vec.Vector, len(exprs))}, run: c.run}
	for i, e := range exprs {
		p.steps[i] = c.output(e)
		if isSequential(e) {
			p.sequential = append(p.sequential, i)
		} else {
			p.repeatable = append(p.repeatable, i)
		}
	}
	return p
}

// output compiles one of a program's results. A column that is only passed on, as most are, gets nothing around it.
func (c compiler) output(e plan.Expr) step {
	if _, isColumn := plan.Unalias(e).(*plan.Attribute); isColumn {
		return c.compile(e)
	}
	if vec.IsText(e.Type()) {
		return &coded{inner: c.root(e)}
	}
	return c.root(e)
}

// Eval returns a column for each expression, over the listed rows of b or over all for nil.
// The result may share b's memory, and is valid until the next call.
func (p *Program) Eval(b *vec.Batch, rows []int32) (*vec.Batch, error) {
	p.run.slicer.canSlice = false
	return p.eval(selection{batch: b, rows: rows})
}

// Each is Eval for all the rows of b, in as many slices as it takes to keep what is built for each small.
func (p *Program) Each(b *vec.Batch, consume func(*vec.Batch) error) error {
	return p.run.slicer.each(b.Len, func(from, to int) error {
		rows := b
		if to-from < b.Len {
			rows = p.slice.Slice(b, from, to)
		}
		values, err := p.eval(selection{batch: rows})
		if err != nil {
			return err
		}
		return consume(values)
	})
}

func (p *Program) eval(s selection) (*vec.Batch, error) {
	p.run.epoch++
	if err := p.evalSteps(p.repeatable, s); err != nil {
		return nil, err
	}
	p.run.slicer.canSlice = false
	if err := p.evalSteps(p.sequential, s); err != nil {
		return nil, err
	}
	p.out.Len = s.len()
	return &p.out, nil
}

func (p *Program) evalSteps(steps []int, s selection) (err error) {
	for _, i := range steps {
		p.out.Cols[i], err = p.steps[i].eval(s)
		if err != nil {
			return err
		}
	}
	return nil
}

// CompileFlat is Compile for a program none of whose results has a dictionary.
func CompileFlat(ctx context.Context, exprs []plan.Expr, input []*plan.Attribute) *Program {
	p := Compile(ctx, exprs, input)
	for i, s := range p.steps {
		p.steps[i] = &flattened{inner: s}
	}
	return p
}

// Constant evaluates an expression that refers to no column.
func Constant(ctx context.Context, e plan.Expr) (any, error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, nil
	}
	// To look for repeats would mean to spell every literal, however large.
	c := newCompiler(ctx, nil).conditional()
	out, err := c.root(e).eval(selection{batch: &vec.Batch{Len: 1}})
	if err != nil {
		return nil, err
	}
	return out.Get(0), nil
}

// Rows evaluates expressions over boxed rows.
func Rows(ctx context.Context, exprs []plan.Expr, input []*plan.Attribute, rows [][]any) ([][]any, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	out, err := Compile(ctx, exprs, input).Eval(vec.BatchOf(plan.Types(input), rows), nil)
	if err != nil {
		return nil, err
	}
	results := make([][]any, len(rows))
	for i := range results {
		results[i] = out.Row(i)
	}
	return results, nil
}

func idsOf(attrs []*plan.Attribute) []plan.ID {
	ids := make([]plan.ID, len(attrs))
	for i, a := range attrs {
		ids[i] = a.ID
	}
	return ids
}

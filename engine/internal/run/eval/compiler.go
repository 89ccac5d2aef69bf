package eval

import (
	"context"
	"errors"
	"fmt"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// step is a compiled expression. Its result has a row for each selected row, is read-only,
// and is valid until the step runs again. Only text may come in dictionary form.
type step interface {
	eval(selection) (*vec.Vector, error)
}

// run is what the steps of one program share.
type run struct {
	ctx    context.Context
	slicer *slicer
	epoch  int // counts batches, so that a shared step knows when its result is stale
}

type compiler struct {
	run       *run
	positions map[plan.ID]int
	// shared holds the steps that run for every selected row, by their expression's key.
	// It is nil under a condition, where the selection differs from step to step.
	shared map[string]step
	// common holds the keys of the calls that parse a document for several expressions. A step over a dictionary
	// shares nothing, so it must not take one of them in.
	common map[string]bool
	// plain is set below a step that already evaluates over a dictionary where it can.
	plain bool
	// guards is set when strict calls must skip arguments as Spark does. Nothing is shared then.
	guards bool
	// listing is nil unless the program is only to be shown.
	listing *listing
}

func newCompiler(ctx context.Context, input []plan.ID) compiler {
	return compiler{run: &run{ctx: ctx, slicer: newSlicer()}}.over(input)
}

// over returns a compiler for a part of the same program that has batches of its own.
func (c compiler) over(input []plan.ID) compiler {
	c = compiler{
		run:       &run{ctx: c.run.ctx, slicer: c.run.slicer},
		positions: make(map[plan.ID]int, len(input)),
		shared:    map[string]step{},
		guards:    c.guards,
	}
	for i, id := range input {
		c.positions[id] = i
	}
	return c
}

func (c compiler) conditional() compiler {
	c.shared = nil
	return c
}

func (c compiler) all(exprs []plan.Expr) []step {
	return slice.Map(exprs, c.compile)
}

func (c compiler) flat(e plan.Expr) step {
	if !vec.IsText(e.Type()) {
		return c.compile(e)
	}
	return &flattened{inner: c.compile(e)}
}

// maxSharedNodes keeps compiling linear. Of a larger expression that is repeated, the parts are shared.
const maxSharedNodes = 100

func (c compiler) compile(e plan.Expr) step {
	switch e := e.(type) {
	case *plan.Alias:
		return c.compile(e.Child)
	case *plan.SortOrder:
		return c.compile(e.Child)
	case *plan.Replaced:
		return c.compile(e.Impl)
	case *plan.Literal:
		return &constant{literal: e}
	case *plan.Attribute:
		return c.column(e.ID, e)
	case *plan.LambdaVar:
		return c.column(e.ID, e)
	}

	if c.shared == nil || c.guards || tree.Exceeds(e, maxSharedNodes) || !plan.Deterministic(e) {
		return c.listing.record(e, c.operation(e))
	}
	key := plan.Key(e)
	if c.shared[key] == nil {
		c.shared[key] = &memo{inner: c.listing.record(e, c.operation(e)), run: c.run}
	}
	return c.shared[key]
}

func (c compiler) column(id plan.ID, e plan.Expr) step {
	position, ok := c.positions[id]
	if !ok {
		panic(fmt.Sprintf("eval: %s is not in the input", plan.Text(e)))
	}
	return &column{position: position}
}

func (c compiler) operation(e plan.Expr) step {
	if column := soleColumn(e); column != nil && column != e && !c.plain && !c.usesCommonParse(e) {
		return c.overDictionary(e, column)
	}
	switch e := e.(type) {
	case *plan.Call:
		return c.call(e, e.Args, fn.Of(e).Impl(e).Loop)
	case *plan.Cast:
		return c.call(e, e.Children(), cast.Loop(e))
	case *plan.Compare:
		return c.call(e, e.Children(), compareLoop(e.Op))
	case *plan.IsNull:
		return c.call(e, e.Children(), isNullLoop(e.Negated))
	case *plan.Not:
		return c.call(e, e.Children(), notLoop)
	case *plan.GetField:
		return c.call(e, e.Children(), fieldLoop(e.Index))
	case *plan.In:
		return c.in(e)
	case *plan.And:
		return &logical{left: c.compile(e.Left), right: c.conditional().compile(e.Right), decisive: false}
	case *plan.Or:
		return &logical{left: c.compile(e.Left), right: c.conditional().compile(e.Right), decisive: true}
	case *plan.Case:
		return c.caseWhen(e)
	case *plan.Coalesce:
		args := append(c.all(e.Args[:1]), c.conditional().all(e.Args[1:])...)
		return &coalesce{t: e.Type(), slicer: c.run.slicer, args: args}
	default:
		panic(fmt.Sprintf("eval: cannot compile %T %s", e, plan.Text(e)))
	}
}

func (c compiler) call(e plan.Expr, args []plan.Expr, loop fn.Loop) step {
	s := &call{t: e.Type(), at: e.Span(), loop: loop, slicer: c.run.slicer, args: make([]step, len(args))}
	s.in = fn.Input{Args: make([]*vec.Vector, len(args)), Lambdas: make([]fn.Lambda, len(args)), Context: c.run.ctx}
	for i, arg := range args {
		if l, ok := arg.(*plan.Lambda); ok {
			compiled := c.lambda(l)
			s.args[i] = compiled
			s.in.Lambdas[i] = compiled.apply
		} else {
			s.args[i] = c.flat(arg)
		}
	}
	if c.guards && skipsArguments(e) {
		return guard(e, s)
	}
	return s
}

type column struct {
	position int
	picked   *vec.Vector // nil until there is a selection
}

func (c *column) eval(s selection) (*vec.Vector, error) {
	v := s.batch.Cols[c.position]
	if s.rows == nil {
		return v, nil
	}
	if c.picked == nil {
		c.picked = new(vec.Vector)
	}
	return c.picked.Gather(v, s.rows), nil
}

// constant fills a vector once, and serves slices of it.
type constant struct {
	literal       *plan.Literal
	filled, slice vec.Vector
}

func (c *constant) eval(s selection) (*vec.Vector, error) {
	if n := s.len(); c.filled.Type == nil || c.filled.Len() < n {
		c.filled.Type = c.literal.T
		c.filled.Fill(c.literal.Value, max(n, 2*c.filled.Len()))
	}
	return c.slice.Slice(&c.filled, 0, s.len()), nil
}

type flattened struct {
	inner step
	flat  vec.Vector
}

func (f *flattened) eval(s selection) (*vec.Vector, error) {
	v, err := f.inner.eval(s)
	if err != nil {
		return nil, err
	}
	return f.flat.Flatten(v), nil
}

// coded gives text the dictionary that it had within its struct or list, if any.
type coded struct {
	inner step
	out   vec.Vector
}

func (c *coded) eval(s selection) (*vec.Vector, error) {
	v, err := c.inner.eval(s)
	if err != nil {
		return nil, err
	}
	return c.out.Coded(v), nil
}

// memo evaluates a common subexpression once a batch.
type memo struct {
	inner  step
	run    *run
	epoch  int
	result *vec.Vector
}

func (m *memo) eval(s selection) (_ *vec.Vector, err error) {
	if m.result == nil || m.epoch != m.run.epoch {
		m.epoch = m.run.epoch
		m.result, err = m.inner.eval(s)
	}
	return m.result, err
}

type call struct {
	t      *types.Type
	at     sqlerr.Span
	loop   fn.Loop
	slicer *slicer
	args   []step
	in     fn.Input
	out    vec.Vector
}

func (c *call) eval(s selection) (_ *vec.Vector, err error) {
	for i, arg := range c.args {
		c.in.Args[i], err = arg.eval(s)
		if err != nil {
			return nil, err
		}
	}
	return c.apply(s.len())
}

// apply runs the loop over the arguments' n rows.
func (c *call) apply(n int) (*vec.Vector, error) {
	if c.slicer.cannotBuild(c.t, c.in.Args) {
		return nil, errSlice
	}
	c.in.Len = n
	c.in.CanSlice = c.slicer.canSlice
	err := c.loop(c.in, c.out.ResetAs(c.t, n))
	if interrupt := c.in.Context.Err(); interrupt != nil {
		return nil, interrupt // the loop may have stopped short
	}
	if errors.Is(err, errSlice) || errors.Is(err, fn.ErrBatchTooLarge) && c.in.CanSlice {
		return nil, errSlice
	}
	if err != nil {
		return nil, sqlerr.At(err, c.at)
	}
	return &c.out, nil
}

func fieldLoop(index int) fn.Loop {
	var field vec.Vector
	return func(in fn.Input, out *vec.Vector) error {
		v := in.Args[0]
		if v.Type.Kind == types.StructKind {
			out.Alias(v.Kids[index]).AddNulls(v)
			return nil
		}
		structs := v.Kids[0]
		field.Type = out.Type.Elem
		field.Alias(structs.Kids[index]).AddNulls(structs)
		out.Alias(v).Kids = []*vec.Vector{&field}
		return nil
	}
}

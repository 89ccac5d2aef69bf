package eval

import (
	"errors"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Once an argument of a strict function is NULL, Spark does not compute the rest, and so does not
// raise their errors. Selecting rows between arguments is slow, so it starts only after an error.

// root compiles an expression whose error would end the query.
func (c compiler) root(e plan.Expr) step {
	return &retried{current: c.compile(e), expr: e, compiler: c}
}

// retried gives way to a guarded compilation of its expression at the first error.
type retried struct {
	current step
	expr    plan.Expr
	compiler
}

func (r *retried) eval(s selection) (*vec.Vector, error) {
	v, err := r.current.eval(s)
	if err == nil || errors.Is(err, errSlice) || !r.mayRetry() {
		return v, err
	}
	r.guards = true
	r.current = r.compile(r.expr)
	return r.current.eval(s)
}

// mayRetry reports whether skipping arguments could spare the expression its error, and change nothing else.
func (r *retried) mayRetry() bool {
	if r.guards || r.run.ctx.Err() != nil {
		return false
	}
	return tree.Any(r.expr, skipsArguments) && plan.Deterministic(r.expr)
}

func skipsArguments(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Compare:
		return e.Op != plan.EqNullSafe
	case *plan.In:
		return true
	case *plan.Call:
		return e.Traits.Strict && len(e.Args) > 1 && !slices.ContainsFunc(e.Args, func(arg plan.Expr) bool {
			_, isLambda := arg.(*plan.Lambda)
			return isLambda
		})
	default:
		return false
	}
}

// guarded is a strict call that computes each argument only for the rows that the earlier ones have not made NULL.
type guarded struct {
	*call
	order      []int // of the arguments
	zeroIsNull bool  // whether the first in that order decides by being zero too
	open, rows []int32
	padded     []vec.Vector
}

func guard(e plan.Expr, unguarded *call) step {
	g := &guarded{call: unguarded, padded: make([]vec.Vector, len(unguarded.args))}
	for i := range unguarded.args {
		g.order = append(g.order, i)
	}
	if call, ok := e.(*plan.Call); ok && fn.Of(call).DivisorFirst {
		slices.Reverse(g.order)
		g.zeroIsNull = call.Env.Mode != plan.ANSI
	}
	return g
}

func (g *guarded) eval(s selection) (*vec.Vector, error) {
	g.open = append(g.open[:0], vec.Identity(s.len())...)
	for position, i := range g.order {
		if len(g.open) == 0 {
			return nulls(&g.out, g.t, s.len()), nil
		}
		v, err := g.args[i].eval(s.narrow(g.open, &g.rows))
		if err != nil {
			return nil, err
		}
		g.in.Args[i] = v
		if len(g.open) < s.len() {
			g.in.Args[i] = g.pad(&g.padded[i], v, s.len())
		}
		if err := g.closeDecided(v, position == 0 && g.zeroIsNull); err != nil {
			return nil, err
		}
	}
	return g.apply(s.len())
}

// pad spreads v, which has the open rows, over n rows. The others need no value, being NULL in the end.
func (g *guarded) pad(out, v *vec.Vector, n int) *vec.Vector {
	if v.Const {
		return out.Repeat(v, 0, n)
	}
	nulls(out, v.Type, n).Scatter(v, g.open)
	return out
}

// closeDecided drops from the open rows those for which v, which has one value for each, makes the call NULL.
func (g *guarded) closeDecided(v *vec.Vector, zeroToo bool) error {
	isZero := vec.New(types.Boolean).Reset(len(g.open))
	if zeroToo {
		operands := []*vec.Vector{v, vec.New(v.Type).Reset(len(g.open))}
		if err := compareLoop(plan.Eq)(fn.Input{Args: operands, Len: len(g.open)}, isZero); err != nil {
			return err
		}
	}
	left := 0
	for j, zero := range vec.Values[bool](isZero) {
		g.open[left] = g.open[j]
		left += vec.Bit(!zero && !v.IsNull(j))
	}
	g.open = g.open[:left]
	return nil
}

// nulls makes out a vector of n NULLs that can be written to.
func nulls(out *vec.Vector, t *types.Type, n int) *vec.Vector {
	out.ResetAs(t, n).Scatter(vec.New(t).Fill(nil, n), vec.Identity(n))
	return out
}

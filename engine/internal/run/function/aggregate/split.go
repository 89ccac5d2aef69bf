package aggregate

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Split is an aggregate taken apart, so that a plan can fold some rows early and pass the state on as a BINARY column.
// Like the whole, it passes over every row in which an argument is NULL.
type Split struct {
	whole *plan.AggCall
	// isState says that the call which was split already gave a state.
	isState bool
}

// fixedState is an accumulator whose state is one column of bytes, and which passes over NULLs.
type fixedState interface{ stateSize() int }

// stage is an accumulator whose result is its state.
type stage struct {
	fn.Accumulator
	whole   *plan.AggCall
	merges  bool // its rows are states too
	nonNull nullFilter
}

// SplitOf returns the parts of a call, if it has a state of fixed size and the order of its rows does not matter.
func SplitOf(call *plan.AggCall) (Split, bool) {
	switch accumulator := fn.Of(call.Call).Aggregate.New(call).(type) {
	case *stage:
		return Split{whole: accumulator.whole, isState: true}, !accumulator.merges
	case fixedState:
		return Split{whole: call}, !call.Distinct && len(call.Order) == 0 && !call.Call.Traits.OrderSensitive
	default:
		return Split{}, false
	}
}

// Partial returns the aggregate that folds rows into a state.
// It takes the operands of like, which is the call that was split or a rewriting of it.
func (s Split) Partial(like *plan.AggCall) *plan.AggCall {
	return &plan.AggCall{Origin: s.whole.Origin, Call: s.stage("state_", false, like.Call.Args), Filter: like.Filter}
}

// Merge returns the aggregate that folds states into one.
func (s Split) Merge(state plan.Expr) *plan.AggCall {
	return &plan.AggCall{Origin: s.whole.Origin, Call: s.stage("merge_", true, []plan.Expr{state})}
}

// Finish returns what the call that was split gives for a state.
func (s Split) Finish(state plan.Expr) plan.Expr {
	if s.isState {
		return state
	}

	def := &fn.Def{Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
		states := s.accumulator()
		rows := vec.Identity(in.Len)
		states.Grow(in.Len)
		if err := states.Merge(rows, in.Args); err != nil {
			return err
		}
		return states.Result(in.Context, rows, out)
	})}

	call := s.call("finish_", def, []plan.Expr{state})
	call.T = s.whole.Type()
	call.Traits.CanFail = true
	if s.whole.Nullable() {
		call.Null = plan.MaybeNull
	}
	return call
}

func (s Split) accumulator() fn.Accumulator { return fn.Of(s.whole.Call).Aggregate.New(s.whole) }

func (s Split) stage(prefix string, merges bool, args []plan.Expr) *plan.Call {
	return s.call(prefix, &fn.Def{Aggregate: &fn.Aggregate{New: func(*plan.AggCall) fn.Accumulator {
		return &stage{Accumulator: s.accumulator(), whole: s.whole, merges: merges}
	}}}, args)
}

func (s Split) call(prefix string, def *fn.Def, args []plan.Expr) *plan.Call {
	def.Name = prefix + s.whole.Call.Traits.Name
	return &plan.Call{
		Origin: s.whole.Origin,
		Fn:     def,
		Name:   def.Name,
		Args:   args,
		T:      types.Binary,
		Null:   plan.NeverNull,
		Env:    s.whole.Call.Env,
		Traits: plan.Traits{Name: def.Name},
	}
}

func (s *stage) Update(groups []int32, args []*vec.Vector) error {
	if !s.merges {
		return s.Accumulator.Update(groups, args)
	}
	return s.Merge(s.nonNull.only(groups, args, args))
}

func (s *stage) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	var exported vec.Batch
	s.State(groups, &exported)
	out.Reset(0).Append(exported.Cols[0], nil)
	return nil
}

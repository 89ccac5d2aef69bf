package exec

import (
	"context"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Aggregates is an aggregation whose groups outlive a run, as a stream's do. The caller numbers them, and
// stores each as a row of its keys and its exported states. It also leaves out the repeats for a DISTINCT call.
type Aggregates struct {
	Keys   []plan.Expr
	Calls  []*plan.AggCall
	Inputs []plan.Expr // the columns of the rows to aggregate. The keys come first

	feeds  []feed
	states [][]*types.Type // by call
}

// NewAggregates works out the inputs and the states of some calls.
func NewAggregates(keys []plan.Expr, calls []*plan.AggCall) *Aggregates {
	a := &Aggregates{Keys: keys, Calls: calls, Inputs: slices.Clone(keys)}
	for i, accumulator := range a.NewStates().accumulators {
		var f feed
		f, a.Inputs = newFeed(i, calls[i], a.Inputs)
		a.feeds = append(a.feeds, f)

		var exported vec.Batch
		accumulator.State(vec.Identity(0), &exported)
		a.states = append(a.states, slice.Map(exported.Cols, func(v *vec.Vector) *types.Type { return v.Type }))
	}
	return a
}

// CallTypes returns the columns of a call's exported state.
func (a *Aggregates) CallTypes(call int) []*types.Type { return a.states[call] }

// StateTypes returns the columns of a stored group.
func (a *Aggregates) StateTypes() []*types.Type {
	return append(plan.Types(a.Keys), slices.Concat(a.states...)...)
}

// Operands returns the places of a call's operands among the Inputs.
func (a *Aggregates) Operands(call int) []int { return a.feeds[call].args }

// Passing returns the rows of the inputs that pass a call's FILTER. They must not be changed.
func (a *Aggregates) Passing(call int, inputs *vec.Batch) []int32 {
	if filter := a.feeds[call].filter; filter >= 0 {
		return whereTrue(new(vec.Vector).Flatten(inputs.Cols[filter]), nil)
	}
	return vec.Identity(inputs.Len)
}

// Results returns the keys, and then the aggregates, of stored groups.
func (a *Aggregates) Results(ctx context.Context, stored *vec.Batch) (*vec.Batch, error) {
	groups := vec.Identity(stored.Len)
	s := a.NewStates()
	s.Grow(stored.Len)
	if err := s.Merge(groups, stored); err != nil {
		return nil, err
	}

	b := (&vec.Batch{Cols: stored.Cols[:len(a.Keys)], Len: stored.Len}).Clone()
	for _, key := range b.Cols {
		dropSignOfZero(key)
	}
	for i, accumulator := range s.accumulators {
		result := vec.New(a.Calls[i].Type()).Reset(stored.Len)
		if err := accumulator.Result(ctx, groups, result); err != nil {
			return nil, sqlerr.At(err, a.Calls[i].At)
		}
		b.Cols = append(b.Cols, result)
	}
	return b, nil
}

// States is the state of each call, for groups that are numbered from zero.
type States struct {
	of           *Aggregates
	accumulators []fn.Accumulator
	exported     []vec.Batch
}

// NewStates returns the states of no groups.
func (a *Aggregates) NewStates() *States {
	s := &States{of: a, exported: make([]vec.Batch, len(a.Calls))}
	for _, call := range a.Calls {
		s.accumulators = append(s.accumulators, fn.Of(call.Call).Aggregate.New(call))
	}
	return s
}

// Grow makes room for so many groups in all.
func (s *States) Grow(groups int) {
	for _, accumulator := range s.accumulators {
		accumulator.Grow(groups)
	}
}

// Update adds the listed rows of the inputs to a call's states. Each row of the inputs has its group.
func (s *States) Update(call int, inputs *vec.Batch, groups, rows []int32) error {
	operands := &vec.Batch{Cols: slice.Pick(inputs.Cols, s.of.Operands(call)), Len: inputs.Len}
	var picked vec.Batch
	var flat flattener
	var chosen []int32
	for some := range slices.Chunk(rows, vec.BatchSize) {
		chosen = chosen[:0]
		for _, row := range some {
			chosen = append(chosen, groups[row])
		}
		if err := s.accumulators[call].Update(chosen, flat.flatten(picked.Gather(operands, some).Cols)); err != nil {
			return sqlerr.At(err, s.of.Calls[call].At)
		}
	}
	return nil
}

// Merge adds each stored group to one of these.
func (s *States) Merge(groups []int32, stored *vec.Batch) error {
	columns := stored.Cols[len(s.of.Keys):]
	for i, accumulator := range s.accumulators {
		width := len(s.of.states[i])
		if err := accumulator.Merge(groups, columns[:width]); err != nil {
			return sqlerr.At(err, s.of.Calls[i].At)
		}
		columns = columns[width:]
	}
	return nil
}

// Export returns the listed groups, whose keys are given, as they are stored. They are valid until the next call.
func (s *States) Export(keys *vec.Batch, groups []int32) *vec.Batch {
	stored := &vec.Batch{Cols: slices.Clone(keys.Cols), Len: len(groups)}
	for i, accumulator := range s.accumulators {
		accumulator.State(groups, &s.exported[i])
		stored.Cols = append(stored.Cols, s.exported[i].Cols...)
	}
	return stored
}

// Bytes estimates the memory held.
func (s *States) Bytes() (size int64) {
	for _, accumulator := range s.accumulators {
		size += accumulator.Bytes()
	}
	return size
}

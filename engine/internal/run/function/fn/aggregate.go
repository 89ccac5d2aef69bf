package fn

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// Aggregate is how an aggregate function folds rows.
type Aggregate struct {
	New            func(*plan.AggCall) Accumulator
	NewForFrames   func(*plan.AggCall) Accumulator // takes the place of New in a window, unless it is nil
	OrderSensitive bool                            // the order of its input shows in its result
	NullTreatment  bool                            // takes IGNORE NULLS
	WithinGroup    bool                            // takes WITHIN GROUP
	Unframed       bool                            // its window can have neither an order nor a frame
}

// Accumulator holds one aggregate's state for groups numbered from zero. Vectors given to it
// are flat and borrowed.
type Accumulator interface {
	// Grow makes room for n groups in all. New ones have seen no rows.
	Grow(n int)
	// Update adds row i of args to groups[i]. The keys of WITHIN GROUP follow the call's arguments.
	Update(groups []int32, args []*vec.Vector) error
	// State exports the listed groups as the columns of out, whose buffers it reuses. Several
	// workers may call it at once.
	State(groups []int32, out *vec.Batch)
	// Merge adds row i of an exported state to groups[i].
	Merge(groups []int32, state []*vec.Vector) error
	// Result sets out, which has been Reset to len(groups) rows, and leaves the state as it is.
	Result(ctx context.Context, groups []int32, out *vec.Vector) error
	// Bytes estimates the memory held.
	Bytes() int64
}

// Window is a function that needs OVER, and computes from positions in a sorted partition.
type Window struct {
	// Frame returns the frame that the function implies, or is nil if it takes any.
	Frame         func(*plan.AggCall) *plan.Frame
	NullTreatment bool // takes IGNORE NULLS
	ByPlace       bool // reads no other row's values, so it can be given a piece of a partition
	// Loop sets out's rows [p.From, p.To).
	Loop func(c *plan.AggCall, p *Partition, out *vec.Vector) error
}

// Partition is the rows [From, To) of sorted columns. Every slice is indexed as the columns are.
type Partition struct {
	From, To int32
	// If those rows are only a piece, the whole is [First, End), and EarlierRanks sets of ties begin before From.
	First, End, EarlierRanks int32
	Args                     []*vec.Vector
	// The rows that tie with row i in the order are [PeerFrom[i], PeerTo[i]).
	PeerFrom, PeerTo []int32
	// Row i's frame is [FrameFrom[i], FrameTo[i]).
	FrameFrom, FrameTo []int32
}

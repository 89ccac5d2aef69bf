package eval

import (
	"errors"
	"math"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// How much an expression builds is known only as it runs. A call that outgrows its room gives up,
// and the batch is evaluated again in slices.

// errSlice asks for fewer rows. It never leaves the package.
var errSlice = errors.New("the rows must be evaluated in slices")

// slicer finds how many rows can be evaluated at once, and remembers that from batch to batch.
type slicer struct {
	canSlice bool // whether the current slice may still be cut
	rows     int
	streak   int // slices that have fitted since rows changed
}

// patience is how many slices must fit before longer ones are tried.
const patience = 32

func newSlicer() *slicer { return &slicer{rows: math.MaxInt32} }

// each evaluates the slices of n rows in order.
func (s *slicer) each(n int, evaluate func(from, to int) error) error {
	for from := 0; from < n; {
		to := min(from+s.rows, n)
		s.canSlice = to-from > 1
		err := evaluate(from, to)
		if errors.Is(err, errSlice) {
			s.rows, s.streak = max(1, (to-from)/4), 0
			continue
		}
		if err != nil {
			return err
		}

		from = to
		s.streak++
		if s.streak == patience && s.rows < n {
			s.rows, s.streak = 2*s.rows, 0
		}
	}
	return nil
}

// isSequential reports whether evaluating e twice for a row would change what it gives for the next.
func isSequential(e plan.Expr) bool { return tree.Any(e, plan.IsSequence) }

// cannotCopy reports whether v would outgrow a slice if it were copied. Its rows may share a value, so it can be small.
func (s *slicer) cannotCopy(v *vec.Vector) bool {
	return s.canSlice && v.Weight(0, v.Len(), fn.SliceBytes) > fn.SliceBytes
}

// cannotBuild is cannotCopy of the arguments that a result of type t may copy.
func (s *slicer) cannotBuild(t *types.Type, args []*vec.Vector) bool {
	if !vec.IsText(t) && !t.IsNested() {
		return false
	}
	return slices.ContainsFunc(args, func(arg *vec.Vector) bool {
		mayBeCopied := arg != nil && (vec.IsText(arg.Type) || arg.Type.IsNested() && t.IsNested())
		return mayBeCopied && s.cannotCopy(arg)
	})
}

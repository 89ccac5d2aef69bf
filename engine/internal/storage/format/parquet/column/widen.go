package column

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// needsCast reports whether a wider type counts a stored value in other units, as a DECIMAL with more places does.
func needsCast(stored, wanted *types.Type) bool {
	switch wanted.Kind {
	case types.DecimalKind:
		return stored.Kind != types.DecimalKind || stored.Scale != wanted.Scale
	case types.TimestampNTZKind:
		return stored.Kind == types.DateKind
	default:
		return false
	}
}

// widened reads a leaf as it is stored, and casts it.
type widened struct {
	narrow    decoder
	t         *types.Type
	flat, out vec.Vector
}

func (w *widened) read(r run) (*vec.Vector, error) {
	stored, err := w.narrow.read(r)
	if err != nil {
		return nil, err
	}
	w.out.ResetAs(w.t, stored.Len())
	return &w.out, cast.Vector(w.flat.Flatten(stored), &w.out, plan.Env{Mode: plan.ANSI, ANSI: true, Zone: time.UTC})
}

package stream

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/types"
)

// stateTable is a table of a program's state.
type stateTable struct {
	*state.Table
	layout      string // its types and those of its keys, which a checkpoint must agree with
	isAuxiliary bool   // its rows are not among those that the status counts
}

// newTable returns a table whose rows are found by the hash of some keys.
func (p *Program) newTable(columns []*types.Type, keys []plan.Expr) *state.Table {
	t := stateTable{Table: state.NewTable(columns), layout: spellTypes(columns) + " by " + spellTypes(plan.Types(keys))}
	p.tables = append(p.tables, t)
	return t.Table
}

func spellTypes(columns []*types.Type) string {
	names := make([]string, len(columns))
	for i, t := range columns {
		names[i] = strings.ToLower(t.String())
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// keyed is a plan whose rows go to a table, with the keys by which they are found there.
type keyed struct {
	rows     plan.Node
	keys     []plan.Expr
	withKeys plan.Node // which has them as its last columns
}

func (p *Program) keyedBy(rows plan.Node, keys []plan.Expr) keyed {
	list := plan.Exprs(rows.Output())
	for _, key := range keys {
		list = append(list, p.ids.Alias(key, "key"))
	}
	return keyed{rows: rows, keys: keys, withKeys: &plan.Project{List: list, Child: rows}}
}

// isSteady reports whether an expression has the same value for a row in any trigger, as a key must.
func isSteady(e plan.Expr) bool {
	readsClock := func(e plan.Expr) bool { return plan.TraitsOf(e).Contextual }
	return plan.Deterministic(e) && !tree.Any(e, readsClock) && !tree.Has[*plan.Subquery](e)
}

// over returns the same keys of other rows, which have the same columns.
func (k keyed) over(rows plan.Node) keyed {
	return keyed{rows: rows, keys: slices.Clip(k.keys), withKeys: k.withKeys.WithChildren([]plan.Node{rows})}
}

// collect returns the rows that are not late, with their hashes and times.
func (k keyed) collect(s *step, lateness timeColumn, times func(*vec.Batch) []int64) (*buffer, error) {
	rows := s.newBuffer()
	width := len(k.rows.Output())
	return rows, s.each(k.withKeys, lateness, func(b *vec.Batch) error {
		hashes := state.Hash(columnsOf(b, width, len(b.Cols)))
		return rows.addRows(state.NewRows(columnsOf(b, 0, width), hashes, times(b)))
	})
}

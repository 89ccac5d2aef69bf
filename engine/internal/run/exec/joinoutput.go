package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// assembler builds batches of some columns of a join's two sides. A column of neither is the mark.
type assembler struct {
	fromProbe, fromTable []int
	columns              []*plan.Attribute
	own                  []*vec.Vector // nil for a column that has only been passed on
	out                  vec.Batch
	isOuter              bool // its pairs may have noRow
}

func (j *joiner) newAssembler(columns []*plan.Attribute) *assembler {
	return &assembler{
		fromProbe: positionsOf(columns, j.probe.layout()),
		fromTable: positionsOf(columns, j.build.layout()),
		own:       make([]*vec.Vector, len(columns)),
		columns:   columns,
		isOuter:   j.probe.preserves == preserveUnmatched,
		out:       vec.Batch{Cols: make([]*vec.Vector, len(columns))},
	}
}

// fresh returns the vector to fill for a column of the result.
func (a *assembler) fresh(i int) *vec.Vector {
	if a.own[i] == nil {
		a.own[i] = vec.New(a.columns[i].T)
	}
	a.out.Cols[i] = a.own[i]
	return a.own[i]
}

// noRow is the partner of a row that an outer join has not matched.
const noRow = -1

// pairs puts rows of b beside rows of a table.
func (a *assembler) pairs(b *vec.Batch, probeRows []int32, table *joinTable, tableRows []int32) *vec.Batch {
	a.out.Len = len(probeRows)
	isEachRowOnce := len(probeRows) == b.Len && table.index.Next == nil
	hasGaps := a.isOuter && slices.Contains(tableRows, noRow)
	for i := range a.columns {
		switch probed := a.fromProbe[i]; {
		case probed < 0 && hasGaps:
			a.fresh(i).GatherOrNull(table.rows.Cols[a.fromTable[i]], tableRows)
		case probed < 0:
			table.gather(a.fresh(i), a.fromTable[i], tableRows)
		case isEachRowOnce:
			a.out.Cols[i] = b.Cols[probed]
		default:
			a.fresh(i).Gather(b.Cols[probed], probeRows)
		}
	}
	return &a.out
}

// probeRows gives ascending rows of b with NULL for the other side. Where there is a mark, rows are all of b's.
func (a *assembler) probeRows(b *vec.Batch, rows []int32, hits []bool) *vec.Batch {
	a.out.Len = len(rows)
	for i := range a.columns {
		switch probed := a.fromProbe[i]; {
		case probed >= 0 && len(rows) == b.Len:
			a.out.Cols[i] = b.Cols[probed]
		case probed >= 0:
			a.fresh(i).Gather(b.Cols[probed], rows)
		case a.fromTable[i] >= 0:
			a.fresh(i).Fill(nil, len(rows))
		default:
			copy(vec.Values[bool](a.fresh(i).ResetAs(types.Boolean, len(rows))), hits)
		}
	}
	return &a.out
}

// tableRows gives rows of a table with NULL for the other side.
func (a *assembler) tableRows(table *joinTable, rows []int32) *vec.Batch {
	a.out.Len = len(rows)
	for i := range a.columns {
		switch {
		case a.fromTable[i] >= 0:
			table.gather(a.fresh(i), a.fromTable[i], rows)
		case a.fromProbe[i] >= 0:
			a.fresh(i).Fill(nil, len(rows))
		default:
			marks := vec.Values[bool](a.fresh(i).ResetAs(types.Boolean, len(rows)))
			for k, row := range rows {
				marks[k] = table.matched[row].Load()
			}
		}
	}
	return &a.out
}

func (t *joinTable) gather(out *vec.Vector, column int, rows []int32) {
	values := t.rows.Cols[column]
	if t.dictionaries[column] == nil {
		out.Gather(values, rows)
		return
	}
	copy(out.ResetDict(t.dictionaries[column], len(rows)), rows)
	if values.Nulls != nil {
		simd.Gather(out.MutableNulls(), values.Nulls, rows)
	}
}

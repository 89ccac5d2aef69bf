package exec

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/types"
)

// prober is one worker's part of a join.
type prober struct {
	*joiner
	worker *worker
	find   func(keys []*vec.Vector, heads []int32)
	filter *eval.Filter // nil if every pair found is a match
	tested *assembler
	result *assembler
	next   consumer

	keys                 flattener
	cursors              []int32 // for each probing row, the next row of the table to try
	open                 []int32 // the probing rows that have one
	hit                  []bool
	probeRows, tableRows []int32
}

func (j *joiner) newProber(w *worker, next consumer) *prober {
	p := &prober{joiner: j, worker: w, find: j.index.finder(), result: j.newAssembler(j.output), next: next}
	if j.rest != nil {
		columns := plan.References(j.rest)
		p.filter, p.tested = eval.CompileFilter(j.x.ctx, j.rest, columns), j.newAssembler(columns)
	}
	return p
}

func (p *prober) push(b *vec.Batch) error {
	keys := p.keys.flatten(b.Cols[len(p.probe.columns):])
	p.cursors, p.open, p.hit = vec.Resize(p.cursors, b.Len), vec.Resize(p.open, b.Len), p.hitsSoFar(b.Len)
	p.find(keys, p.cursors)
	n := 0
	for i, head := range p.cursors {
		p.open[n] = int32(i)
		n += vec.Bit(head != 0)
	}
	p.open = p.open[:n]
	if err := p.match(b); err != nil || p.probe.fate == dropped || p.morePieces {
		return err
	}
	for i := 0; p.NullAware && p.tableHasRows && i < b.Len; i++ {
		p.hit[i] = p.hit[i] || p.tableHasNull || keys[0].IsNull(i)
	}
	rows, n := vec.Resize(p.open, b.Len), 0
	keep := [2]int{vec.Bit(p.probe.fate.keeps(false)), vec.Bit(p.probe.fate.keeps(true))}
	for i, hit := range p.hit {
		rows[n] = int32(i)
		n += keep[vec.Bit(hit)]
	}
	if n == 0 {
		return nil
	}
	return p.next(p.result.assemble(b, rows[:n], nil, p.hit))
}

func (p *prober) hitsSoFar(n int) []bool {
	if p.hits == nil {
		hit := vec.Resize(p.hit, n)
		clear(hit)
		return hit
	}
	if p.hits[p.worker.morsel] == nil {
		p.hits[p.worker.morsel] = make([]bool, n)
	}
	return p.hits[p.worker.morsel]
}

// match tries the candidates of every open row.
func (p *prober) match(b *vec.Batch) error {
	// Where only the first match of a probing row counts, try few candidates at first.
	quota, firstCounts := math.MaxInt, !p.pairs && p.matched == nil
	if firstCounts {
		quota = 1
	}
	for len(p.open) > 0 {
		if err := p.x.interrupted(p.worker.pipeline); err != nil {
			return err
		}
		pending := p.open
		for len(pending) > 0 {
			pending = p.nextPairs(pending, quota)
			if err := p.accept(b); err != nil {
				return err
			}
		}
		n := 0
		for _, row := range p.open {
			p.open[n] = row
			n += vec.Bit(firstCounts && p.cursors[row] != 0 && !p.hit[row])
		}
		p.open, quota = p.open[:n], quota*2
	}
	return nil
}

// nextPairs lists a batch of pairs, up to quota for each of rows, and returns the rows that it has not finished.
func (p *prober) nextPairs(rows []int32, quota int) (pending []int32) {
	room, next := max(p.x.BatchSize, len(rows)), p.index.next
	probeRows, tableRows, n := vec.Resize(p.probeRows, room), vec.Resize(p.tableRows, room), 0
	if next == nil {
		for i, row := range rows {
			tableRows[i], p.cursors[row] = p.cursors[row]-1, 0
		}
		n, rows = copy(probeRows, rows), nil
	}
	for len(rows) > 0 && n < room {
		row := rows[0]
		cursor, end := p.cursors[row], n+min(quota, room-n)
		// Whoever marked this row of the table goes on to mark the rest of its chain.
		if !p.pairs && p.matched != nil && p.filter == nil && p.matched[cursor-1].Load() {
			cursor = 0
		}
		for ; cursor != 0 && n < end; cursor, n = next[cursor], n+1 {
			probeRows[n], tableRows[n] = row, cursor-1
		}
		if p.cursors[row] = cursor; cursor == 0 || n < room {
			rows = rows[1:]
		}
	}
	p.probeRows, p.tableRows = probeRows[:n], tableRows[:n]
	return rows
}

// accept keeps the listed pairs that match, and notes or delivers them.
func (p *prober) accept(b *vec.Batch) error {
	if p.filter != nil && len(p.probeRows) > 0 {
		passed, err := p.filter.Select(p.tested.assemble(b, p.probeRows, p.tableRows, nil), nil)
		if err != nil {
			return err
		}
		p.probeRows, p.tableRows = compose(p.probeRows, true, passed), compose(p.tableRows, true, passed)
	}
	for i := 0; p.probe.fate != dropped && i < len(p.probeRows); i++ {
		if p.single && p.hit[p.probeRows[i]] {
			return tooManyRows()
		}
		p.hit[p.probeRows[i]] = true
	}
	for i := 0; p.matched != nil && i < len(p.tableRows); i++ {
		if flag := &p.matched[p.tableRows[i]]; !flag.Load() {
			flag.Store(true)
		}
	}
	if err := p.x.interrupted(p.worker.pipeline); err != nil || !p.pairs || len(p.probeRows) == 0 {
		return err
	}
	return p.next(p.result.assemble(b, p.probeRows, p.tableRows, nil))
}

// assembler builds batches of some columns of a join's two sides. A column of neither is the mark.
type assembler struct {
	*joiner
	fromProbe, fromTable []int
	own                  *vec.Batch
	out                  vec.Batch
}

func (j *joiner) newAssembler(columns []*plan.Attribute) *assembler {
	return &assembler{
		joiner: j, fromProbe: positionsOf(columns, j.probe.layout()), fromTable: positionsOf(columns, j.build.layout()),
		own: vec.NewBatch(plan.Types(columns)), out: vec.Batch{Cols: make([]*vec.Vector, len(columns))},
	}
}

// assemble pairs rows of b with rows of the table. A side whose rows are nil is all NULL.
func (a *assembler) assemble(b *vec.Batch, probeRows, tableRows []int32, marks []bool) *vec.Batch {
	a.out.Len = max(len(probeRows), len(tableRows))
	whole := b != nil && len(probeRows) == b.Len && (tableRows == nil || a.index.next == nil)
	for i, column := range a.own.Cols {
		probed, held := a.fromProbe[i], a.fromTable[i]
		switch a.out.Cols[i] = column; {
		case probed >= 0 && whole:
			a.out.Cols[i] = b.Cols[probed]
		case probed >= 0 && probeRows != nil:
			column.Gather(b.Cols[probed], probeRows)
		case held >= 0 && tableRows != nil:
			a.gatherTable(column, held, tableRows)
		case probed >= 0 || held >= 0:
			column.Fill(nil, a.out.Len)
		default:
			copy(vec.Values[bool](column.ResetAs(types.Boolean, a.out.Len)), marks)
		}
	}
	return &a.out
}

func (a *assembler) gatherTable(out *vec.Vector, column int, rows []int32) {
	values := a.table.Cols[column]
	if a.dictionaries[column] == nil {
		out.Gather(values, rows)
		return
	}
	copy(out.ResetDict(a.dictionaries[column], len(rows)), rows)
	if values.Nulls != nil {
		nulls := out.MutableNulls()
		for i, row := range rows {
			nulls[i] = values.Nulls[row]
		}
	}
}

// flattener gives views of columns without their dictionaries.
type flattener struct {
	views []vec.Vector
	flat  []*vec.Vector
}

func (f *flattener) flatten(columns []*vec.Vector) []*vec.Vector {
	if len(f.views) < len(columns) {
		f.views = make([]vec.Vector, len(columns))
	}
	f.flat = f.flat[:0]
	for i, column := range columns {
		f.flat = append(f.flat, f.views[i].Flatten(column))
	}
	return f.flat
}

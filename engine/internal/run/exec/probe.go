package exec

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/exec/joinindex"
)

// prober is one worker's part of a join. It looks the rows of batches up in a table.
type prober struct {
	*joiner
	worker *worker
	table  *joinTable
	find   func(keys []*vec.Vector, heads []int32)
	search *rangeSearch // nil if each candidate is tried
	filter *eval.Filter // nil if every pair found is a match
	tested *assembler
	result *assembler
	next   consumer

	keys                 flattener
	cursors              []int32 // for each probing row, the next row of the table to try
	open                 []int32 // the probing rows that have one
	hits                 []bool
	probeRows, tableRows []int32
}

func (j *joiner) newProber(w *worker, table *joinTable, next consumer) *prober {
	p := &prober{joiner: j, worker: w, result: j.newAssembler(j.output), next: next}
	p.use(table)
	if residual := j.residual(table.index); residual != nil {
		columns := plan.References(residual)
		p.filter = eval.CompileFilter(j.x.ctx, residual, columns)
		p.tested = j.newAssembler(columns)
	}
	return p
}

// use turns to a table, whose index must be as exact as that of the first.
func (p *prober) use(table *joinTable) {
	p.table = table
	p.find = table.index.Finder()
	p.search = p.newRangeSearch(table.ranges)
}

// residual returns what a pair that an index has found must still pass, or nil.
func (j *joiner) residual(index *joinindex.Index) plan.Expr {
	if index.Exact {
		return j.Rest
	}
	var terms []plan.Expr
	for i := range j.build.keys {
		build, probe := plan.ToAttribute(j.build.keys[i]), plan.ToAttribute(j.probe.keys[i])
		terms = append(terms, &plan.Compare{Op: plan.EqNullSafe, Left: build, Right: probe})
	}
	return plan.AllOf(append(terms, plan.Conjuncts(j.Rest)...)...)
}

// push joins a batch with a table that has all of its partners.
func (p *prober) push(b *vec.Batch) error {
	hits := p.noHits(b.Len)
	if p.pairs && p.probe.preserves == preserveUnmatched {
		return p.pushOuter(b, hits)
	}
	if err := p.match(b, hits); err != nil {
		return err
	}
	return p.emitPreserved(b, hits)
}

// pushOuter leaves the rows without a match in their places among the pairs, as Spark does, if all fit in one batch.
func (p *prober) pushOuter(b *vec.Batch, hits []bool) error {
	p.lookUp(b)
	for pending, isFirst := p.open, true; len(pending) > 0; isFirst = false {
		pending = p.nextPairs(pending, math.MaxInt)
		if err := p.sift(b, hits); err != nil {
			return err
		}
		if isFirst && len(pending) == 0 && p.addUnmatched(hits) {
			return p.next(p.result.pairs(b, p.probeRows, p.table, p.tableRows))
		}
		if err := p.emitPairs(b); err != nil {
			return err
		}
	}
	return p.emitPreserved(b, hits)
}

// addUnmatched pairs each row that has no hit with no row of the table, and reports whether there was room for that.
func (p *prober) addUnmatched(hits []bool) bool {
	pairs := len(p.probeRows)
	all := pairs
	for _, hit := range hits {
		all += vec.Bit(!hit)
	}
	if all > max(p.x.BatchSize, len(hits)) {
		return false
	}
	p.probeRows, p.tableRows = p.probeRows[:all], p.tableRows[:all]
	for row := int32(len(hits) - 1); all > pairs; row-- { // from the end, so that it is done in place
		if !hits[row] {
			all--
			p.probeRows[all], p.tableRows[all] = row, noRow
		}
		for pairs > 0 && p.probeRows[pairs-1] == row {
			pairs--
			all--
			p.probeRows[all], p.tableRows[all] = row, p.tableRows[pairs]
		}
	}
	return true
}

// noHits returns n flags that are not set. They are valid until the next call.
func (p *prober) noHits(n int) []bool {
	p.hits = vec.Resize(p.hits, n)
	clear(p.hits)
	return p.hits
}

// match delivers the pairs that a batch makes with the table. If the join preserves the
// probing side, it sets hits for the rows that match.
func (p *prober) match(b *vec.Batch, hits []bool) error {
	p.lookUp(b)

	// Where only the first match of a probing row counts, try few candidates at first.
	firstCounts := p.stopsAtFirstMatch()
	quota := math.MaxInt
	if firstCounts {
		quota = 1
		p.keepUnmatched(hits)
	}

	for len(p.open) > 0 {
		for pending := p.open; len(pending) > 0; {
			pending = p.nextPairs(pending, quota)
			if err := p.sift(b, hits); err != nil {
				return err
			}
			if err := p.emitPairs(b); err != nil {
				return err
			}
		}
		if !firstCounts {
			break
		}
		p.keepUnmatched(hits)
		quota *= 2
	}
	return nil
}

// lookUp puts each row's cursor at its first candidate, and opens the rows that have one.
func (p *prober) lookUp(b *vec.Batch) {
	p.cursors = vec.Resize(p.cursors, b.Len)
	p.find(p.keys.flatten(p.probe.keysOf(b)), p.cursors)
	if p.search != nil && p.counters != nil {
		p.counters.addPairs(Pairs{Candidates: p.search.Candidates(p.cursors)})
	}
	if p.search != nil {
		p.search.seek(b, p.cursors)
	}

	p.open = simd.Between(vec.Resize(p.open, b.Len), p.cursors, 1, math.MaxInt32)
}

// keepUnmatched leaves open the rows that have no match yet, and more candidates.
func (p *prober) keepUnmatched(hits []bool) {
	open, cursors := p.open, p.cursors
	n := 0
	for _, row := range open {
		open[n] = row
		n += vec.Bit(cursors[row] != 0) & vec.Bit(!hits[row])
	}
	p.open = open[:n]
}

// nextPairs lists a batch of pairs, up to quota for each of rows, and returns the rows that it has not finished.
func (p *prober) nextPairs(rows []int32, quota int) (pending []int32) {
	room := max(p.x.BatchSize, len(rows))
	probeRows, tableRows := vec.Resize(p.probeRows, room), vec.Resize(p.tableRows, room)
	next, matched := p.table.index.Next, p.table.matched
	n := 0

	if next == nil {
		cursors := p.cursors
		for i, row := range rows {
			tableRows[i] = cursors[row] - 1
			cursors[row] = 0
		}
		n = copy(probeRows, rows)
		rows = nil
	}

	// Whoever marks a row of the table then goes on to mark the rest of its chain.
	marksWholeChains := !p.pairs && matched != nil && p.filter == nil
	for len(rows) > 0 && n < room {
		row := rows[0]
		cursor := p.cursors[row]
		if marksWholeChains && matched[cursor-1].Load() {
			cursor = 0
		}
		end := n + min(quota, room-n)
		for ; cursor != 0 && n < end; n++ {
			probeRows[n] = row
			if p.search == nil {
				tableRows[n], cursor = cursor-1, next[cursor]
			} else {
				tableRows[n], cursor = p.search.step(row, cursor)
			}
		}
		p.cursors[row] = cursor
		if cursor == 0 || n < room {
			rows = rows[1:]
		}
	}

	p.probeRows, p.tableRows = probeRows[:n], tableRows[:n]
	return rows
}

// sift keeps the listed pairs that match, and notes them.
func (p *prober) sift(b *vec.Batch, hits []bool) error {
	tested := len(p.probeRows)
	if p.filter != nil && tested > 0 {
		passed, err := p.filter.Select(p.tested.pairs(b, p.probeRows, p.table, p.tableRows), nil)
		if err != nil {
			return err
		}
		p.probeRows = compose(p.probeRows, true, passed)
		p.tableRows = compose(p.tableRows, true, passed)
	}
	p.countPairs(int64(tested), int64(len(p.probeRows)))

	if p.probe.preserves != preserveNone {
		for _, row := range p.probeRows {
			if p.single && hits[row] {
				return tooManyRows()
			}
			hits[row] = true
		}
	}
	if matched := p.table.matched; matched != nil {
		for _, row := range p.tableRows {
			if !matched[row].Load() {
				matched[row].Store(true)
			}
		}
	}

	return p.x.interrupted(p.worker.pipeline)
}

func (p *prober) emitPairs(b *vec.Batch) error {
	if !p.pairs || len(p.probeRows) == 0 {
		return nil
	}
	return p.next(p.result.pairs(b, p.probeRows, p.table, p.tableRows))
}

func (p *prober) countPairs(tested, kept int64) {
	pairs := Pairs{Tested: tested, Kept: kept}
	if p.search == nil { // which counts its candidates before it rules any out
		pairs.Candidates = tested
	}
	p.counters.addPairs(pairs)
}

// emitPreserved delivers a batch's rows that the join gives by themselves, once they have met all their partners.
func (p *prober) emitPreserved(b *vec.Batch, hits []bool) error {
	preserves := p.probe.preserves
	if preserves == preserveNone {
		return nil
	}
	if p.NullAware && p.buildHasRows {
		key := p.probe.keysOf(b)[0]
		for i := range hits {
			hits[i] = hits[i] || p.buildHasNull || key.IsNull(i)
		}
	}

	keep := [2]int{vec.Bit(preserves.keeps(false)), vec.Bit(preserves.keeps(true))}
	rows := vec.Resize(p.open, b.Len)
	n := 0
	for i, hit := range hits {
		rows[n] = int32(i)
		n += keep[vec.Bit(hit)]
	}
	p.open = rows[:n]

	if n == 0 {
		return nil
	}
	return p.next(p.result.probeRows(b, p.open, hits))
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
		f.flat = append(f.flat, f.views[i].FlattenKeepingCodes(column))
	}
	return f.flat
}

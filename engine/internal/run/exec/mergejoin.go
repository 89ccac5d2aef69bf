package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/joinindex"
)

// merge is a SortMergeJoin. Its two Sorts keep their rows, in memory or on disk. The join walks both in step, and
// cuts them into ranges of keys, which are its morsels. A worker holds one batch of each side at a time.
// The left side probes, and the right side's batch is the table.
type merge struct {
	*joiner
	left, right *sortedRows
	account     *mem.Account
	batchSize   int
}

func (j *joiner) mergeJoin(d demand, out sink) error {
	x := j.x
	m := &merge{joiner: j, account: x.account()}
	defer m.account.Close()

	var err error
	m.right, err = j.sortSide(j.build, j.buildFilters(d))
	if err != nil {
		return err
	}
	defer m.right.close()
	if j.needsNoProbe(m.right.count) {
		x.notes().add(noteProbeSkipped)
		return nil
	}

	filters := j.probeFilters(d)
	if m.right.held != nil {
		filters = append(filters, j.keyFilters(m.right.held)...)
	}
	m.left, err = j.sortSide(j.probe, filters)
	if err != nil {
		return err
	}
	defer m.left.close()

	m.batchSize = min(m.left.batchSize, m.right.batchSize)
	ranges, err := m.keyRanges()
	if err != nil {
		return err
	}
	return x.run(len(ranges), out, func(w *worker) morselReader {
		merger := &merger{merge: m, worker: w}
		return func(morsel int, push consumer) error { return merger.join(ranges[morsel], push) }
	})
}

// sortSide runs the Sort that is a side's input. A key that is both sorted by and compared is computed once.
func (j *joiner) sortSide(side joinSide, filters []keyFilter) (*sortedRows, error) {
	order := make([]*plan.SortOrder, len(side.keys))
	for i, key := range side.keys {
		order[i] = plan.Ascending(key)
	}
	return j.x.sortAndKeep(side.node, side.exprs(), order, filters)
}

// merger is one worker's part of a merge.
type merger struct {
	*merge
	worker *worker
	prober *prober // nil until there is a table
	padder *assembler
}

// join delivers the rows of a range. Only where one key has more than a batch does a loop here go round again.
func (m *merger) join(r keyRange, push consumer) error {
	matched := m.matchFlags(r.right.len())
	flagBytes := int64(4 * len(matched))
	m.account.Charge(flagBytes)
	defer m.account.Charge(-flagBytes)

	for left := range r.left.pieces(m.batchSize) {
		if err := m.probePiece(left, r.right, matched, push); err != nil {
			return err
		}
	}
	if matched == nil {
		return nil
	}

	for right := range r.right.pieces(m.batchSize) {
		if err := m.emitUnmatched(right, flagsOf(right, r.right, matched), push); err != nil {
			return err
		}
	}
	return nil
}

// flagsOf returns a piece's share of the flags of a whole range.
func flagsOf(piece, whole rowRange, flags []atomic.Bool) []atomic.Bool {
	if flags == nil {
		return nil
	}
	return flags[piece.from-whole.from : piece.to-whole.from]
}

// probePiece joins a batch of the left side with each batch of the right side's range.
func (m *merger) probePiece(left, right rowRange, matched []atomic.Bool, push consumer) error {
	rows, err := m.left.read(left)
	if err != nil {
		return err
	}
	if m.prober == nil {
		none := m.tableOf(vec.NewBatch(plan.Types(m.build.exprs())), nil)
		m.prober = m.newProber(m.worker, none, push)
	}

	hits := m.prober.noHits(rows.Len)
	for piece := range right.pieces(m.batchSize) {
		partners, err := m.right.read(piece)
		if err != nil {
			return err
		}
		m.prober.use(m.tableOf(partners, flagsOf(piece, right, matched)))
		if err := m.prober.match(rows, hits); err != nil {
			return err
		}
		if m.stopsAtFirstMatch() && !slices.Contains(hits, false) {
			break
		}
	}
	return m.prober.emitPreserved(rows, hits)
}

func (m *merger) tableOf(rows *vec.Batch, matched []atomic.Bool) *joinTable {
	return newJoinTable(rows, joinindex.Sorted(m.build.keysOf(rows), rows.Len, m.NullSafe), matched)
}

func (m *merger) emitUnmatched(right rowRange, matched []atomic.Bool, push consumer) error {
	unmatched := m.preservedRows(matched)
	if len(unmatched) == 0 {
		return nil
	}
	rows, err := m.right.read(right)
	if err != nil {
		return err
	}
	if m.padder == nil {
		m.padder = m.newAssembler(m.output)
	}
	return push(m.padder.tableRows(newJoinTable(rows, nil, matched), unmatched))
}

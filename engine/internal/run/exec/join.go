package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// fate is what becomes of a row of one side of a join, apart from the pairs that it is in.
type fate uint8

const (
	dropped       fate = iota
	keptUnmatched      // outer and anti joins
	keptMatched        // semi joins
	marked             // kept, with a column that says whether it matched
)

func (f fate) keeps(matched bool) bool {
	return f == marked || f != dropped && matched == (f == keptMatched)
}

// needsMatch reports whether a row without a match leaves no trace.
func (f fate) needsMatch() bool { return f == dropped || f == keptMatched }

// joinSide is the table's side of a join, or the side that probes it.
type joinSide struct {
	node    plan.Node
	keys    []plan.Expr
	fate    fate
	columns []*plan.Attribute // in its batches, before the keys
}

func (s joinSide) exprs() []plan.Expr        { return append(plan.Exprs(s.columns), s.keys...) }
func (s joinSide) layout() []*plan.Attribute { return plan.ToAttributes(s.exprs()) }

// joiner is what the workers of a join share.
type joiner struct {
	physical.Matching
	x            *execution
	algorithm    physical.Algorithm
	build, probe joinSide
	pairs        bool // whether pairs of rows are the result
	single       bool
	output       []*plan.Attribute

	table *vec.Batch
	// dictionaries has, for a text column of the table, a view that is fit to be a Dict. What
	// follows the join then works once for each of the table's rows, and not once for each pair.
	dictionaries []*vec.Vector
	index        *joinIndex
	rest         plan.Expr     // what a pair must pass besides
	matched      []atomic.Bool // for each row of the table, if its fate depends on that

	tableHasRows, tableHasNull bool // of the whole table, though only a piece is held

	// For a join that has spilled: which rows of each probing morsel have matched so far, and
	// whether they have another piece of the table ahead.
	hits       [][]bool
	morePieces bool
}

func (x *execution) join(n *physical.Join, d demand, out sink) error {
	m := n.Matching()
	j := &joiner{x: x, Matching: m, algorithm: n.Algorithm, output: d.columns, single: n.Kind == plan.LeftSingle}
	j.assignSides(n)
	account := x.account()
	defer account.Close()
	side, c := j.spillable(j.build, account)
	batches, err := c.collect(side.unique, j.build.node, j.filtersFor(j.build, d))
	if err != nil {
		return err
	}
	if side.written {
		if j.algorithm == physical.SortMerge {
			j.algorithm = physical.ShuffledHash // partitions keep no order
		}
		return j.joinSpilled(side, d, account, out)
	}
	table, err := x.concatenate(side.layout, batches)
	if err != nil {
		return err
	}
	table = side.spread(table)
	j.tableHasRows, j.tableHasNull = table.Len > 0, m.NullAware && slices.Contains(table.Cols[len(j.build.columns)].Nulls, true)
	return j.joinTable(table, func(filters []keyFilter, probe sink) error {
		return x.compute(j.probe.exprs(), j.probe.node, append(j.filtersFor(j.probe, d), filters...), probe)
	}, out)
}

// joinTable joins a table that is in memory with the rows that probing delivers.
func (j *joiner) joinTable(table *vec.Batch, probing func([]keyFilter, sink) error, out sink) (err error) {
	if j.table = table; table.Len == 0 && j.probe.fate.needsMatch() {
		return nil
	}
	switch keys := table.Cols[len(j.build.columns):]; j.algorithm {
	case physical.BroadcastHash:
		j.index, err = j.x.hashIndex(keys, j.NullSafe, 1)
	case physical.ShuffledHash:
		j.index, err = j.x.hashIndex(keys, j.NullSafe, min(j.x.Workers, 1+table.Len/j.x.BatchSize))
	case physical.SortMerge:
		j.index = mergeIndex(keys, table.Len, j.NullSafe)
	default:
		j.index = everyRow(table.Len)
	}
	if err != nil {
		return err
	}
	j.prepare()
	if err := probing(j.keyFilters(), func(w *worker) consumer { return j.newProber(w, out(w)).push }); err != nil {
		return err
	}
	return j.emitTable(out)
}

func (j *joiner) assignSides(n *physical.Join) {
	used := columnsOf(j.output, plan.Conjuncts(j.Rest)...)
	left := joinSide{node: n.Left, keys: named(j.Left, 0), columns: among(used, n.Left.Output())}
	right := joinSide{node: n.Right, keys: named(j.Right, len(j.Left)), columns: among(used, n.Right.Output())}
	switch n.Kind {
	case plan.LeftSemi:
		left.fate = keptMatched
	case plan.LeftAnti:
		left.fate = keptUnmatched
	case plan.Existence:
		left.fate = marked
	default:
		j.pairs = true
		if n.Kind == plan.LeftOuter || n.Kind == plan.LeftSingle || n.Kind == plan.FullOuter {
			left.fate = keptUnmatched
		}
		if n.Kind == plan.RightOuter || n.Kind == plan.FullOuter {
			right.fate = keptUnmatched
		}
	}
	if j.build, j.probe = right, left; n.BuildLeft {
		j.build, j.probe = left, right
	}
}

// filtersFor returns the filters from above that one side may apply.
func (j *joiner) filtersFor(side joinSide, d demand) []keyFilter {
	if j.single && side.node == j.build.node {
		return nil
	}
	filters := applicable(d.filters, side.node.Output())
	// What holds for a key of the other side holds for its partner, where only matches count.
	if other := j.probe; side.node == j.build.node && side.fate.needsMatch() && !j.NullAware {
		for i, key := range other.keys {
			if column := sameWords(key); column != nil && vec.IsWhole(key.Type()) {
				filters = append(filters, through(d.filters, []*plan.Attribute{column}, side.keys[i:])...)
			}
		}
	}
	return filters
}

func (j *joiner) prepare() {
	if j.rest = j.Rest; !j.index.exact {
		var terms []plan.Expr
		for i, key := range j.build.keys {
			terms = append(terms, &plan.Compare{Op: plan.EqNullSafe, Left: plan.ToAttribute(key), Right: plan.ToAttribute(j.probe.keys[i])})
		}
		j.rest = plan.AllOf(append(terms, plan.Conjuncts(j.Rest)...)...)
	}
	if j.build.fate != dropped {
		j.matched = make([]atomic.Bool, j.table.Len)
	}
	j.dictionaries = make([]*vec.Vector, len(j.table.Cols))
	for i, column := range j.table.Cols {
		if vec.IsText(column.Type) && j.table.Len > 0 {
			j.dictionaries[i] = new(vec.Vector).Slice(column, 0, j.table.Len)
			j.dictionaries[i].Nulls = nil
		}
	}
}

// keyFilters publishes the table's keys to the scans below the probing side.
func (j *joiner) keyFilters() (filters []keyFilter) {
	for i, key := range j.probe.keys {
		if column := sameWords(key); column != nil && j.hits == nil && j.probe.fate.needsMatch() && vec.IsWhole(key.Type()) && !j.NullSafe[i] {
			values := j.table.Cols[len(j.build.columns)+i]
			filters = append(filters, keyFilter{column, newKeySet(vec.Words(values, new([]int64)), values.Nulls)})
		}
	}
	return filters
}

// emitTable delivers the table's rows whose fate is known only once every row has probed.
func (j *joiner) emitTable(out sink) error {
	var rows []int32
	for row := range j.matched {
		if j.build.fate.keeps(j.matched[row].Load()) {
			rows = append(rows, int32(row))
		}
	}
	morsels := slices.Collect(slices.Chunk(rows, j.x.BatchSize))
	return j.x.run(len(morsels), out, func(*worker) morselReader {
		output := j.newAssembler(j.output)
		var marks []bool
		return func(morsel int, push consumer) error {
			marks = marks[:0]
			for _, row := range morsels[morsel] {
				marks = append(marks, j.matched[row].Load())
			}
			return push(output.assemble(nil, nil, morsels[morsel], marks))
		}
	})
}

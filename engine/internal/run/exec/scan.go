package exec

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/storage/source"
)

// scanAll reads a table whose columns are those given.
func (x *execution) scanAll(table source.Snapshot, columns []*plan.Attribute, d demand, out sink) error {
	whole := &physical.Scan{Table: table, Attrs: columns, Fields: source.Whole(span(0, len(columns))...)}
	return x.scan(whole, nil, d, out)
}

// scan reads the rows of a table for which terms hold. A column is decoded only for the rows
// that have passed the tests before the first that needs it.
func (x *execution) scan(n *physical.Scan, terms []plan.Expr, d demand, out sink) error {
	filters := applicable(d.filters, n.Attrs)
	isAddress := func(column *plan.Attribute) bool { return column.ID == rowAddress.ID }
	columns := slices.DeleteFunc(columnsOf(d.columns, terms...), isAddress)
	for _, f := range filters {
		columns = columnsOf(columns, f.column)
	}
	account := x.Memory.Open() // which is only asked, and so holds nothing to close
	morsels, err := n.Table.Scan(x.ctx, x.request(n, columns, filters, account))
	if err != nil {
		return err
	}

	scanners := make([]*scanner, x.Workers)
	defer x.Profile.countScan(morsels, scanners, filters)
	notes := x.notes()
	readers := make([]source.Reader, x.Workers)
	defer closeAll(readers)
	return x.runOn(x.workersFor(morsels), morsels.Morsels(), out, func(w *worker) morselReader {
		readers[w.id] = morsels.NewReader()
		s := &scanner{
			x:       x,
			notes:   notes,
			reader:  readers[w.id],
			tests:   x.scanTests(terms, filters, columns),
			wanted:  positionsOf(d.columns, columns),
			loaded:  make([]loadedColumn, len(columns)),
			current: vec.Batch{Cols: make([]*vec.Vector, len(columns))},
			out:     vec.Batch{Cols: make([]*vec.Vector, len(d.columns))},
		}
		scanners[w.id] = s
		return s.read
	})
}

func closeAll(readers []source.Reader) {
	for _, reader := range readers {
		if reader != nil {
			reader.Close()
		}
	}
}

// workersFor gives about a batch's worth of files to one worker,
// so that their groups and ties come in the same order each time.
func (x *execution) workersFor(scan source.Scan) int {
	const bytesPerRow = 128
	if files, ok := scan.(source.FileScan); ok && files.Bytes() <= int64(x.BatchSize)*bytesPerRow {
		return 1
	}
	return x.Workers
}

// scanTest is terms of a filter that read the same columns, or one join's key filter.
type scanTest struct {
	terms    []plan.Expr // none for a key filter
	columns  []int
	passing  func(*vec.Batch) ([]int32, error)
	optional bool // a join above repeats it
	guarded  bool // it may fail, so it must see only the rows that the terms before it pass
	cost     float64
	in, out  int // rows seen and passed
}

// rank puts first the tests that drop the most rows for their cost.
func (t *scanTest) rank() float64 {
	return t.cost / (1.001 - float64(t.out+1)/float64(t.in+2))
}

// isWeak reports whether t is a key filter that has seen many rows, and dropped less than a sixteenth.
func (t *scanTest) isWeak() bool {
	return t.optional && t.in > 1<<18 && t.out > t.in-t.in/16
}

func (x *execution) scanTests(terms []plan.Expr, filters []keyFilter, layout []*plan.Attribute) (tests []*scanTest) {
	for _, f := range filters {
		position := plan.IndexOf(layout, f.column.ID)
		members := f.keys.Tester()
		tests = append(tests, &scanTest{
			columns:  []int{position},
			passing:  func(b *vec.Batch) ([]int32, error) { return members(b.Cols[position]), nil },
			optional: true,
			cost:     1,
		})
	}

	for _, group := range groupTerms(terms) {
		filter := eval.CompileFilter(x.ctx, plan.AllOf(group...), layout)
		columns := plan.References(group...)
		test := &scanTest{terms: group, columns: positionsOf(columns, layout), cost: 0.5}
		test.guarded = plan.CanFail(group...)
		test.passing = func(b *vec.Batch) ([]int32, error) { return filter.Select(b, nil) }
		for _, column := range columns {
			test.cost += 0.5 + float64(vec.Bit(vec.IsText(column.T)))
		}
		tests = append(tests, test)
	}
	return tests
}

// groupTerms puts together the terms that read the same columns. Those that may fail come last, in their order.
func groupTerms(terms []plan.Expr) (groups [][]plan.Expr) {
	var guarded [][]plan.Expr
	for _, term := range plan.ExternalLast(terms) {
		if plan.CanFail(term) {
			guarded = append(guarded, []plan.Expr{term})
			continue
		}
		columns := plan.Exprs(plan.References(term))
		i := slices.IndexFunc(groups, func(group []plan.Expr) bool {
			return slices.EqualFunc(plan.Exprs(plan.References(group[0])), columns, plan.Equal)
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], term)
	}
	return append(groups, guarded...)
}

// scanner is one worker's scan.
type scanner struct {
	x      *execution
	notes  *notes
	reader source.Reader
	tests  []*scanTest
	wanted []int // -1 for the rowAddress
	runs   int
	opened int // morsels

	rows    []int32 // of the run, that have passed so far; nil for all
	buffer  []int32
	loaded  []loadedColumn
	current vec.Batch // the columns that tests have asked for
	out     vec.Batch

	address   int64 // of the run's first row
	addresses vec.Vector
}

// loadedColumn is a column as it was decoded, and which of those values still stand.
type loadedColumn struct {
	values   *vec.Vector // nil until decoded
	standing []int32
	narrowed bool
	gathered vec.Vector
}

// reviewEvery is how many runs a scanner reads between two reviews of its tests' order.
const reviewEvery = 8

func (s *scanner) read(morsel int, push consumer) error {
	if err := s.reader.Open(morsel); err != nil {
		return err
	}
	s.opened++
	s.address = int64(morsel) << 32
	for {
		n, err := s.reader.Next(s.x.BatchSize)
		if n == 0 || err != nil {
			return err
		}
		s.x.scanned(n)
		s.runs++
		if s.runs%reviewEvery == 2 {
			s.review()
		}
		if err := s.readRun(n); err != nil {
			return err
		}
		if err := push(&s.out); err != nil {
			return err
		}
		s.address += int64(n)
	}
}

// review reorders the tests by what they have done so far, and gives up key filters that drop too little.
func (s *scanner) review() {
	if slices.ContainsFunc(s.tests, (*scanTest).isWeak) {
		s.tests = slices.DeleteFunc(s.tests, (*scanTest).isWeak)
		s.notes.add(noteKeyFilterDropped)
	}

	free := slices.IndexFunc(s.tests, func(t *scanTest) bool { return t.guarded })
	if free < 0 {
		free = len(s.tests)
	}
	byRank := func(a, b *scanTest) int { return cmp.Compare(a.rank(), b.rank()) }
	if !slices.IsSortedFunc(s.tests[:free], byRank) {
		slices.SortStableFunc(s.tests[:free], byRank)
		s.notes.add(noteFiltersReordered)
	}
}

func (s *scanner) readRun(n int) (err error) {
	s.rows = nil
	s.current.Len = n
	for i := range s.loaded {
		s.loaded[i].values = nil
	}
	s.out.Len = 0

	for _, test := range s.tests {
		for _, column := range test.columns {
			s.current.Cols[column], err = s.column(column)
			if err != nil {
				return err
			}
		}
		passed, err := test.passing(&s.current)
		test.in += s.current.Len
		test.out += len(passed)
		if len(passed) == 0 || err != nil {
			return err
		}
		s.narrow(passed)
	}

	s.out.Len = s.current.Len
	for i, column := range s.wanted {
		s.out.Cols[i], err = s.column(column)
		if err != nil {
			return err
		}
	}
	return nil
}

// column returns a column's values in the rows that stand.
func (s *scanner) column(i int) (_ *vec.Vector, err error) {
	if i < 0 {
		return s.rowAddresses(), nil
	}
	c := &s.loaded[i]
	if c.values == nil {
		c.values, err = s.reader.Column(i, s.rows)
		c.narrowed = false
	}
	if c.narrowed {
		return c.gathered.Gather(c.values, c.standing), nil
	}
	return c.values, err
}

func (s *scanner) rowAddresses() *vec.Vector {
	rows := s.rows
	if rows == nil {
		rows = vec.Identity(s.current.Len)
	}
	addresses := vec.Values[int64](s.addresses.ResetAs(rowAddress.T, len(rows)))
	for i, row := range rows {
		addresses[i] = s.address + int64(row)
	}
	return &s.addresses
}

// narrow keeps the given positions among the rows that stand.
func (s *scanner) narrow(passed []int32) {
	if len(passed) == s.current.Len {
		return
	}
	s.buffer = compose(s.buffer, s.rows != nil, passed)
	s.rows = s.buffer
	s.current.Len = len(passed)
	for i := range s.loaded {
		if c := &s.loaded[i]; c.values != nil {
			c.standing = compose(c.standing, c.narrowed, passed)
			c.narrowed = true
		}
	}
}

// compose keeps the given ascending positions of rows, in place. If rows is not in use yet, it stands for all.
func compose(rows []int32, inUse bool, positions []int32) []int32 {
	if !inUse {
		return append(rows[:0], positions...)
	}
	simd.Gather(rows, rows, positions)
	return rows[:len(positions)]
}

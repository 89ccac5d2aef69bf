package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ORDER BY with LIMIT, straight over a table that can seek, first finds where its winners lie, and then reads
// their columns. The other rows' are never decoded.

// rowAddress is a column that a scan gives when asked, and that projections and filters pass on.
// It has a row's morsel in its upper half, and its position within that in the lower.
var rowAddress = &plan.Attribute{Name: "address", ID: firstScratchID - 1, T: types.Long}

// lateFetch is how to compute the columns of a TakeOrdered from the rows of its table.
type lateFetch struct {
	scan  *physical.Scan
	exprs []plan.Expr
}

// lateFetchOf returns nil unless some wide column is wanted that finding the winners does not read anyway.
func lateFetchOf(n *physical.TakeOrdered, columns []*plan.Attribute) *lateFetch {
	exprs, early := plan.Exprs(columns), sortValues(n.Order)
	below := physical.Operator(n.Child)
	if project, ok := below.(*plan.Project); ok {
		if !plan.Deterministic(project.List...) || len(plan.Subqueries(project)) > 0 {
			return nil
		}
		definitions := map[plan.ID]plan.Expr{}
		for _, e := range project.List {
			definitions[plan.ToAttribute(e).ID] = plan.Unalias(e)
		}
		inline := func(e plan.Expr) plan.Expr { return plan.Substitute(e, definitions) }
		exprs, early = slice.Map(exprs, inline), slice.Map(early, inline)
		below = physical.Operator(project.Child)
	}
	if filter, ok := below.(*plan.Filter); ok {
		early = append(early, filter.Cond)
		below = physical.Operator(filter.Child)
	}

	scan, ok := below.(*physical.Scan)
	if !ok || !source.CanSeek(scan.Table) {
		return nil
	}
	isRead := plan.SetOf(plan.References(early...))
	late := slice.Keep(plan.References(exprs...), func(a *plan.Attribute) bool { return !isRead[a.ID] })
	isWide := func(a *plan.Attribute) bool { return vec.IsText(a.T) || a.T.IsNested() }
	if len(late) <= fewColumns && !slices.ContainsFunc(late, isWide) {
		return nil
	}
	return &lateFetch{scan, exprs}
}

// fewColumns is how many of numbers cost less to carry along than to come back for.
const fewColumns = 3

func (x *execution) takeAndFetch(n *physical.TakeOrdered, late *lateFetch, account *mem.Account, out sink) error {
	x.notes().add(noteFetchedLate)
	winners, order, err := x.take(n, []plan.Expr{rowAddress}, account)
	if err != nil {
		return err
	}
	addresses := vec.Values[int64](new(vec.Vector).Gather(winners.Cols[0], order))
	sorted := slices.Sorted(slices.Values(addresses))

	columns := plan.References(late.exprs...)
	rows := vec.NewBatch(plan.Types(columns))
	err = x.fetch(late.scan, columns, sorted, inOrder(func(b *vec.Batch) error {
		before := rows.Bytes()
		rows.Append(b, nil)
		return account.Reserve(rows.Bytes()-before, "ORDER BY with LIMIT")
	}))
	if err != nil {
		return err
	}

	for i, address := range addresses {
		position, _ := slices.BinarySearch(sorted, address)
		order[i] = int32(position)
	}
	return x.emitRows(rows, order, x.computing(late.exprs, columns, out))
}

// fetch delivers the rows of a table at ascending addresses.
func (x *execution) fetch(n *physical.Scan, columns []*plan.Attribute, addresses []int64, out sink) error {
	request := source.Request{Fields: slice.Pick(n.Fields, positionsOf(columns, n.Attrs)), Filter: predicate(n, nil)}
	morsels, err := n.Table.Scan(x.ctx, request)
	if err != nil {
		return err
	}

	var shares [][]int64 // by morsel
	for len(addresses) > 0 {
		end, _ := slices.BinarySearch(addresses, (addresses[0]>>32+1)<<32)
		shares = append(shares, addresses[:end])
		addresses = addresses[end:]
	}

	readers := make([]source.Reader, x.Workers)
	defer closeAll(readers)
	return x.run(len(shares), out, func(w *worker) morselReader {
		readers[w.id] = morsels.NewReader()
		b := &vec.Batch{Cols: make([]*vec.Vector, len(columns))}
		return func(share int, push consumer) error { return x.fetchShare(readers[w.id], shares[share], b, push) }
	})
}

func (x *execution) fetchShare(reader source.Reader, addresses []int64, b *vec.Batch, push consumer) error {
	morsel := addresses[0] >> 32
	if err := reader.Open(int(morsel)); err != nil {
		return err
	}
	var rows []int32
	for start := morsel << 32; len(addresses) > 0; {
		n, err := reader.Next(x.BatchSize)
		if err != nil {
			return err
		}
		if n == 0 {
			return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST", "A file was removed while the query was reading it.")
		}

		rows = rows[:0]
		for ; len(addresses) > 0 && addresses[0] < start+int64(n); addresses = addresses[1:] {
			rows = append(rows, int32(addresses[0]-start))
		}
		start += int64(n)
		b.Len = len(rows)
		for i := 0; i < len(b.Cols) && b.Len > 0; i++ {
			b.Cols[i], err = reader.Column(i, rows)
			if err != nil {
				return err
			}
		}
		if err := push(b); err != nil {
			return err
		}
	}
	return nil
}

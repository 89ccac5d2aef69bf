package exec

import (
	"errors"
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

func (x *execution) takeAndFetch(n *physical.TakeOrdered, late *lateFetch, out sink) error {
	x.notes().add(noteFetchedLate)
	var addresses []int64
	err := x.take(n, []plan.Expr{rowAddress}, inOrder(func(b *vec.Batch) error {
		addresses = append(addresses, vec.Values[int64](b.Cols[0])...)
		return nil
	}))
	if err != nil {
		return err
	}

	columns := plan.References(late.exprs...)
	f := &fetcher{x: x, scan: late.scan, columns: columns, account: x.account()}
	defer f.account.Close()
	return f.deliver(addresses, x.computing(late.exprs, columns, out))
}

// fetcher reads some columns of a table's rows by their addresses.
type fetcher struct {
	x       *execution
	scan    *physical.Scan
	columns []*plan.Attribute
	account *mem.Account
}

var errNoRoom = errors.New("the rows do not fit in memory")

// deliver fetches as many rows at once as fit in memory, and passes them on in the order of the list.
func (f *fetcher) deliver(addresses []int64, out sink) error {
	for size := len(addresses); len(addresses) > 0; {
		share := addresses[:min(size, len(addresses))]
		err := f.deliverAll(share, out)
		f.account.Charge(-f.account.Held())
		switch {
		case errors.Is(err, errNoRoom):
			size = len(share) / 2
		case err != nil:
			return err
		default:
			addresses = addresses[len(share):]
		}
	}
	return nil
}

func (f *fetcher) deliverAll(addresses []int64, out sink) error {
	sorted := slices.Sorted(slices.Values(addresses))
	rows := vec.NewBatch(plan.Types(f.columns))
	err := f.fetch(sorted, inOrder(func(b *vec.Batch) error {
		rows.Append(b, nil)
		f.account.Charge(rows.Bytes() - f.account.Held())
		if rows.Len > 1 && rows.Bytes() > vec.BatchBytes && !f.account.Fits(0) {
			return errNoRoom
		}
		return nil
	}))
	if err != nil {
		return err
	}

	order := slice.Map(addresses, func(address int64) int32 {
		position, _ := slices.BinarySearch(sorted, address)
		return int32(position)
	})
	return f.x.emitRows(rows, order, out)
}

// fetch delivers the rows at ascending addresses.
func (f *fetcher) fetch(addresses []int64, out sink) error {
	x, n := f.x, f.scan
	morsels, err := n.Table.Scan(x.ctx, x.request(n, f.columns, nil, f.account))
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
		b := &vec.Batch{Cols: make([]*vec.Vector, len(f.columns))}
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

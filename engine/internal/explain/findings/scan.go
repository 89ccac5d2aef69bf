package findings

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/storage/source"
)

const (
	manyFiles      = 100
	smallFileBytes = 1 << 20
	// Storing a table in another way is advised only for a condition that keeps one row in rareTimes.
	rareTimes = 50
)

func (in *inspector) smallFiles(n plan.Node, scan *physical.Scan, read source.Extent) {
	if read.Files < manyFiles || read.Bytes/int64(read.Files) >= smallFileBytes {
		return
	}
	advice := "Copy the rows to a new table in one statement, on Spark with the hint REBALANCE, " +
		"and add later ones in larger batches. Aim for 100 MB or more a file."
	if read.Files < 2*read.Partitions {
		advice = fmt.Sprintf("%s divides the rows too finely. Partition by something coarser, or not at all.",
			in.keys(plan.Exprs(scan.Partitioning)))
	}
	in.report(Finding{
		Title: "Many small files",
		Evidence: fmt.Sprintf("The scan of %s read %s files of %s on average. "+
			"Each must be listed and opened, which costs more than its rows, most of all on an object store.",
			tableName(scan), number(read.Files), size(read.Bytes/int64(read.Files))),
		Advice:  advice,
		OnSpark: true,
		Node:    n,
	})
}

// filteredScan is a scan of files that has run, with the Filter above it.
type filteredScan struct {
	*physical.Scan
	node   plan.Node // the Filter's
	terms  []plan.Expr
	read   exec.ScanMetrics
	stored source.Extent
}

func (in *inspector) filter(n plan.Node, filter *plan.Filter) {
	scan, isOnScan := physical.Operator(filter.Child).(*physical.Scan)
	if !isOnScan {
		in.lateFilter(n, filter)
		return
	}
	files, ok := scan.Table.(source.FileSnapshot)
	metrics, ran := in.profile.Of(n)
	if !ok || !ran {
		return
	}

	terms := plan.Conjuncts(filter.Cond)
	s := filteredScan{Scan: scan, node: n, terms: terms, read: metrics.Scan, stored: files.Extent()}
	in.smallFiles(filter.Child, scan, s.read.Files)
	in.unprunedPartitions(s)
	settled := plan.SetOf(s.Partitioning) // and then the columns that have been reported
	for _, test := range s.read.Tests {
		columns := plan.References(test.Terms...)
		if len(columns) == 1 && !settled[columns[0].ID] {
			settled[columns[0].ID] = in.unskippedRows(s, test, columns[0])
		}
	}
}

// unprunedPartitions reports a filter that would rule partitions out if it were written on their columns.
func (in *inspector) unprunedPartitions(s filteredScan) {
	isLarge := in.estimator.Rows(s.Scan) >= manyRows || s.stored.Files >= manyFiles
	if !isLarge || s.stored.Partitions < 2 || !slice.All(s.PartitionFilters, wording.IsNotNullTest) {
		return
	}
	partitioning := plan.SetOf(s.Partitioning)
	columns := in.keys(plan.Exprs(s.Partitioning))
	isPartitionColumn := func(a *plan.Attribute) bool { return partitioning[a.ID] }
	isTime := func(a *plan.Attribute) bool { return a.T.IsDatetime() }
	rowsAreInFewPartitions := !s.read.KeyFiltered && 2*s.read.Files.Partitions <= s.stored.Partitions
	mayFollowTime := rowsAreInFewPartitions || slices.ContainsFunc(s.Partitioning, isTime)

	for _, term := range s.terms {
		read := plan.References(term)
		var advice string
		switch {
		case wording.IsNotNullTest(term) || !rowsAreInFewPartitions && !s.dropsHalf(term):
			continue
		case slices.ContainsFunc(read, isPartitionColumn):
			advice = fmt.Sprintf("Give %s a condition of its own, or split the query with UNION.", columns)
		case len(read) == 1 && isTime(read[0]) && mayFollowTime:
			advice = fmt.Sprintf("If %s follows from %s, add the same condition on it.", columns, in.quoted(read[0]))
		default:
			continue
		}
		in.report(Finding{
			Title: "Filter cannot prune partitions",
			Evidence: fmt.Sprintf("%s is partitioned by %s, but %s cannot be decided from that alone. "+
				"So the files of all %s partitions were opened.",
				tableName(s.Scan), columns, in.quoted(term), number(s.stored.Partitions)),
			Advice:  advice,
			OnSpark: true,
			Node:    s.node,
			Exprs:   []plan.Expr{term},
		})
		return
	}
}

// dropsHalf reports whether a term, with those tested together with it, has dropped at least half of its rows.
func (s filteredScan) dropsHalf(term plan.Expr) bool {
	return slices.ContainsFunc(s.read.Tests, func(test exec.TestCount) bool {
		return slices.Contains(test.Terms, term) && test.In > 0 && 2*test.Out <= test.In
	})
}

// unskippedRows reports a selective test of a column whose rows were all read, and says what would let the scan
// skip them. It returns whether it has.
func (in *inspector) unskippedRows(s filteredScan, test exec.TestCount, column *plan.Attribute) bool {
	hadSubquery := !slice.All(test.Terms, func(term plan.Expr) bool { return slices.Contains(s.terms, term) })
	if test.In < manyRows || 2*test.Out > test.In || hadSubquery {
		return false
	}
	isPushed := slices.ContainsFunc(s.Pushed, func(f physical.PushedFilter) bool {
		return f.Op != source.IsNotNull && plan.IndexOf(plan.References(f.Term), column.ID) >= 0
	})
	hidden := slices.IndexFunc(test.Terms, func(term plan.Expr) bool { return hidesColumn(comparedOperand(term)) })
	isSlow := test.In >= slowRows && test.In >= rareTimes*test.Out
	usesStatistics := !column.T.IsFloating() && column.Declared == nil // which leave out NaN, and the padding of a CHAR

	f := Finding{Title: "Filter cannot skip rows", OnSpark: true, Node: s.node}
	f.Exprs = slice.Keep(test.Terms, func(term plan.Expr) bool { return !wording.IsNotNullTest(term) })
	f.Evidence = fmt.Sprintf("%s kept %s of %s rows of %s, and all of them were read: ",
		in.condition(test.Terms), number(test.Out), number(test.In), tableName(s.Scan))
	switch hasRowGroups := s.stored.RowGroups > 0; {
	case hasRowGroups && !isPushed && hidden >= 0:
		f.Evidence += fmt.Sprintf("row groups are skipped only where a bare column is compared with a constant, "+
			"and %s is inside a cast or a function.", in.quoted(column))
		f.Advice = in.bareColumnAdvice(test.Terms[hidden], column)
		f.OnSpark = !sparkUnwraps(comparedOperand(test.Terms[hidden]))
	case !isSlow || len(f.Exprs) == 0:
		return false
	case !hasRowGroups:
		f.Evidence += fmt.Sprintf("%s files have no statistics to skip by.", s.Format)
		f.Advice = fmt.Sprintf("Copy the table to Parquet, sorted or partitioned by %s.", in.quoted(column))
	case !isPushed:
		f.Evidence += "the least and greatest values of a row group cannot decide such a condition."
		f.Advice = "If you ask this often, store its result as a column, and sort or partition the table by that."
	case usesStatistics && s.read.Files.RowGroups == s.stored.RowGroups && s.stored.RowGroups > 1:
		f.Evidence += fmt.Sprintf("the values of %s are scattered over all %s row groups.",
			in.quoted(column), number(s.stored.RowGroups))
		f.Advice = fmt.Sprintf("If you ask this often, write the table ORDER BY %s, or partition it by that.",
			in.quoted(column))
	default:
		return false
	}
	in.report(f)
	return true
}

package maintain

import (
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// optimization is an OPTIMIZE whose files have been chosen. It is the destination of its own plan.
type optimization struct {
	*statement.Optimize
	scope   *query.Scope
	name    []string
	opened  table.Maintained
	rewrite *table.Rewrite
}

func newOptimization(scope *query.Scope, s *statement.Optimize) (*optimization, error) {
	t, opened, err := open(scope, s.Table, "OPTIMIZE")
	if err != nil {
		return nil, err
	}
	o := &optimization{Optimize: s, scope: scope, name: t.NameParts(), opened: opened}
	asked := table.Optimization{
		Full:        s.Full,
		MinFileSize: scope.Settings.MinFileSize,
		MaxFileSize: scope.Settings.MaxFileSize,
	}
	for _, column := range s.ZOrderBy {
		asked.ZOrderBy = append(asked.ZOrderBy, column.Parts)
	}
	if s.Where != nil {
		asked.Where, asked.Choose = s.Where.Text, o.choosePartitions
	}
	o.rewrite, err = opened.Optimize(scope.Context, asked)
	return o, sqlerr.At(err, s.Table.Span)
}

// choosePartitions returns the positions of those that meet the statement's condition.
func (o *optimization) choosePartitions(columns []types.Field, partitions [][]any) ([]int, error) {
	condition := o.Where.Expr
	if tree.Has[*plan.Subquery](condition) {
		return nil, sqlerr.New("DELTA_UNSUPPORTED_SUBQUERY_IN_PARTITION_PREDICATES",
			"The condition of OPTIMIZE cannot have a subquery.").At(condition.Span())
	}
	const position = "position of the partition"
	rows := make([][]any, len(partitions))
	for i, values := range partitions {
		rows[i] = append(slices.Clip(values), int64(i))
	}
	numbered := source.MemoryOf(slices.Concat(columns, counts(position)), rows)
	found, err := o.scope.NewExecution(&plan.Project{
		List:  []plan.Expr{&plan.Name{Parts: []string{position}}},
		Child: &plan.Filter{Cond: condition, Child: &plan.UnresolvedRelation{Name: o.name, Opened: numbered}},
	}).Rows(len(partitions) + 1)
	if err != nil && strings.HasPrefix(sqlerr.From(err).Class, "UNRESOLVED_COLUMN") {
		return nil, sqlerr.New("DELTA_NON_PARTITION_COLUMN_REFERENCE",
			"The condition of OPTIMIZE can name only partition columns.").At(condition.Span())
	}
	return slice.Map(found, func(row []any) int { return int(row[0].(int64)) }), err
}

// OptimizePlan returns the parsed plan of an OPTIMIZE.
func OptimizePlan(scope *query.Scope, s *statement.Optimize) (plan.Node, error) {
	o, err := newOptimization(scope, s)
	if err != nil {
		return nil, err
	}
	return o.plan(), nil
}

func (o *optimization) plan() plan.Node {
	at := plan.Origin{At: o.Table.Span}
	var rows plan.Node = &plan.UnresolvedRelation{Origin: at, Name: o.name, Opened: o.rewrite.Rows, Format: deltaFormat}
	if o.rewrite.OrderBy != nil {
		rows = o.sorted(at, rows)
	}
	return &plan.UnresolvedWrite{Origin: at, Statement: "OptimizeTable", Name: o.Table.String(), Into: o, Child: rows}
}

// sorted orders the rows of each partition: by one column, or along a Z-order curve through the ranks of several.
// Ranks, unlike values, give each column the same weight, whatever its type and its skew.
func (o *optimization) sorted(at plan.Origin, rows plan.Node) plan.Node {
	named := func(path []string) plan.Expr { return &plan.Name{Origin: at, Parts: slices.Concat(o.name, path)} }
	var partitions []plan.Expr
	for _, c := range o.rewrite.Rows.(source.FileSnapshot).PartitionColumns() {
		partitions = append(partitions, named([]string{o.rewrite.Rows.Schema()[c].Name}))
	}
	sortBy := func(key plan.Expr, child plan.Node) plan.Node {
		order := slice.Map(append(slices.Clip(partitions), key), plan.Ascending)
		return &plan.Sort{Origin: at, Order: order, Global: true, Child: child}
	}
	keys := slice.Map(o.rewrite.OrderBy, named)
	if len(keys) == 1 {
		return sortBy(keys[0], rows)
	}

	ranks := slice.Map(keys, func(key plan.Expr) plan.Expr {
		over := &plan.WindowSpec{Partition: partitions, Order: []*plan.SortOrder{plan.Ascending(key)}}
		return &plan.UnresolvedCall{Origin: at, Name: []string{"percent_rank"}, Over: over, Builtin: true}
	})
	place := "z_order"
	for types.FindField(o.rewrite.Rows.Schema(), place) >= 0 {
		place += "_"
	}
	curve := &plan.Alias{Origin: at, Child: plan.Builtin(at, "z order", ranks...), Name: place}
	placed := &plan.Project{Origin: at, List: []plan.Expr{&plan.Star{Origin: at}, curve}, Child: rows}
	return &plan.Project{
		Origin: at,
		List:   []plan.Expr{&plan.Star{Origin: at, Except: [][]string{{place}}}},
		Child:  sortBy(&plan.Name{Origin: at, Parts: []string{place}}, placed),
	}
}

func (*optimization) Layout() (*plan.Layout, error) { return nil, nil }

func (o *optimization) Open(plan.Node) (plan.Target, *plan.Layout, error) {
	sink := o.rewrite.Sink
	name := strings.Join(o.name, ".")
	return plan.Target{Operation: sink.Operation(), Name: name, Format: deltaFormat, Sink: sink}, nil, nil
}

// Optimize carries out OPTIMIZE, and returns Delta's metrics.
func Optimize(scope *query.Scope, s *statement.Optimize) (*outcome.Outcome, error) {
	began := time.Now()
	o, err := newOptimization(scope, s)
	if err != nil {
		return nil, err
	}
	if o.rewrite.Removed.Count > 0 {
		if _, err := commit(scope, o.plan()); err != nil {
			return nil, err
		}
	}
	metrics := metricsOf(o.rewrite, began, scope.Settings.Threads)
	columns := []types.Field{outcome.Field("path", types.String), outcome.Field("metrics", metrics.t)}
	return outcome.Table(columns, [][]any{{store.URI(o.opened.Definition().Location), metrics.value}}), nil
}

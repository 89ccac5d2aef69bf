package write

import (
	"strings"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
)

// newTable is the table of a CREATE TABLE ... AS.
type newTable struct {
	scope      *query.Scope
	definition *catalog.Table
	arrange    func() error
	written    *statement.CreateTable
}

// CreatePlan returns the parsed plan that fills a new table. Its analysis gives t the query's columns,
// and then calls arrange, which may check and reorder them.
func CreatePlan(scope *query.Scope, s *statement.CreateTable, t *catalog.Table, arrange func() error) plan.Node {
	return &plan.UnresolvedWrite{
		Origin:    plan.Origin{At: s.Table.Span},
		Statement: createOperation,
		Name:      s.Table.String(),
		Into:      newTable{scope, t, arrange, s},
		ByName:    true,
		Child:     s.Query,
	}
}

const createOperation = "CreateTableAsSelect"

func (newTable) Layout() (*plan.Layout, error) { return nil, nil }

func (n newTable) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	t := n.definition
	t.Columns = resolve.ColumnsOf(rows)
	if err := n.arrange(); err != nil {
		return plan.Target{}, nil, err
	}
	opened, err := resolve.OpenAs[table.Writable](n.scope, t, nil, "CREATE TABLE ... AS")
	if err != nil {
		return plan.Target{}, nil, err
	}
	if logged, ok := opened.(table.Transactional); ok {
		return n.openLogged(logged, rows)
	}
	target, err := targetOf(n.scope, opened, strings.Join(t.Name.Parts(), "."), table.Change{}, rows)
	target.Operation = createOperation
	return target, layoutOf(t.Name.String(), t.Columns), err
}

// openLogged creates a table with the definition that arrange has left in Logged.
func (n newTable) openLogged(opened table.Transactional, rows plan.Node) (plan.Target, *plan.Layout, error) {
	if err := opened.Define(n.scope.Context, n.definition.Logged); err != nil {
		return plan.Target{}, nil, err
	}
	t := &transactional{scope: n.scope, entry: n.definition, opened: opened}
	layout, err := t.Layout(nil)
	if err != nil {
		return plan.Target{}, nil, err
	}
	if where := n.written.ReplaceWhere; where != nil {
		layout.Checks = append(layout.Checks, replacementCheck(where))
	}
	change := table.Change{Operation: n.written.Operation()}
	if mode := n.written.SavedAs; mode != "" {
		partitions := append([]string{}, n.written.PartitionedBy...)
		change.Parameters = map[string]string{"mode": mode, "partitionBy": spellJSON(partitions)}
	}
	target, err := t.target(change, rows)
	target.Operation = createOperation
	return target, layout, err
}

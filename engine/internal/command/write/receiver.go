package write

import (
	"slices"
	"strings"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// openReceiver is Open for a table whose layout follows from the query's columns.
func (in *insertion) openReceiver(receiver table.Receiver, rows plan.Node) (plan.Target, *plan.Layout, error) {
	if slices.ContainsFunc(in.definition.Columns, func(c catalog.Column) bool { return c.Default != "" }) {
		err := sqlerr.NotImplemented("DEFAULT in a table in the format %s", in.definition.Storage.Format)
		return plan.Target{}, nil, err
	}
	received, err := receiver.Receives(in.offered(rows), in.ByName || in.Columns != nil)
	if err != nil {
		return plan.Target{}, nil, err
	}
	columns := catalog.Columns(received)
	if err := resolve.CheckDistinct(in.scope, columns); err != nil {
		return plan.Target{}, nil, err
	}
	name := in.definition.Name
	change := table.Change{Overwrite: in.Overwrite, Columns: catalog.Fields(columns)}
	target, err := targetOf(in.scope, receiver, strings.Join(name.Parts(), "."), change, rows)
	return target, layoutOf(name.String(), columns), err
}

// offered returns a query's columns, under the names that the statement lists. The analyzer checks their number.
func (in *insertion) offered(rows plan.Node) []types.Field {
	given := plan.Schema(rows.Output())
	if in.Columns == nil {
		return given
	}
	listed := make([]types.Field, len(in.Columns))
	for i, name := range in.Columns {
		listed[i] = types.Field{Name: name, Type: types.String}
		if i < len(given) {
			listed[i].Type = given[i].Type
		}
	}
	return listed
}

// savedRecords is the topics of a DataFrame.write.
type savedRecords struct {
	scope   *query.Scope
	storage *catalog.Storage
}

// SaveRecords adds a query's rows to Kafka.
func SaveRecords(scope *query.Scope, s *statement.Save, storage *catalog.Storage) error {
	switch {
	case s.Mode == statement.Overwrite || s.Mode == statement.Ignore:
		return sqlerr.New("_LEGACY_ERROR_TEMP_3081", "Records can only be added to a Kafka topic.").
			WithHint(`Write mode("append").`)
	case storage.Location != "" || len(s.PartitionedBy) > 0 || len(s.ClusterBy) > 0:
		return sqlerr.NotImplemented("a path, partitionBy or clusterBy in a write to Kafka").
			WithHint("Give the option topic, and the column key or partition.")
	}
	_, err := commit(scope.NewExecution(&plan.UnresolvedWrite{
		Statement: "SaveIntoDataSourceCommand",
		Name:      storage.Format,
		Into:      savedRecords{scope, storage},
		Child:     s.Query,
	}))
	return err
}

func (savedRecords) Layout() (*plan.Layout, error) { return nil, nil }

func (r savedRecords) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	opened, err := resolve.OpenAs[table.Receiver](r.scope, &catalog.Table{Storage: r.storage}, nil, "DataFrame.write")
	if err != nil {
		return plan.Target{}, nil, err
	}
	target, err := targetOf(r.scope, opened, "", table.Change{IsSave: true, Columns: plan.Schema(rows.Output())}, rows)
	return target, nil, err
}

package write

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// insertion is the table of an INSERT.
type insertion struct {
	*statement.Insert
	scope *query.Scope

	// Analysis finds these.
	definition *catalog.Table
	partition  table.PartitionSpec
	layout     *plan.Layout
	opened     table.Writable
}

// InsertPlan returns the parsed plan of an INSERT.
func InsertPlan(scope *query.Scope, s *statement.Insert) plan.Node {
	return (&insertion{Insert: s, scope: scope}).plan()
}

func (in *insertion) plan() plan.Node {
	return &plan.UnresolvedWrite{
		Origin:    plan.Origin{At: in.Table.Span},
		Statement: "InsertIntoStatement",
		Name:      in.Table.String(),
		Into:      in,
		Columns:   in.Columns,
		ByName:    in.ByName,
		Child:     in.Query,
	}
}

func (in *insertion) Layout() (*plan.Layout, error) {
	t, err := resolve.Table(in.scope, in.Table)
	if err != nil {
		return nil, err
	}
	if t.Storage == nil {
		return nil, resolve.NotATable(in.Table, "INSERT")
	}
	if in.ReplaceWhere != nil || in.SchemaEvolution {
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"Tables kept as plain files do not support REPLACE WHERE or WITH SCHEMA EVOLUTION.")
	}
	in.definition = t
	in.partition, err = resolve.Spec(in.scope, t, in.Partition)
	if err != nil {
		return nil, err
	}

	in.layout = layoutOf(t.Name.String(), t.Columns)
	for i, column := range t.Columns {
		stored := &in.layout.Columns[i]
		if value, isFixed := in.partition[column.Name]; isFixed {
			stored.Fixed = plan.Lit(value, coerce.Unbounded(stored.Type))
		}
		if column.Default != "" {
			stored.Default, err = in.scope.Parser().Expression(column.Default)
			if err != nil {
				return nil, err
			}
		}
	}
	return in.layout, nil
}

func (in *insertion) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	var err error
	in.opened, err = resolve.OpenAs[table.Writable](in.scope, in.definition, in.Options, "INSERT")
	if err != nil {
		return plan.Target{}, nil, err
	}
	name := strings.Join(in.definition.Name.Parts(), ".")
	change := table.Change{Overwrite: in.Overwrite, Partition: in.partition}
	target, err := targetOf(in.scope, in.opened, name, change, rows)
	return target, in.layout, err
}

// Insert carries out INSERT INTO or INSERT OVERWRITE.
func Insert(scope *query.Scope, s *statement.Insert) (*outcome.Outcome, error) {
	in := &insertion{Insert: s, scope: scope}
	x := scope.NewExecution(in.plan())
	if _, err := x.Analyzed(); err != nil {
		return nil, err
	}
	if partitioned, ok := in.opened.(table.Partitioned); ok && s.IfNotExists {
		found, err := partitioned.Partitions(scope.Context, in.partition)
		if len(found) > 0 || err != nil {
			return outcome.ConfirmUnless(err, "The partition already exists")
		}
	}
	rows, err := commit(x)
	return outcome.ConfirmUnless(err, "Inserted %s into %s", english.Plural(rows, "row", ""), in.definition.Name)
}

// InsertStream analyzes an INSERT that is to run as a streaming query, and returns it with its table.
func InsertStream(scope *query.Scope, s *statement.Insert) (*query.Execution, table.Checkpointed, error) {
	if s.Overwrite {
		return nil, nil, sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "A stream can only be appended to a table.").
			WithHint("Write INSERT INTO.").At(s.Table.Span)
	}
	in := &insertion{Insert: s, scope: scope}
	x := scope.NewExecution(in.plan())
	if _, err := x.Analyzed(); err != nil {
		return nil, nil, err
	}
	checkpointed, ok := in.opened.(table.Checkpointed)
	if !ok {
		return nil, nil, sqlerr.NotImplemented("streaming into a table in the format %s", in.definition.Storage.Format)
	}
	return x, checkpointed, checkpointed.Check(scope.Context)
}

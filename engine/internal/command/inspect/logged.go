package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/secret"
)

// This file shows the tables that their own logs define, which Spark lays out in another way.

func loggedProperties(m *table.Metadata) map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, m.Properties)
	maps.Copy(properties, m.Derived)
	return properties
}

// unbounded returns columns as queries see them.
func unbounded(columns []catalog.Column) []catalog.Column {
	return slice.Map(columns, func(c catalog.Column) catalog.Column {
		c.Type.Type = coerce.Unbounded(c.Type.Type)
		return c
	})
}

func describeLogged(scope *query.Scope, t *catalog.Table, s *statement.DescribeTable) (*outcome.Outcome, error) {
	if s.Partition != nil {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1111",
			"DESCRIBE takes no PARTITION of a table in the format %s.", t.Storage.Format).At(s.Table.Span)
	}
	if s.Column.Parts != nil {
		column := *s
		column.Extended = s.Extended && t.Statistics != nil
		return describeColumn(t, &column)
	}

	m := t.Logged
	t.Columns = unbounded(t.Columns)
	var d description
	d.addColumns(t.Columns)
	d.addPartitioning(slice.Map(m.PartitionedBy, func(name string) catalog.Column {
		return t.Columns[catalog.FindColumn(t.Columns, name)]
	}))
	if m.Transforms != nil {
		d.addHeading("Partitioning")
	}
	for i, transform := range m.Transforms {
		d.add(fmt.Sprint("Part ", i), transform, "")
	}
	if !s.Extended {
		return d.outcome(), nil
	}
	location, err := scope.Catalog.Location(scope.Context, t)
	if err != nil {
		return nil, err
	}
	d.addDetails("Detailed Table Information", loggedDetails(scope, t, location))
	for _, c := range m.Columns {
		if c.Default != "" {
			d.addHeading("Column Default Values")
			d.add(c.Name, coerce.Unbounded(c.Type).String(), c.Default)
		}
	}
	if len(m.Keys) > 0 {
		d.addDetails("Constraints", slice.Map(m.Keys, func(k table.Key) detail { return detail{k.Name, keyClause(k)} }))
	}
	return d.outcome(), nil
}

func loggedDetails(scope *query.Scope, t *catalog.Table, location string) []detail {
	properties := scope.Settings.Redactor().Map(loggedProperties(t.Logged))
	details := []detail{
		{"Name", loggedName(t)},
		{"Type", kindOf(t)},
		{"Comment", t.Logged.Comment},
		{"Location", store.URI(cmp.Or(t.Logged.Location, location))},
		{"Provider", t.Storage.Format},
	}
	if t.IsManaged() {
		details = append(details, detail{"Is_managed_location", "true"})
	}
	listed := "[" + strings.Join(pairs("%s=%s", properties), ",") + "]"
	return withoutEmpty(append(details, detail{"Table Properties", listed}))
}

func loggedName(t *catalog.Table) string {
	if t.ByPath {
		return t.Storage.Format + "." + types.QuoteName(store.URI(t.Storage.Location))
	}
	return statement.Name{Parts: t.Name.Parts()}.String()
}

// showLoggedPartitions has a column for each partition column.
func showLoggedPartitions(scope *query.Scope, t *catalog.Table, s *statement.ShowPartitions) (*outcome.Outcome, error) {
	if t.Logged.HidesPartitions {
		return nil, sqlerr.New("INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED",
			"The partitions of `%s` are hidden.", s.Table).WithHint("Read %s.partitions.", t.Name).At(s.Table.Span)
	}
	partitioned := t.Logged.PartitionedBy
	if len(partitioned) == 0 {
		return nil, sqlerr.New("DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_TABLE", "`%s` is not partitioned.", s.Table).
			At(s.Table.Span)
	}
	column := func(name string) plan.Expr { return &plan.Name{Parts: []string{name}} }
	rows := resolve.TableQuery(s.Table)
	for _, fixed := range s.Partition {
		if !slices.ContainsFunc(partitioned, func(name string) bool { return strings.EqualFold(name, fixed.Column) }) {
			return nil, sqlerr.New("DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_COLUMN", "`%s` is not partitioned by `%s`.",
				s.Table, fixed.Column).Suggesting(fixed.Column, partitioned)
		}
		value := plan.Lit(nil, types.String)
		if fixed.Value != nil {
			value.Value = *fixed.Value
		}
		if !fixed.Dynamic {
			rows = &plan.Filter{Cond: plan.Builtin(plan.Origin{}, "<=>", column(fixed.Column), value), Child: rows}
		}
	}

	columns := slice.Map(partitioned, column)
	distinct := &plan.Distinct{Child: &plan.Project{List: columns, Child: rows}}
	x := scope.NewExecution(&plan.Sort{Order: slice.Map(columns, plan.Ascending), Global: true, Child: distinct})
	found, err := x.Rows(math.MaxInt)
	if err != nil {
		return nil, err
	}
	analyzed, _ := x.Analyzed() // which has just run
	return outcome.Table(plan.Schema(analyzed.Output()), found), nil
}

func loggedClauses(t *catalog.Table, redactor secret.Redactor) []string {
	m := t.Logged
	elements := slice.Map(m.Columns, loggedDeclaration)
	for _, k := range m.Keys {
		elements = append(elements, "CONSTRAINT "+types.QuoteName(k.Name)+" "+keyClause(k))
	}
	// Spark takes a CHECK of a new table only as a property.
	properties := maps.Clone(m.Properties)
	for _, check := range m.Checks {
		properties["delta.constraints."+check.Name] = check.Condition
	}
	clustering := slice.Map(m.ClusteredBy, func(path []string) string {
		return strings.Join(slice.Map(path, types.QuoteName), ".")
	})

	lines := []string{
		strings.TrimSpace(fmt.Sprintf("CREATE TABLE %s %s", loggedName(t), block(elements))),
		"USING " + t.Storage.Format,
		nameList("PARTITIONED BY ", m.PartitionedBy),
		enclosed("PARTITIONED BY (", m.Transforms, ")"),
		enclosed("CLUSTER BY (", clustering, ")"),
		quoted("COMMENT ", m.Comment),
	}
	if !t.IsManaged() && !t.ByPath {
		lines = append(lines, quoted("LOCATION ", store.URI(cmp.Or(m.Location, t.Storage.Location))))
	}
	return append(lines, propertyBlock("TBLPROPERTIES ", redactor.Map(properties)))
}

func loggedDeclaration(c table.Column) string {
	text := types.QuoteName(c.Name) + " " + c.Type.SQL()
	if !c.Nullable {
		text += " NOT NULL"
	}
	if c.Generated != "" {
		text += " GENERATED ALWAYS AS (" + c.Generated + ")"
	}
	if identity := c.Identity; identity != nil {
		when := "ALWAYS"
		if identity.ByDefault {
			when = "BY DEFAULT"
		}
		text += fmt.Sprintf(" GENERATED %s AS IDENTITY (START WITH %d INCREMENT BY %d)",
			when, identity.Start, identity.Step)
	}
	return text + prefixed(" DEFAULT ", c.Default) + quoted(" COMMENT ", c.Comment)
}

func keyClause(k table.Key) string {
	return nameList(k.Kind+" ", k.Columns) + prefixed(" REFERENCES ", k.References)
}

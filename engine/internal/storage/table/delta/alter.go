package delta

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table"
)

var _ table.Alterable = (*Table)(nil)

// Alter implements table.Alterable.
func (t *Table) Alter(ctx context.Context, a table.Alteration) error {
	if err := t.checkWritable(ctx); err != nil {
		return err
	}
	current := t.definition()
	altered, err := current.Alter(a)
	if err != nil {
		return err
	}
	if a.Verify != nil {
		if err := a.Verify(); err != nil {
			return err
		}
	}
	t.reads = &readSet{whole: a.DependsOnRows}
	c := describeChange(a.Change)
	c.definition = altered
	return t.commit(ctx, &c)
}

// describeChange returns a commit that has only its entry in the table's history.
func describeChange(change statement.Change) commit {
	entry := func(operation string, pairs ...string) commit {
		parameters := map[string]string{}
		for i := 0; i < len(pairs); i += 2 {
			parameters[pairs[i]] = pairs[i+1]
		}
		return commit{operation: operation, parameters: parameters}
	}
	columnNames := func(columns []statement.Column) string {
		return spellJSON(slice.Map(columns, func(c statement.Column) string {
			return statement.Name{Parts: slices.Concat(c.Parent, []string{c.Name})}.String()
		}))
	}
	names := func(names []statement.Name) string { return spellJSON(slice.Map(names, statement.Name.String)) }

	switch c := change.(type) {
	case statement.SetProperties:
		return entry("SET TBLPROPERTIES", "properties", spellJSON(c.Properties))
	case statement.UnsetProperties:
		return entry("UNSET TBLPROPERTIES", "properties", spellJSON(c.Keys), "ifExists", fmt.Sprint(c.IfExists))
	case statement.AddColumns:
		return entry("ADD COLUMNS", "columns", columnNames(c.Columns))
	case statement.ReplaceColumns:
		return entry("REPLACE COLUMNS", "columns", columnNames(c.Columns))
	case statement.AlterColumns:
		changed := slice.Map(c.Columns, func(c statement.ColumnChange) statement.Name { return c.Column })
		if len(changed) > 1 {
			return entry("CHANGE COLUMNS", "columns", names(changed))
		}
		return entry("CHANGE COLUMN", "column", changed[0].String())
	case statement.RenameColumn:
		renamed := statement.Name{Parts: slices.Concat(c.Column.Parts[:len(c.Column.Parts)-1], []string{c.To})}
		return entry("RENAME COLUMN", "oldColumnPath", c.Column.String(), "newColumnPath", renamed.String())
	case statement.DropColumns:
		return entry("DROP COLUMNS", "columns", names(c.Columns))
	case statement.AddConstraint:
		if check := c.Constraint.Check; check != nil {
			return entry("ADD CONSTRAINT", "name", c.Constraint.Name, "expr", check.Text)
		}
		return entry("ADD CONSTRAINT", "name", c.Constraint.Name)
	case statement.DropConstraint:
		return entry("DROP CONSTRAINT", "name", c.Name)
	case statement.SetClustering:
		columns := slice.Map(c.Columns, statement.Name.String)
		return entry("CLUSTER BY", "newClusteringColumns", strings.Join(columns, ","))
	}
	return entry("ALTER TABLE")
}

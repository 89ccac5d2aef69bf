package write

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// transactional is a table with a log of its own, as the target of one statement.
type transactional struct {
	scope  *query.Scope
	entry  *catalog.Table
	opened table.Transactional

	sequences []*source.Sequence // those of the latest layout
	rows      source.Snapshot    // that its edits are to
}

// Layout implements plan.EditedTable.
func (t *transactional) Layout(gained []types.Field) (*plan.Layout, error) {
	if gained != nil {
		if err := t.opened.Evolve(t.scope.Context, gained); err != nil {
			return nil, err
		}
	}
	m, err := t.opened.Metadata(t.scope.Context)
	if err != nil {
		return nil, err
	}
	if m == nil {
		_, err := t.opened.Snapshot(t.scope.Context) // which says what is there instead
		return nil, err
	}

	layout := &plan.Layout{Name: t.entry.Name.String(), Qualifier: t.entry.NameParts(), Transactional: true}
	layout.Evolved = gained != nil
	t.sequences = nil
	for _, column := range m.Columns {
		stored, err := t.storedColumn(column)
		if err != nil {
			return nil, err
		}
		layout.Columns = append(layout.Columns, stored)
	}
	for _, check := range m.Checks {
		condition, err := t.scope.Parser().Expression(check.Condition)
		if err != nil {
			return nil, err
		}
		title := "the constraint " + strings.TrimSpace(check.Name+" ("+check.Condition+")")
		parsed := plan.Check{Title: title, Class: plan.BrokenConstraint, Condition: condition}
		layout.Checks = append(layout.Checks, parsed)
	}
	return layout, nil
}

func (t *transactional) storedColumn(column table.Column) (stored plan.StoredColumn, err error) {
	stored = plan.StoredColumn{Name: column.Name, Type: coerce.Nullable(column.Type), NotNull: !column.Nullable}
	if identity := column.Identity; identity != nil {
		stored.Identity = source.NewSequence(column.Name, identity.Start, identity.Step, identity.HighWaterMark)
		stored.TakesOwnNumbers = identity.ByDefault
		t.sequences = append(t.sequences, stored.Identity)
	}
	stored.Default, err = parseStored(t.scope, column.Default)
	if err != nil {
		return stored, err
	}
	stored.Generated, err = parseStored(t.scope, column.Generated)
	return stored, err
}

// parseStored returns an expression of a table's definition, or nil for no text.
func parseStored(scope *query.Scope, sql string) (plan.Expr, error) {
	if sql == "" {
		return nil, nil
	}
	return scope.Parser().Expression(sql)
}

// Rows implements plan.EditedTable.
func (t *transactional) Rows() (*plan.Relation, error) {
	rows, err := t.opened.Snapshot(t.scope.Context)
	t.rows = rows
	name := strings.Join(t.entry.NameParts(), ".")
	return &plan.Relation{Name: name, Format: t.opened.Definition().Format, Table: rows}, err
}

// target checks the change that an analyzed query makes.
func (t *transactional) target(change table.Change, rows plan.Node) (plan.Target, error) {
	change.Sequences = t.sequences
	return targetOf(t.scope, t.opened, strings.Join(t.entry.NameParts(), "."), change, rows)
}

// mergesSchema reports whether the options of a write, or else the settings, let it add columns.
func mergesSchema(scope *query.Scope, options map[string]string) bool {
	return codec.NewOptions(options).Flag(scope.Settings.AutoMergeSchema, "mergeSchema")
}

// offeredColumns returns those of a query under the names by which a table would have them. Without listed names,
// the first of them go to the table's own, by position.
func offeredColumns(given []types.Field, layout *plan.Layout, listed []string) []types.Field {
	var targets []types.Field
	for _, column := range layout.Columns {
		if column.Fixed == nil {
			targets = append(targets, types.Field{Name: column.Name, Type: column.Type})
		}
	}
	if listed != nil {
		find := types.FieldFinder(targets)
		all := targets
		targets = nil
		for _, name := range listed {
			if at := find(name); at >= 0 { // the analyzer reports any other
				targets = append(targets, all[at])
			}
		}
	}
	return namedLike(types.Struct(given...), types.Struct(targets...)).Fields
}

// namedLike returns t with the names that a model has in the same positions.
func namedLike(t, model *types.Type) *types.Type {
	if t.Kind != model.Kind || !t.IsNested() {
		return t
	}
	named := *t
	if t.Kind != types.StructKind {
		named.Elem = namedLike(t.Elem, model.Elem)
		return &named
	}
	named.Fields = slices.Clone(t.Fields)
	for i := range min(len(t.Fields), len(model.Fields)) {
		named.Fields[i].Name = model.Fields[i].Name
		named.Fields[i].Type = namedLike(t.Fields[i].Type, model.Fields[i].Type)
	}
	return &named
}

// withDeltasClass returns the error of a write as Delta classes it.
func withDeltasClass(err error) error {
	return sqlerr.Reclassify(err, "EXCEED_LIMIT_LENGTH", "DELTA_EXCEED_CHAR_VARCHAR_LIMIT")
}

package write

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Load is the write of a COPY INTO.
type Load struct {
	Name  statement.Name
	Entry *catalog.Table
	Table table.Transactional
	Files []string // whose rows it takes

	Columns      []string // that the rows fill in order; nil to match them by name
	MergesSchema bool
}

// LoadPlan returns the parsed plan that appends some rows.
func LoadPlan(scope *query.Scope, l Load, rows plan.Node) plan.Node {
	return &plan.UnresolvedWrite{
		Origin:    plan.Origin{At: l.Name.Span},
		Statement: loadOperation,
		Name:      l.Name.String(),
		Into:      loadTarget{l, &transactional{scope: scope, entry: l.Entry, opened: l.Table}},
		Columns:   l.Columns,
		ByName:    l.Columns == nil,
		Child:     rows,
	}
}

const loadOperation = "CopyInto"

type loadTarget struct {
	Load
	logged *transactional
}

func (loadTarget) Layout() (*plan.Layout, error) { return nil, nil }

func (l loadTarget) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	given := plan.Schema(rows.Output())
	var gained []types.Field
	if l.MergesSchema && l.Columns == nil {
		var err error
		gained, err = l.offered(given)
		if err != nil {
			return plan.Target{}, nil, err
		}
	}
	layout, err := l.logged.Layout(gained)
	if err != nil {
		return plan.Target{}, nil, err
	}
	if err := l.checkFits(given, layout); err != nil {
		return plan.Target{}, nil, err
	}
	change := table.Change{Operation: "COPY INTO", Parameters: map[string]string{}, Loads: l.Files}
	target, err := l.logged.target(change, rows)
	target.Operation = loadOperation
	return target, layout, err
}

// offered returns the columns by which the table may evolve. Text is cast to the type that its column already has.
func (l loadTarget) offered(given []types.Field) ([]types.Field, error) {
	m, err := l.Table.Metadata(l.logged.scope.Context)
	if err != nil {
		return nil, err
	}
	own := m.Fields()
	find := types.FieldFinder(own)
	offered := slices.Clone(given)
	for i, column := range given {
		if at := find(column.Name); at >= 0 && column.Type.Kind == types.StringKind {
			offered[i].Type = own[at].Type
		}
	}
	return offered, nil
}

func (l loadTarget) checkFits(given []types.Field, layout *plan.Layout) error {
	if l.Columns != nil && len(given) != len(l.Columns) {
		return sqlerr.New("COPY_INTO_COLUMN_ARITY_MISMATCH", "The files give %d columns, and %s takes %d here.",
			len(given), l.Name, len(l.Columns))
	}
	find := types.Finder(layout.Columns, func(c plan.StoredColumn) string { return c.Name })
	for i, column := range given {
		if l.Columns != nil {
			column.Name = l.Columns[i]
		}
		at := find(column.Name)
		if at < 0 {
			return l.noColumn(column.Name, given, find)
		}
		if stored := layout.Columns[at].Type; dropsFractions(column.Type, stored) {
			return sqlerr.New("DELTA_FAILED_TO_MERGE_FIELDS", "`%s` is %s in the files, and would be cut short as %s.",
				column.Name, column.Type.SQL(), stored.SQL()).
				WithHint("If that is meant, CAST it in FROM (SELECT ... FROM 'path').")
		}
	}
	return nil
}

// noColumn is the error for a given column that find, which looks among the table's, does not know.
func (l loadTarget) noColumn(name string, given []types.Field, find func(string) int) error {
	err := sqlerr.New("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE", "%s has no column `%s`.", l.Name, name)
	sharesColumns := slices.ContainsFunc(given, func(f types.Field) bool { return find(f.Name) >= 0 })
	switch {
	case l.Columns != nil:
		return err
	case name == "_c0":
		return err.WithHint("Add FORMAT_OPTIONS ('header' = 'true'), or write BY POSITION after the table.")
	case find(strings.TrimSpace(name)) >= 0:
		return err.WithHint("The name has blanks around it. " +
			"Set 'ignoreLeadingWhiteSpace' and 'ignoreTrailingWhiteSpace' in FORMAT_OPTIONS.")
	case !sharesColumns:
		return err.WithHint("No column matches. If the separator is not a comma, set 'delimiter' in FORMAT_OPTIONS. " +
			"A title above the header has to be removed.")
	default:
		return err.WithHint("To add it, write COPY_OPTIONS ('mergeSchema' = 'true').")
	}
}

// dropsFractions reports whether a cast, at any depth, takes numbers that may have fractions to whole ones.
func dropsFractions(from, to *types.Type) bool {
	switch {
	case from.Kind == types.StructKind && to.Kind == types.StructKind:
		return slices.ContainsFunc(from.Fields, func(field types.Field) bool {
			at := types.FindField(to.Fields, field.Name)
			return at >= 0 && dropsFractions(field.Type, to.Fields[at].Type)
		})
	case from.Kind == to.Kind && from.IsNested():
		return dropsFractions(from.Elem, to.Elem)
	default:
		return to.IsIntegral() && (from.Kind == types.DoubleKind || from.Kind == types.FloatKind || from.Scale > 0)
	}
}

package resolve

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// QueryColumns analyzes a query, and returns its ColumnsOf.
func QueryColumns(x *query.Execution) ([]catalog.Column, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	return ColumnsOf(analyzed), nil
}

// ColumnsOf returns those of an analyzed query. One that it passes on keeps its comment, and stays CHAR or VARCHAR.
func ColumnsOf(analyzed plan.Node) []catalog.Column {
	comments := map[plan.ID]string{}
	tree.Walk(analyzed, func(n plan.Node) bool {
		if relation, ok := n.(*plan.Relation); ok {
			for i, field := range relation.Table.Schema() {
				comments[relation.Attrs[i].ID] = field.Comment
			}
		}
		_, merges := n.(*plan.Union)
		return !merges
	})
	return slice.Map(analyzed.Output(), func(a *plan.Attribute) catalog.Column {
		return catalog.Column{Name: a.Name, Type: catalog.Type{Type: cmp.Or(a.Declared, a.T)}, Comment: comments[a.ID]}
	})
}

// NoColumn returns the error for a name that is none of a table's columns.
func NoColumn(t *catalog.Table, name string) *sqlerr.Error {
	return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s has no column `%s`.", t.Name, name).
		Suggesting(name, catalog.ColumnNames(t.Columns))
}

// Repeated returns a name that is in names twice, letter case aside unless the session minds it.
func Repeated(scope *query.Scope, names []string) (string, bool) {
	seen := map[string]bool{}
	for _, name := range names {
		key := name
		if !scope.Settings.CaseSensitive {
			key = strings.ToLower(name)
		}
		if seen[key] {
			return name, true
		}
		seen[key] = true
	}
	return "", false
}

// CheckDistinct reports an error if two columns have one name.
func CheckDistinct(scope *query.Scope, columns []catalog.Column) error {
	if name, ok := Repeated(scope, catalog.ColumnNames(columns)); ok {
		return RepeatedColumn(name)
	}
	return nil
}

// RepeatedColumn returns the error for a name that two columns have.
func RepeatedColumn(name string) error {
	return sqlerr.New("COLUMN_ALREADY_EXISTS", "There are two columns named `%s`.", name).
		WithHint("Rename one of them.")
}

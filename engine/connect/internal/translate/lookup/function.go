package lookup

import (
	"slices"

	"matchbook/engine/internal/command/inspect"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

// Functions lists the built-in ones, the temporary ones, and those of a database.
func Functions(scope *query.Scope, database statement.Name, pattern *string) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, database)
	if err != nil {
		return nil, err
	}
	builtins, err := shown(scope, &statement.ShowFunctions{System: true, In: database, Pattern: pattern})
	if err != nil {
		return nil, err
	}
	for _, f := range inspect.TableFunctions {
		if inspect.Matches(pattern, f.Name) {
			builtins = append(builtins, f.Name)
		}
	}
	slices.Sort(builtins)

	var rows [][]any
	for _, name := range slices.Compact(builtins) {
		rows = append(rows, builtinRow(name))
	}
	for _, namespace := range []catalog.Namespace{{}, d.Namespace()} {
		defined, err := scope.Catalog.Functions.All(scope.Context, namespace)
		if err != nil {
			return nil, err
		}
		for _, f := range defined {
			if inspect.Matches(pattern, f.Name.Object) {
				rows = append(rows, functionRow(f))
			}
		}
	}
	return outcome.Table(objectColumns("className"), rows), nil
}

// Function describes one.
func Function(scope *query.Scope, name statement.Name) (*outcome.Outcome, error) {
	f, err := resolve.Function(scope, name)
	_, isBuiltin := inspect.FindBuiltin(name.Last())
	isHidden := f != nil && f.Name.IsTemporary()
	switch {
	case isBuiltin && len(name.Parts) == 1 && !isHidden:
		return outcome.Table(objectColumns("className"), [][]any{builtinRow(name.Last())}), nil
	case err != nil:
		return nil, err
	default:
		return outcome.Table(objectColumns("className"), [][]any{functionRow(f)}), nil
	}
}

// builtinRow calls the function temporary, as Spark does. Like every other, it has no class of Java's.
func builtinRow(name string) []any {
	help, _ := inspect.FindBuiltin(name)
	return []any{name, nil, nil, help.Doc, nil, true}
}

func functionRow(f *catalog.Function) []any {
	if f.Name.IsTemporary() {
		return []any{f.Name.Object, nil, nil, orNull(f.Comment), nil, true}
	}
	return []any{f.Name.Object, f.Name.Catalog, levelsOf(f.Name), orNull(f.Comment), nil, false}
}

package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

func showFunctions(scope *query.Scope, s *statement.ShowFunctions) (*outcome.Outcome, error) {
	d, err := resolve.Database(scope, s.In)
	if err != nil {
		return nil, err
	}
	stored, err := scope.Catalog.Functions.List(scope.Context, d.Namespace())
	if err != nil {
		return nil, err
	}
	temporary, _ := scope.Catalog.Functions.List(scope.Context, catalog.Namespace{}) // reads no file

	var names []string
	if s.System {
		for _, def := range function.All() {
			names = append(names, matching(s.Pattern, def.Names())...)
		}
	}
	for _, name := range slices.Concat(stored, temporary) {
		if s.User && Matches(s.Pattern, name.Object) {
			names = append(names, qualified(name))
		}
	}
	slices.Sort(names)
	return outcome.Column("function", names), nil
}

func describeFunction(scope *query.Scope, s *statement.DescribeFunction) (*outcome.Outcome, error) {
	if builtin, ok := FindBuiltin(s.Function.Last()); ok && len(s.Function.Parts) == 1 {
		return outcome.Column("function_desc", describeBuiltin(builtin, s)), nil
	}
	f, err := resolve.Function(scope, s.Function)
	if err != nil {
		return nil, err
	}
	returns := f.Returns.SQL()
	if f.IsTable {
		returns = "TABLE" + strings.TrimPrefix(returns, "STRUCT")
	}
	lines := []string{
		"Function: " + qualified(f.Name),
		"Input: (" + strings.Join(slice.Map(f.Parameters, declaration), ", ") + ")",
		"Returns: " + returns,
	}
	if f.Given != nil {
		lines[1] = "Input: any"
	}
	if f.Comment != "" {
		lines = append(lines, "Comment: "+f.Comment)
	}
	if s.Extended && f.Given == nil {
		lines = append(lines, "Body: "+f.Text)
	}
	return outcome.Column("function_desc", lines), nil
}

// FindBuiltin returns the help of a built-in function or table function.
func FindBuiltin(name string) (backend.Function, bool) {
	if def, ok := function.Lookup(name); ok {
		return backend.Function{Doc: def.Doc, Examples: def.Examples}, true
	}
	for _, f := range TableFunctions {
		if strings.EqualFold(f.Name, name) {
			return f, true
		}
	}
	return backend.Function{}, false
}

func describeBuiltin(f backend.Function, s *statement.DescribeFunction) []string {
	lines := []string{"Function: " + strings.ToLower(s.Function.Last()), "Usage: " + f.Doc}
	if s.Extended {
		for _, example := range slices.Sorted(maps.Keys(f.Examples)) {
			lines = append(lines, fmt.Sprintf("Example: %s gives %s", example, f.Examples[example]))
		}
		for _, o := range f.Options {
			lines = append(lines, fmt.Sprintf("Option: %s => %s. %s", o.Name, o.Example, o.Meaning))
		}
	}
	return lines
}

package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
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
		if s.User && matches(s.Pattern, name.Object) {
			names = append(names, qualified(name))
		}
	}
	slices.Sort(names)
	return outcome.Column("function", names), nil
}

func describeFunction(scope *query.Scope, s *statement.DescribeFunction) (*outcome.Outcome, error) {
	if def, ok := function.Lookup(s.Function.Last()); ok && len(s.Function.Parts) == 1 {
		return outcome.Column("function_desc", describeBuiltin(def, s)), nil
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
	if f.Comment != "" {
		lines = append(lines, "Comment: "+f.Comment)
	}
	if s.Extended {
		lines = append(lines, "Body: "+f.Text)
	}
	return outcome.Column("function_desc", lines), nil
}

func describeBuiltin(def *fn.Def, s *statement.DescribeFunction) []string {
	lines := []string{"Function: " + strings.ToLower(s.Function.Last()), "Usage: " + def.Doc}
	if s.Extended {
		for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
			lines = append(lines, fmt.Sprintf("Example: %s gives %s", example, def.Examples[example]))
		}
	}
	return lines
}

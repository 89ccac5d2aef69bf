package ddl

import (
	"cmp"
	"slices"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func functionName(scope *query.Scope, written statement.Name, temporary bool) (catalog.Name, error) {
	if temporary {
		return catalog.Temporary(written.Last()), nil
	}
	return resolve.Name(scope, written)
}

func createFunction(scope *query.Scope, s *statement.CreateFunction) (*outcome.Outcome, error) {
	name, err := functionName(scope, s.Function, s.Temporary)
	if err != nil {
		return nil, err
	}
	f := &catalog.Function{
		Name:    name,
		IsTable: s.IsTable,
		IsQuery: s.Query != nil,
		Comment: s.Comment,
		Created: time.Now(),
	}
	f.Parameters, err = parameters(scope, s.Parameters)
	if err != nil {
		return nil, err
	}
	if err := checkSignature(scope, s); err != nil {
		return nil, err
	}
	if err := defineBody(scope.Within(scope.SessionVariables), f, s); err != nil {
		return nil, err
	}

	existing, err := scope.Catalog.Functions.Get(scope.Context, name)
	isTaken := existing != nil || s.Temporary && isBuiltin(name.Object)
	switch {
	case err != nil:
		return nil, err
	case isTaken && s.IfNotExists:
		return outcome.Confirm("The function %s already exists", name)
	case isTaken && !s.Replace:
		return nil, sqlerr.New("ROUTINE_ALREADY_EXISTS", "The function %s already exists.", name).
			WithHint("Write CREATE OR REPLACE.").At(s.Function.Span)
	}
	return outcome.ConfirmUnless(scope.Catalog.Functions.Put(scope.Context, name, f), "Created the function %s", name)
}

func isBuiltin(name string) bool {
	def, ok := function.Lookup(name)
	return ok && !def.Hidden && !def.BeyondSpark
}

func parameters(scope *query.Scope, written []statement.Column) (defined []catalog.Column, err error) {
	for i, p := range written {
		parameter := catalog.Column{Name: p.Name, Type: catalog.Type{Type: p.Type}, Comment: p.Comment}
		switch {
		case !p.Nullable:
			return nil, invalidFunction("NOT_NULL_ON_FUNCTION_PARAMETERS",
				"The parameter `%s` cannot be NOT NULL.", p.Name)
		case p.Default == nil && i > 0 && written[i-1].Default != nil:
			return nil, invalidFunction("NOT_A_VALID_DEFAULT_PARAMETER_POSITION",
				"`%s` needs a default, as it follows a parameter that has one.", p.Name)
		case p.Default == nil:
		case tree.Has[*plan.Subquery](p.Default.Expr):
			return nil, invalidFunction("NOT_A_VALID_DEFAULT_EXPRESSION",
				"The default of `%s` cannot have a subquery.", p.Name)
		default:
			if _, err := scope.Resolve(&plan.Cast{Child: p.Default.Expr, To: p.Type}); err != nil {
				return nil, err
			}
			parameter.Default = p.Default.Text
		}
		defined = append(defined, parameter)
	}
	if name, ok := resolve.Repeated(scope, catalog.ColumnNames(defined)); ok {
		return nil, sqlerr.New("DUPLICATE_ROUTINE_PARAMETER_NAMES", "Two parameters are named `%s`.", name)
	}
	return defined, nil
}

func invalidFunction(subclass, format string, args ...any) error {
	return sqlerr.New("USER_DEFINED_FUNCTIONS."+subclass, format, args...)
}

func checkSignature(scope *query.Scope, s *statement.CreateFunction) error {
	signature := slices.Concat(s.Columns, []types.Field{{Type: cmp.Or(s.Returns, types.Null)}})
	for _, p := range s.Parameters {
		signature = append(signature, p.Field)
	}
	if all := types.Struct(signature...); !all.Equal(coerce.Unbounded(all)) {
		return sqlerr.New("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "Only a table's columns can be CHAR or VARCHAR.").
			WithHint("Write STRING.")
	}
	if name, ok := resolve.Repeated(scope, catalog.ColumnNames(catalog.Columns(s.Columns))); ok {
		return sqlerr.New("DUPLICATE_ROUTINE_RETURNS_COLUMNS", "Two of the returned columns are named `%s`.", name)
	}
	if slices.ContainsFunc(s.Columns, func(c types.Field) bool { return !c.Nullable }) {
		return invalidFunction("NOT_NULL_ON_FUNCTION_PARAMETERS", "A returned column cannot be NOT NULL.")
	}
	if s.IsTable && s.Query == nil {
		return invalidFunction("SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "A table function returns a query.")
	}
	return nil
}

// defineBody analyzes a function's body, so that a mistake shows now, and records what it learns in f.
func defineBody(scope *query.Scope, f *catalog.Function, s *statement.CreateFunction) error {
	x := scope.NewTrialCall(f, s.Expr, s.Query)
	call, err := x.Analyzed()
	if err != nil {
		return err
	}
	if err := checkShape(call, s); err != nil {
		return err
	}
	if err := checkUses(f.Name, x.Uses, s); err != nil {
		return err
	}

	f.Body = scope.Define(f.Name, s.Text, s.Query, x.Uses)
	f.ReadsData = x.Uses.ReadsData || s.DataAccess == "READS SQL DATA"
	f.FollowsBody = s.Returns == nil && s.Columns == nil && x.Uses.ReadsUndeclared()
	given := plan.Schema(call.Output())
	switch {
	case s.Columns != nil:
		f.Returns.Type = types.Struct(s.Columns...)
	case f.IsTable:
		f.Returns.Type = types.Struct(given...)
	default:
		f.Returns.Type = cmp.Or(s.Returns, given[0].Type)
	}
	_, err = scope.NewTrialCall(f, s.Expr, s.Query).Analyzed() // now with the casts to what it returns
	return err
}

// checkShape reports an error unless an analyzed call gives what its function declares.
func checkShape(call plan.Node, s *statement.CreateFunction) error {
	project, isProject := call.(*plan.Project)
	if !s.IsTable && (!isProject || len(project.Child.Children()) > 0) {
		return invalidFunction("CANNOT_CONTAIN_COMPLEX_FUNCTIONS",
			"A function's body can aggregate, rank or generate rows only inside a query.")
	}
	if given := len(call.Output()); s.Columns != nil && len(s.Columns) != given {
		return invalidFunction("RETURN_COLUMN_COUNT_MISMATCH",
			"The function declares %d columns, and its query gives %d.", len(s.Columns), given)
	}
	return nil
}

func checkUses(name catalog.Name, uses *query.Uses, s *statement.CreateFunction) error {
	if uses.All[catalog.Reference{Kind: catalog.FunctionKind, Name: name}] {
		return sqlerr.New("CYCLIC_FUNCTION_REFERENCE", "The function %s would be defined in terms of itself.", name)
	}
	if !name.IsTemporary() {
		if err := checkLasting(name, uses); err != nil {
			return err
		}
	}
	if uses.ReadsData && s.DataAccess == "CONTAINS SQL" {
		return sqlerr.New("INVALID_SQL_FUNCTION_DATA_ACCESS", "The function reads data, so it is not CONTAINS SQL.").
			WithHint("Write READS SQL DATA.")
	}
	return nil
}

func dropFunction(scope *query.Scope, s *statement.DropFunction) (*outcome.Outcome, error) {
	name, err := functionName(scope, s.Function, s.Temporary)
	if err != nil {
		return nil, err
	}
	functions := scope.Catalog.Functions
	existing, err := functions.Get(scope.Context, name)
	switch {
	case err != nil:
		return nil, err
	case existing != nil:
		return outcome.ConfirmUnless(functions.Delete(scope.Context, name), "Dropped the function %s", name)
	case len(s.Function.Parts) == 1 && isBuiltin(name.Object):
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1017", "`%s` is built in, and cannot be dropped.", name.Object).
			At(s.Function.Span)
	case s.IfExists:
		return outcome.Confirm("There is no function %s", name)
	case s.Temporary:
		return nil, sqlerr.New("ROUTINE_NOT_FOUND", "There is no temporary function %s.", name).At(s.Function.Span)
	default:
		return nil, resolve.NoFunction(s.Function)
	}
}

func refreshFunction(scope *query.Scope, s *statement.RefreshFunction) (*outcome.Outcome, error) {
	_, err := resolve.Function(scope, s.Function)
	return outcome.ConfirmUnless(err, "Refreshed %s", s.Function)
}

package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (r Runner) functionName(written statement.Name, temporary bool) (catalog.Name, error) {
	if temporary {
		return catalog.Temporary(written.Last()), nil
	}
	name, err := catalog.Qualify(written.Parts, r.Catalog.Current)
	return name, sqlerr.At(err, written.Span)
}

func (r Runner) createFunction(s *statement.CreateFunction) (*Outcome, error) {
	name, err := r.functionName(s.Function, s.Temporary)
	if err != nil {
		return nil, err
	}
	f := &catalog.Function{Name: name, IsTable: s.IsTable, IsQuery: s.Query != nil, Comment: s.Comment, Created: time.Now()}
	if f.Parameters, err = r.parameters(s.Parameters); err != nil {
		return nil, err
	}
	if err := r.checkSignature(s); err != nil {
		return nil, err
	}
	if err := r.defineBody(f, s); err != nil {
		return nil, err
	}
	existing, err := r.Catalog.Functions.Get(name)
	switch taken := existing != nil || s.Temporary && isBuiltin(name.Object); {
	case err != nil:
		return nil, err
	case taken && s.IfNotExists:
		return confirm("The function %s already exists", name)
	case taken && !s.Replace:
		return nil, sqlerr.New("ROUTINE_ALREADY_EXISTS", "The function %s already exists.", name).WithHint("Write CREATE OR REPLACE.").At(s.Function.Span)
	}
	return confirmUnless(r.Catalog.Functions.Put(name, f), "Created the function %s", name)
}

func isBuiltin(name string) bool {
	def, ok := function.Lookup(name)
	return ok && !def.Hidden
}

func (r Runner) parameters(written []statement.Column) (parameters []catalog.Column, err error) {
	for i, p := range written {
		parameter := catalog.Column{Name: p.Name, Type: catalog.Type{Type: p.Type}, Comment: p.Comment}
		switch {
		case !p.Nullable:
			return nil, invalidFunction("NOT_NULL_ON_FUNCTION_PARAMETERS", "The parameter `%s` cannot be NOT NULL.", p.Name)
		case p.Default == nil && i > 0 && written[i-1].Default != nil:
			return nil, invalidFunction("NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "`%s` needs a default, as it follows a parameter that has one.", p.Name)
		case p.Default == nil:
		case tree.Has[*plan.Subquery](p.Default.Expr):
			return nil, invalidFunction("NOT_A_VALID_DEFAULT_EXPRESSION", "The default of `%s` cannot have a subquery.", p.Name)
		default:
			if _, err := r.Resolve(&plan.Cast{Child: p.Default.Expr, To: coerce.Unbounded(p.Type)}); err != nil {
				return nil, err
			}
			parameter.Default = p.Default.Text
		}
		parameters = append(parameters, parameter)
	}
	if name, ok := r.repeated(catalog.ColumnNames(parameters)); ok {
		return nil, sqlerr.New("DUPLICATE_ROUTINE_PARAMETER_NAMES", "Two parameters are named `%s`.", name)
	}
	return parameters, nil
}

func invalidFunction(subclass, format string, args ...any) error {
	return sqlerr.New("USER_DEFINED_FUNCTIONS."+subclass, format, args...)
}

func (r Runner) checkSignature(s *statement.CreateFunction) error {
	signature := slices.Concat(s.Columns, []types.Field{{Type: cmp.Or(s.Returns, types.Null)}})
	for _, p := range s.Parameters {
		signature = append(signature, p.Field)
	}
	if all := types.Struct(signature...); !all.Equal(coerce.Unbounded(all)) {
		return sqlerr.New("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "Only a table's columns can be CHAR or VARCHAR.").WithHint("Write STRING.")
	}
	if name, ok := r.repeated(catalog.ColumnNames(catalog.Columns(s.Columns))); ok {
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
func (r Runner) defineBody(f *catalog.Function, s *statement.CreateFunction) error {
	scope := r.Within(r.Catalog.Variables)
	x := scope.NewTrialCall(f, s.Expr, s.Query)
	call, err := x.Analyzed()
	if err != nil {
		return err
	}
	f.Body, f.ReadsData = r.Define(s.Text, s.Query, x.Uses), x.Uses.ReadsData || s.DataAccess == "READS SQL DATA"
	f.FollowsBody = s.Returns == nil && s.Columns == nil && x.Uses.ReadsFluid()
	given := plan.Schema(call.Output())
	project, isProject := call.(*plan.Project)
	switch {
	case !f.IsTable && (!isProject || len(project.Child.Children()) > 0):
		return invalidFunction("CANNOT_CONTAIN_COMPLEX_FUNCTIONS", "A function's body can aggregate, rank or generate rows only inside a query.")
	case s.Columns != nil && len(s.Columns) != len(given):
		return invalidFunction("RETURN_COLUMN_COUNT_MISMATCH", "The function declares %d columns, and its query gives %d.", len(s.Columns), len(given))
	case x.Uses.All[catalog.Reference{Kind: catalog.FunctionKind, Name: f.Name}]:
		return sqlerr.New("CYCLIC_FUNCTION_REFERENCE", "The function %s would be defined in terms of itself.", f.Name)
	case !f.Name.IsTemporary() && checkLasting(f.Name, x.Uses) != nil:
		return checkLasting(f.Name, x.Uses)
	case f.ReadsData && s.DataAccess == "CONTAINS SQL":
		return sqlerr.New("INVALID_SQL_FUNCTION_DATA_ACCESS", "The function reads data, so it is not CONTAINS SQL.").WithHint("Write READS SQL DATA.")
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

func noFunction(name statement.Name) error {
	return sqlerr.New("UNRESOLVED_ROUTINE", "There is no function `%s`.", name).At(name.Span)
}

func (r Runner) dropFunction(s *statement.DropFunction) (*Outcome, error) {
	name, err := r.functionName(s.Function, s.Temporary)
	if err != nil {
		return nil, err
	}
	existing, err := r.Catalog.Functions.Get(name)
	switch {
	case err != nil:
		return nil, err
	case existing != nil:
		return confirmUnless(r.Catalog.Functions.Delete(name), "Dropped the function %s", name)
	case len(s.Function.Parts) == 1 && isBuiltin(name.Object):
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1017", "`%s` is built in, and cannot be dropped.", name.Object).At(s.Function.Span)
	case s.IfExists:
		return confirm("There is no function %s", name)
	case s.Temporary:
		return nil, sqlerr.New("ROUTINE_NOT_FOUND", "There is no temporary function %s.", name).At(s.Function.Span)
	default:
		return nil, noFunction(s.Function)
	}
}

func (r Runner) userFunction(name statement.Name) (*catalog.Function, error) {
	f, err := r.Catalog.Functions.Find(name.Parts, r.Catalog.Current, func(catalog.Name) bool { return true })
	if f == nil && err == nil {
		err = noFunction(name)
	}
	return f, err
}

func (r Runner) refreshFunction(s *statement.RefreshFunction) (*Outcome, error) {
	_, err := r.userFunction(s.Function)
	return confirmUnless(err, "Refreshed %s", s.Function)
}

func (r Runner) showFunctions(s *statement.ShowFunctions) (*Outcome, error) {
	d, err := r.database(s.In)
	if err != nil {
		return nil, err
	}
	var names []string
	if s.System {
		for _, def := range function.All() {
			names = append(names, matching(s.Pattern, def.Names())...)
		}
	}
	for _, name := range slices.Concat(r.Catalog.Functions.List(d.Name), r.Catalog.Functions.List("")) {
		if s.User && matches(s.Pattern, name.Object) {
			names = append(names, strings.Join(name.Parts(), "."))
		}
	}
	slices.Sort(names)
	return column("function", names), nil
}

func (r Runner) describeFunction(s *statement.DescribeFunction) (*Outcome, error) {
	if def, ok := function.Lookup(s.Function.Last()); ok && len(s.Function.Parts) == 1 {
		lines := []string{"Function: " + strings.ToLower(s.Function.Last()), "Usage: " + def.Doc}
		if s.Extended {
			for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
				lines = append(lines, fmt.Sprintf("Example: %s gives %s", example, def.Examples[example]))
			}
		}
		return column("function_desc", lines), nil
	}
	f, err := r.userFunction(s.Function)
	if err != nil {
		return nil, err
	}
	parameters := slice.Map(f.Parameters, declaration)
	returns := f.Returns.SQL()
	if f.IsTable {
		returns = "TABLE" + strings.TrimPrefix(returns, "STRUCT")
	}
	lines := []string{"Function: " + strings.Join(f.Name.Parts(), "."), "Input: (" + strings.Join(parameters, ", ") + ")", "Returns: " + returns}
	if f.Comment != "" {
		lines = append(lines, "Comment: "+f.Comment)
	}
	if s.Extended {
		lines = append(lines, "Body: "+f.Text)
	}
	return column("function_desc", lines), nil
}

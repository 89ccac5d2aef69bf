package analyzer

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const inlineClass = "INVALID_INLINE_TABLE."

// inlineTable computes the rows of VALUES.
func (a analyzer) inlineTable(n *plan.UnresolvedInlineTable) plan.Node {
	width := len(n.Names)
	s := a.over()
	if width == 0 {
		width = len(n.Rows[0])
	}
	cells := slice.Map(n.Rows, func(row []plan.Expr) []plan.Expr {
		if len(row) != width {
			reject(n, inlineClass+"NUM_COLUMNS_MISMATCH",
				"A row of VALUES has %d value(s) where %d are expected.", len(row), width)
		}
		return slice.Map(row, s.cell)
	})
	table := &plan.LocalRelation{
		Origin: n.Origin,
		Rows:   slice.Map(cells, func([]plan.Expr) []any { return make([]any, width) }),
	}
	for c := range width {
		name := fmt.Sprint("col", c+1)
		if len(n.Names) > 0 {
			name = n.Names[c]
		}
		cellTypes := slice.Map(cells, func(row []plan.Expr) *types.Type { return row[c].Type() })
		t := a.rules().WiderWithoutStrings(cellTypes...)
		if t == nil {
			reject(n, inlineClass+"INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
				"No one type holds all the values of `%s`.", name)
		}
		column := a.c.IDs.Attribute(name, t, false)
		for r, row := range cells {
			value, err := eval.Constant(a.c.Context, a.coerced(row[c], t))
			if err != nil {
				reject(row[c], inlineClass+"FAILED_SQL_EXPRESSION_EVALUATION",
					"This value cannot be computed. %s", sqlerr.From(err).Message)
			}
			table.Rows[r][c] = value
			column.Null = column.Null || value == nil || row[c].Nullable()
		}
		table.Attrs = append(table.Attrs, column)
	}
	return table
}

func (s scope) cell(written plan.Expr) plan.Expr {
	e, err := attempt(func() plan.Expr { return s.expr(written) })
	if err != nil && !isName(written) {
		check(written, err)
	}
	if err != nil || !plan.Foldable(e) {
		reject(written, inlineClass+"CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE",
			"VALUES takes constants, and %s is not one.", plan.AsWritten(written))
	}
	return e
}

func isTableFunction(n plan.Node) bool {
	_, ok := n.(*plan.UnresolvedTableFunction)
	return ok
}

func (a analyzer) tableFunction(n *plan.UnresolvedTableFunction) rel {
	if n.IsStream {
		return a.streamFunction(n)
	}
	routine, err := a.catalog.Routine(n.Name)
	check(n, err)
	name := strings.ToLower(dotted(n.Name))
	def, isBuiltin := function.Lookup(name)
	switch {
	case routine != nil && routine.IsTable:
		return rel{node: a.tableRoutine(n, routine)}
	case name == "range":
		return rel{node: a.rangeTable(n)}
	case name == "read_files":
		return a.table(a.readFiles(n))
	case name == "read_kafka":
		return a.table(a.readKafka(n))
	case name == "table_changes" || name == "table_changes_by_path":
		return a.table(a.tableChanges(n, name))
	case name == "table_history" || name == "table_detail":
		return a.tableReport(n, name)
	case isBuiltin && def.Generator:
		call := a.over().call(plan.Builtin(n.Origin, name, n.Args...))
		for _, arg := range call.Children() {
			scalarOnly(arg, "a table function")
		}
		return rel{node: a.generation(call, nil).over(&plan.OneRowRelation{})}
	case routine != nil:
		reject(n, "NOT_A_TABLE_FUNCTION", "`%s` gives one value, so it cannot stand in FROM.", name)
	}
	panic(failure{sqlerr.At(unresolvedTableFunction(name), n.At)})
}

// rangeTable resolves range([start,] end [, step [, partitions]]).
func (a analyzer) rangeTable(n *plan.UnresolvedTableFunction) plan.Node {
	if len(n.Args) < 1 || len(n.Args) > 4 {
		check(n, fn.WrongArgCount("range", "1 to 4", len(n.Args)))
	}
	args := slice.Map(a.over().exprs(n.Args), func(arg plan.Expr) int64 {
		if arg.Type() == nil {
			reject(arg, "NAMED_PARAMETERS_NOT_SUPPORTED", "`range` takes its arguments by position only.")
		}
		if !plan.Foldable(arg) {
			reject(arg, "NON_FOLDABLE_ARGUMENT", "The arguments of `range` must be constants.")
		}
		if !arg.Type().Equal(types.Long) && !a.rules().Implicit(arg.Type(), types.Long) || a.constant(arg) == nil {
			reject(arg, "UNEXPECTED_INPUT_TYPE",
				"The arguments of `range` must be whole numbers, and %s is not one.", plan.AsWritten(arg))
		}
		value, _ := a.constant(a.coerced(arg, types.Long)).(int64)
		return value
	})
	numbers := &plan.Range{
		Origin: n.Origin,
		End:    args[0],
		Step:   1,
		Attrs:  []*plan.Attribute{a.c.IDs.Attribute("id", types.Long, false)},
	}
	if len(args) > 1 {
		numbers.Start, numbers.End = args[0], args[1]
	}
	if len(args) > 2 {
		numbers.Step = args[2]
		if numbers.Step == 0 {
			reject(n, "FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.")
		}
	}
	return numbers
}

// readFiles returns what read_files(path, option => value, ...) stands for.
func (a analyzer) readFiles(n *plan.UnresolvedTableFunction) *plan.UnresolvedRelation {
	file := &plan.UnresolvedRelation{Origin: n.Origin, Options: map[string]string{}}
	for i, arg := range a.over().exprs(n.Args) {
		option, named := arg.(*plan.NamedArg)
		if named {
			arg = option.Value
		}
		if named == (i == 0) || !plan.Foldable(arg) {
			reject(arg, "UNEXPECTED_INPUT_TYPE",
				"`read_files` takes a path, and then constants written as option => value.")
		}
		if !named {
			file.Path, _ = a.constant(a.coerced(arg, types.String)).(string)
			continue
		}
		a.addOption(file.Options, option)
	}
	if file.Path == "" {
		reject(n, "REQUIRED_PARAMETER_NOT_FOUND", "`read_files` needs a path.")
	}
	return file
}

package analyzer

import (
	"maps"
	"time"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// TimeTravel returns the option by which a table is opened at the version or time that a statement gives.
func TimeTravel(c *rule.Ctx, catalog Catalog, options Options, asOf *plan.TimeTravel) (map[string]string, error) {
	return attempt(func() map[string]string { return begin(c, catalog, options).withTimeTravel(nil, asOf) })
}

// withTimeTravel returns a relation's options, and among them its AS OF, if it has one.
func (a analyzer) withTimeTravel(written map[string]string, asOf *plan.TimeTravel) map[string]string {
	if asOf == nil {
		return written
	}
	if source.TravelsInTime(written) {
		reject(asOf, "MULTIPLE_TIME_TRAVEL_SPEC", "Choose a version with AS OF or with an option, not with both.")
	}
	options := map[string]string{}
	maps.Copy(options, written)

	a.ctes, a.outer = nil, nil // the value is computed apart from the query
	value := a.over().scalar(asOf.Value, "AS OF")
	if !plan.Deterministic(value) {
		reject(asOf, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.NON_DETERMINISTIC", "AS OF cannot take a random value.")
	}
	if asOf.IsVersion {
		version, isGiven := a.compute(asOf, a.cast(&plan.Cast{Origin: asOf.Origin, To: types.String}, value)).(string)
		if !isGiven {
			reject(asOf, "DELTA_TIME_TRAVEL_INVALID_BEGIN_VALUE", "The version is NULL.")
		}
		options[source.VersionOption] = version
	} else {
		options[source.TimestampOption] = a.instant(asOf, value, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT")
	}
	return options
}

// instant spells a value as a time that means the same in every zone. It fails with class if the value is no time.
func (a analyzer) instant(at placed, value plan.Expr, class string) string {
	if !a.rules().Castable(value.Type(), types.Timestamp) {
		reject(at, class, "A time is needed here, not %s.", value.Type().SQL())
	}
	cast := &plan.Cast{Origin: originOf(at), Child: value, To: types.Timestamp, Env: a.env}
	cast.Env.Mode = plan.Try
	micros, isTime := a.compute(at, cast).(int64)
	if !isTime {
		err := sqlerr.New(class, "%s is not a time.", plan.AsWritten(value))
		check(at, err.WithHint("Write one as '2025-01-31 09:30:00'."))
	}
	return time.UnixMicro(micros).UTC().Format("2006-01-02 15:04:05.000000-07:00")
}

// compute returns the value of a resolved expression that reads no row, and runs its subqueries to get it.
func (a analyzer) compute(at placed, e plan.Expr) any {
	if plan.Foldable(e) {
		return a.constant(withoutAliases(e))
	}
	if a.options.FirstRows == nil || tree.Has[*plan.Attribute](e) {
		reject(at, "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.UNEVALUABLE", "This must be known before the query runs.")
	}
	query, err := cleanup.Run(a.c, &plan.Project{
		List:  []plan.Expr{a.c.IDs.Alias(e, "value")},
		Child: &plan.OneRowRelation{},
	})
	check(at, err)
	rows, err := a.options.FirstRows(query, 1)
	check(at, err)
	return rows[0][0]
}

// tableChanges returns what table_changes(table, start[, end]) stands for, or table_changes_by_path.
func (a analyzer) tableChanges(n *plan.UnresolvedTableFunction, function string) *plan.UnresolvedRelation {
	if len(n.Args) < 2 || len(n.Args) > 3 {
		reject(n, "INCORRECT_NUMBER_OF_ARGUMENTS", "`%s` takes a table, a start and perhaps an end.", function)
	}
	a.ctes, a.outer = nil, nil
	args := a.over().exprs(n.Args)
	for _, arg := range args {
		if _, isNamed := arg.(*plan.NamedArg); isNamed || arg.Type() == nil {
			reject(arg, "NAMED_PARAMETERS_NOT_SUPPORTED", "`%s` takes its arguments by position only.", function)
		}
		scalarOnly(arg, "a table function")
	}

	table := &plan.UnresolvedRelation{Origin: n.Origin, Options: map[string]string{source.ChangesOption: "true"}}
	table.Name = a.changedTable(n, args[0], function == "table_changes_by_path")
	a.setBound(n, table.Options, args[1], source.StartingVersionOption, source.StartingTimestampOption)
	if len(args) > 2 {
		a.setBound(n, table.Options, args[2], source.EndingVersionOption, source.EndingTimestampOption)
	}
	return table
}

// tableReport resolves table_history(table) or table_detail(table).
func (a analyzer) tableReport(n *plan.UnresolvedTableFunction, function string) rel {
	if len(n.Args) != 1 {
		reject(n, "INCORRECT_NUMBER_OF_ARGUMENTS", "`%s` takes the name of a table.", function)
	}
	a.ctes, a.outer = nil, nil
	arg := a.over().scalar(n.Args[0], "a table function")
	rows, err := a.catalog.Report(a.changedTable(n, arg, false), function == "table_detail")
	check(n, err)
	columns := a.c.IDs.Attributes(rows.Schema())
	return rel{node: &plan.InMemoryRelation{Origin: n.Origin, Name: function, Table: rows, Attrs: columns}}
}

func (a analyzer) changedTable(call placed, arg plan.Expr, isPath bool) []string {
	text, isText := a.compute(call, arg).(string)
	if !isText || arg.Type().Kind != types.StringKind {
		reject(call, "DELTA_UNSUPPORTED_EXPRESSION",
			"The table is given as a string, as in table_changes('orders', 2).")
	}
	if isPath {
		return []string{"delta", text}
	}
	name, err := syntax.QualifiedName(text)
	if err != nil {
		reject(call, sqlerr.From(err).Class, "%q is not the name of a table.", text)
	}
	return name
}

// setBound sets one end of a range of changes: a number is a version, and text is a time.
func (a analyzer) setBound(call placed, options map[string]string, bound plan.Expr, versionKey, timeKey string) {
	if a.compute(call, bound) == nil {
		reject(call, "DELTA_CDC_READ_NULL_RANGE_BOUNDARY", "The start and the end of the changes cannot be NULL.")
	}
	switch bound.Type().Kind {
	case types.IntKind, types.LongKind:
		options[versionKey], _ = a.compute(call, a.coerced(bound, types.String)).(string)
	case types.StringKind, types.TimestampKind:
		options[timeKey] = a.instant(call, bound, "DELTA_TIMESTAMP_INVALID")
	default:
		reject(call, "DELTA_UNSUPPORTED_EXPRESSION",
			"The changes start and end at a version or a time, not at %s.", bound.Type().SQL())
	}
}

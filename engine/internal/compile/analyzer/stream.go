package analyzer

import (
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var errNoTable = &sqlerr.Error{Class: "TABLE_OR_VIEW_NOT_FOUND"}

// stream resolves FROM STREAM with a name or a path.
func (a analyzer) stream(n *plan.UnresolvedRelation) rel {
	if a.findCTE(n.Name) != nil { // which, as in Spark, is read as it would be without the word
		return a.table(plan.Edit(n, func(n *plan.UnresolvedRelation) { n.IsStream = false }))
	}
	source := StreamSource{Name: n.Name, Path: n.Path, Options: n.Options}
	if n.Files != nil {
		source.Format = n.Files.Format
	}
	found, err := a.catalog.Stream(source)
	if n.MayBeAlias && errors.Is(err, errNoTable) && a.hasTable(streamWord) {
		table := &plan.UnresolvedRelation{Origin: n.Origin, Name: streamWord}
		return a.alias(&plan.SubqueryAlias{Origin: n.Origin, Name: n.Name, Child: table}, a.table(table))
	}
	check(n, err)

	*a.readsStream = false // so as to see whether this sets it
	r := a.stored(n, found)
	if !*a.readsStream {
		err := sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "`%s` is no table, and reads no stream.", dotted(n.Name))
		check(n, err.WithHint("Write STREAM before the table that it reads."))
	}
	return r
}

var streamWord = []string{"stream"}

func (a analyzer) hasTable(name []string) bool {
	if a.findCTE(name) != nil {
		return true
	}
	_, err := a.catalog.Relation(name, nil)
	return !errors.Is(err, errNoTable)
}

// streamFunction resolves FROM STREAM with a table function.
func (a analyzer) streamFunction(n *plan.UnresolvedTableFunction) rel {
	var source *plan.UnresolvedRelation
	switch name := strings.ToLower(dotted(n.Name)); name {
	case "read_files":
		source = a.readFiles(n)
	case "read_kafka":
		source = a.readKafka(n)
	case "table_changes", "table_changes_by_path":
		source = a.tableChanges(n, name)
	default:
		err := sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "`%s` is no function that gives a stream.", name)
		check(n, err.WithHint("Those are read_files, read_kafka and table_changes."))
	}
	addOptions(n, source.Options)
	return a.stream(source)
}

// addOptions adds the options of a function's WITH to those of its arguments.
func addOptions(n *plan.UnresolvedTableFunction, options map[string]string) {
	for key, value := range n.Options {
		for other := range options {
			if strings.EqualFold(key, other) {
				reject(n, "DUPLICATE_KEY", "The option `%s` is given twice.", key)
			}
		}
		options[key] = value
	}
}

// watermark resolves WATERMARK. As in Spark, an expression becomes the first column.
func (a analyzer) watermark(n *plan.EventTimeWatermark, input rel) rel {
	time := a.over(input).scalar(plan.Unalias(n.Time), "WATERMARK")
	child, columns := input.withHiddenFor(time), input.columns()
	alias, isNamed := n.Time.(*plan.Alias)
	column, isColumn := time.(*plan.Attribute)
	switch {
	case isNamed:
		time = a.c.IDs.Alias(time, alias.Name)
		list := slices.Concat([]plan.Expr{time}, plan.Exprs(columns))
		child = &plan.Project{Origin: n.Origin, List: list, Child: child}
	case isColumn && plan.IndexOf(columns, column.ID) >= 0:
	default:
		err := sqlerr.New("REQUIRES_EXPLICIT_NAME_IN_WATERMARK_CLAUSE",
			"The watermark's time is no column, so it needs a name.")
		check(n.Time, err.WithHint("Write WATERMARK %s AS event_time.", plan.AsWritten(n.Time)))
	}
	if time.Type().Kind != types.TimestampKind {
		reject(n.Time, "EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
			"A watermark needs a TIMESTAMP, and %s is %s.", plan.AsWritten(n.Time), time.Type().SQL())
	}
	marked := &plan.EventTimeWatermark{Origin: n.Origin, Time: plan.ToAttribute(time), Delay: n.Delay, Child: child}
	return rel{node: marked, hidden: input.hidden}
}

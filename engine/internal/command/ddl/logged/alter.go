package logged

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// alteration is an ALTER TABLE in progress.
type alteration struct {
	table.Alteration
	scope    *query.Scope
	name     statement.Name
	metadata *table.Metadata
	rules    []rule
}

// rule is a condition, as SQL, that the change is about to put on the rows.
type rule struct{ class, condition string }

// Alter commits a change to the log of the table that a name stands for.
func Alter(scope *query.Scope, name statement.Name, t *catalog.Table, change statement.Change) error {
	if err := refuse(change); err != nil {
		return sqlerr.At(err, name.Span)
	}
	opened, err := resolve.OpenAs[table.Alterable](scope, t, nil, "ALTER TABLE")
	if err != nil {
		return err
	}
	// This fixes the version that the commit follows, so the queries below see no earlier one.
	m, err := opened.Metadata(scope.Context)
	if err != nil {
		return err
	}
	if m == nil {
		return NoLog(opened.Definition().Location)
	}

	a := &alteration{Alteration: table.Alteration{Change: change}, scope: scope, name: name, metadata: m}
	switch c := change.(type) {
	case statement.AddConstraint:
		err = a.addConstraint(c)
	case statement.AlterColumns:
		err = a.alterColumns(c.Columns)
	}
	if err != nil {
		return err
	}
	a.Verify = a.verify
	return sqlerr.At(opened.Alter(scope.Context, a.Alteration), name.Span)
}

// NoLog returns the error for a folder in which no table has been created.
func NoLog(location string) error {
	return sqlerr.New("DELTA_MISSING_DELTA_TABLE", "There is no Delta table at %s.", location)
}

// refuse returns an error for a change that applies only to folders of plain files, or to views.
func refuse(change statement.Change) error {
	switch change.(type) {
	case statement.AddPartitions, statement.DropPartitions, statement.RenamePartition:
		return sqlerr.New("INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED",
			"The partitions of a Delta table come and go with its rows.").WithHint("Write INSERT, UPDATE or DELETE.")
	case statement.SetLocation:
		return sqlerr.New("_LEGACY_ERROR_TEMP_1045", "A partition of a Delta table has no location of its own.")
	case statement.SetOptions:
		return sqlerr.New("NOT_SUPPORTED_COMMAND_FOR_V2_TABLE", "A Delta table has no SERDEPROPERTIES.")
	case statement.SetSchemaMode:
		return sqlerr.New("PARSE_SYNTAX_ERROR", "That change does not apply to a table.")
	}
	return nil
}

func (a *alteration) addConstraint(change statement.AddConstraint) error {
	c := named(a.metadata, a.name.Last(), change.Constraint)
	a.Change = statement.AddConstraint{Constraint: c}
	if c.Check == nil {
		warnOfKey(a.scope, c)
		return nil
	}
	a.require("DELTA_NEW_CHECK_CONSTRAINT_VIOLATION", c.Check.Text)
	return checkCondition(a.scope, a.metadata, c.Name, c.Check.Expr)
}

func (a *alteration) require(class, condition string) {
	a.rules = append(a.rules, rule{class, condition})
	a.DependsOnRows = true
}

func (a *alteration) alterColumns(changes []statement.ColumnChange) error {
	for i, change := range changes {
		for _, earlier := range changes[:i] {
			shared := min(len(earlier.Column.Parts), len(change.Column.Parts))
			if sameNames(earlier.Column.Parts[:shared], change.Column.Parts[:shared]) {
				return sqlerr.New("NOT_SUPPORTED_CHANGE_SAME_COLUMN", "One statement can change `%s` only once.",
					earlier.Column).At(change.Column.Span)
			}
		}
		if err := a.alterColumn(change); err != nil {
			return sqlerr.At(err, change.Column.Span)
		}
	}
	return nil
}

func (a *alteration) alterColumn(change statement.ColumnChange) error {
	path := change.Column.Parts
	if change.Nullable != nil && !*change.Nullable {
		a.require("DELTA_NEW_NOT_NULL_VIOLATION", quoted(path)+" IS NOT NULL")
	}
	at := types.FindField(a.metadata.Fields(), path[0])
	if at < 0 || len(path) > 1 { // the table refuses what does not apply
		return nil
	}
	column := a.metadata.Columns[at]
	if change.Default != nil {
		return resolve.CheckDefault(a.scope, column.Name, column.Type, change.Default)
	}
	if change.SyncIdentity && column.Identity != nil {
		return a.findFurthest(column)
	}
	return nil
}

func (a *alteration) findFurthest(column table.Column) error {
	extreme := "max"
	if column.Identity.Step < 0 {
		extreme = "min"
	}
	value, err := a.aggregate(extreme + "(" + quoted([]string{column.Name}) + ")")
	if a.Reached == nil {
		a.Reached = map[string]int64{}
	}
	if furthest, ok := value.(int64); ok {
		a.Reached[column.Name] = furthest
	}
	a.DependsOnRows = true
	return err
}

func (a *alteration) verify() error {
	for _, r := range a.rules {
		// The condition may end in a comment.
		broken, err := a.aggregate("count_if((" + r.condition + "\n) IS NOT TRUE)")
		if err != nil {
			return err
		}
		if count := broken.(int64); count > 0 {
			return sqlerr.New(r.class, "`%s` has %s for which this is not true: %s.",
				a.name, english.Plural(int(count), "row", ""), r.condition).WithHint("Update or delete them first.")
		}
	}
	return nil
}

// aggregate computes one over the table's rows.
func (a *alteration) aggregate(call string) (any, error) {
	parsed, err := a.scope.Parser().Query("SELECT " + call + " FROM " + quoted(a.name.Parts))
	if err != nil {
		return nil, err
	}
	rows, err := a.scope.NewExecution(parsed).Rows(1)
	if err != nil {
		return nil, err
	}
	return rows[0][0], nil
}

func quoted(path []string) string {
	backquoted := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	return strings.Join(slice.Map(path, backquoted), ".")
}

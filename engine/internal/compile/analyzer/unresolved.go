package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func unresolvedColumn(at placed, name string, columns []*plan.Attribute) error {
	err := sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column named `%s` here.", name).At(at.Span())
	if slices.ContainsFunc(strings.Split(name, "."), isMetadata) {
		return err.WithHint("A table or a path has _metadata. " +
			"A view, a subquery, a stream or a join with USING does not.")
	}
	if len(columns) == 0 {
		return sqlerr.New("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "There is no column or variable named `%s`.", name).
			At(at.Span())
	}
	if whole := unquotedColumn(at.Span(), columns); whole != "" {
		return err.WithHint("Did you mean %s, with its backticks?", types.QuoteName(whole))
	}

	table, _, isQualified := strings.Cut(name, ".")
	if !isQualified {
		return err.Suggesting(name, columnNames(columns))
	}
	err = err.Suggesting(name, slice.Map(columns, shortName))
	tables := tablesOf(columns)
	isTable := func(known string) bool { return strings.EqualFold(known, table) }
	switch {
	case strings.Count(name, ".") > 1 || slices.ContainsFunc(tables, isTable) || sqlerr.Nearest(table, tables) != "":
		return err
	case len(tables) == 0:
		return err.WithHint("No table here is called `%s`. To name a subquery or a file, put AS after it.", table)
	default:
		return err.WithHint("No table here is called `%s`, only `%s`. An alias hides a table's own name.",
			table, strings.Join(tables[:min(len(tables), maxTablesNamed)], "`, `"))
	}
}

const maxTablesNamed = 5

// unquotedColumn returns the column whose name is written at a place without the backticks that it needs, or "".
func unquotedColumn(at sqlerr.Span, columns []*plan.Attribute) string {
	written := at.Text[at.Start:]
	for _, c := range columns {
		isWritten := len(c.Name) <= len(written) && strings.EqualFold(c.Name, written[:len(c.Name)])
		if isWritten && len(c.Name) >= at.End-at.Start && types.QuoteName(c.Name) != c.Name {
			return c.Name
		}
	}
	return ""
}

// qualifierOf returns the name of a column's table, which is empty if the user has no way to write it.
func qualifierOf(c *plan.Attribute) []string {
	if slices.Contains(c.Qualifier, plan.AnonymousSubquery) {
		return nil
	}
	return c.Qualifier
}

// shortName returns a column's name after the last part of its table's.
func shortName(c *plan.Attribute) string {
	qualifier := qualifierOf(c)
	if len(qualifier) == 0 {
		return c.Name
	}
	return qualifier[len(qualifier)-1] + "." + c.Name
}

func tablesOf(columns []*plan.Attribute) (tables []string) {
	for _, c := range columns {
		if qualifier := qualifierOf(c); len(qualifier) > 0 {
			tables = append(tables, qualifier[len(qualifier)-1])
		}
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}

// ambiguousColumn reports a name that fits two columns.
func ambiguousColumn(name string, a, b *plan.Attribute) error {
	const class = "AMBIGUOUS_REFERENCE"
	first, second := shortName(a), shortName(b)
	if strings.EqualFold(first, second) {
		first = dotted(append(slices.Clone(qualifierOf(a)), a.Name))
		second = dotted(append(slices.Clone(qualifierOf(b)), b.Name))
	}

	switch {
	case strings.EqualFold(first, second):
		return sqlerr.New(class, "More than one column here is called `%s`.", first).
			WithHint("Give them different names with AS where they are selected, or give each side of a join an alias.")
	case len(qualifierOf(a)) == 0 || len(qualifierOf(b)) == 0:
		return sqlerr.New(class, "More than one table here has a column `%s`.", name).
			WithHint("Give each table an alias, and put that before the column's name.")
	default:
		return sqlerr.New(class, "`%s` could be `%s` or `%s`.", name, first, second).
			WithHint("Put its table's name before it, or give the columns different names.")
	}
}

func unresolvedFunction(name []string) error {
	var names []string
	for _, def := range function.All() {
		if !def.OnlyInFrom {
			names = append(names, def.Names()...)
		}
	}
	err := sqlerr.New("UNRESOLVED_ROUTINE", "There is no function named `%s`.", dotted(name))
	if nearest := sqlerr.Nearest(name[len(name)-1], names); nearest != "" {
		return err.WithHint("Did you mean `%s`?", nearest)
	}
	return err.WithHint("SHOW FUNCTIONS lists those that there are.")
}

func unresolvedTableFunction(name string) error {
	names := []string{"range", "read_files", "read_kafka", "table_changes", "table_history", "table_detail"}
	for _, def := range function.All() {
		if def.Generator {
			names = append(names, def.Names()...)
		}
	}
	err := sqlerr.New("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "There is no table function named `%s`.", name)
	if nearest := sqlerr.Nearest(name, names); nearest != "" {
		return err.WithHint("Did you mean `%s`?", nearest)
	}
	return err
}

// checkTrailingComma rejects "SELECT a, FROM t", which parses as a column FROM under the alias t, and has no table.
func (a analyzer) checkTrailingComma(n plan.Node) {
	list, input := selectListOf(n)
	if len(list) < 2 {
		return
	}
	last, isAlias := list[len(list)-1].(*plan.Alias)
	if !isAlias {
		return
	}
	name, ok := last.Child.(*plan.Name)
	if !ok || !strings.EqualFold(dotted(name.Parts), "FROM") {
		return
	}

	if where, ok := input.(*plan.Filter); ok {
		input = where.Child
	}
	_, hasNoTable := input.(*plan.OneRowRelation)
	isLateral := slices.ContainsFunc(list, func(item plan.Expr) bool {
		alias, ok := item.(*plan.Alias)
		return ok && a.same(alias.Name, name.Parts[0])
	})
	if !hasNoTable || isLateral {
		return
	}
	if _, err := attempt(func() plan.Expr { return a.over().name(name) }); err != nil {
		reject(last, "TRAILING_COMMA_IN_SELECT", "The SELECT list ends in a comma.")
	}
}

// selectListOf returns the list and the input of a parsed SELECT, or nothing for another node.
func selectListOf(n plan.Node) (list []plan.Expr, input plan.Node) {
	switch n := n.(type) {
	case *plan.Project:
		return n.List, n.Child
	case *plan.Aggregate:
		return n.Outputs, n.Child
	case *plan.UnresolvedHaving:
		return selectListOf(n.Child)
	default:
		return nil, nil
	}
}

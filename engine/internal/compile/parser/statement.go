package parser

import (
	"regexp"
	"slices"
	"strings"
	"time"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/types"
)

func (b *builder) statement(tree g.IStatementContext) statement.Statement {
	var s statement.Statement
	switch t := tree.GetChild(0).(type) {
	case g.IQueryContext:
		s = &statement.Query{Plan: b.query(t)}
	case g.IModificationContext:
		s = b.modification(t)
	case g.IExplainContext:
		s = b.explain(t)
	case g.IMaintenanceContext:
		s = b.maintenance(t)
	case g.IDefinitionContext:
		s = b.definition(t)
	case g.IAlterationContext:
		s = b.alteration(t)
	case g.IInspectionContext:
		s = b.inspection(t)
	case g.IStreamStatementContext:
		s = b.streamStatement(t)
	case g.ICachingContext:
		s = b.caching(t)
	case g.IVariableStatementContext:
		s = b.variableStatement(t)
	case g.ISettingContext:
		s = b.setting(t)
	case *g.SparkOnlyContext:
		b.NotImplemented(t, "%s statements", b.firstWords(t, t.Remainder()))
	case *g.HiveOnlyContext:
		b.notAllowed(t, b.firstWords(t, t.Remainder()))
	}
	s.Place(b.Span(tree))
	return s
}

// firstWords returns the keywords of tree that precede its unread remainder.
func (b *builder) firstWords(tree syntax.Tree, rest g.IRemainderContext) string {
	head := b.Text[b.Span(tree).Start:b.Span(rest).Start]
	return strings.ToUpper(strings.Join(strings.Fields(head), " "))
}

// notAllowed rejects what Spark's grammar accepts only in order to refuse it.
func (b *builder) notAllowed(tree syntax.Tree, what string) {
	b.Reject(tree, "INVALID_STATEMENT_OR_CLAUSE", "%s is not valid in Spark SQL.", what)
}

// name returns an object's name, which is empty if tree is absent.
func (b *builder) name(tree g.IQualifiedNameContext) statement.Name {
	if tree == nil {
		return statement.Name{}
	}
	return statement.Name{Parts: b.Parts(tree), Span: b.Span(tree)}
}

func (b *builder) explain(t g.IExplainContext) statement.Statement {
	if t.LOGICAL() != nil {
		b.notAllowed(t, "EXPLAIN LOGICAL")
	}
	s := &statement.Explain{Statement: b.statement(t.Statement())}
	if mode := t.GetMode_(); mode != nil {
		s.Mode = strings.ToUpper(mode.GetText())
	}
	return s
}

func (b *builder) modification(tree g.IModificationContext) statement.Statement {
	switch t := tree.(type) {
	case *g.InsertContext:
		return b.insert(t.InsertTarget(), b.with(t.WithClause()).Over(b.query(t.Query())))
	case *g.MultiInsertContext:
		inserts := syntax.Each(t.AllInsertBranch(), func(branch g.IInsertBranchContext) statement.Statement {
			rows := b.fromFirstSelect(branch.FromFirstSelect(), b.from(t.FromClause()))
			s := b.insert(branch.InsertTarget(), b.with(t.WithClause()).Over(rows))
			s.Place(b.Span(branch))
			return s
		})
		if len(inserts) == 1 {
			return inserts[0]
		}
		return &statement.MultiInsert{Inserts: inserts}
	default:
		change := tree.(*g.ChangeRowsContext)
		return b.rowChange(change.RowChange(), b.with(change.WithClause()))
	}
}

func (b *builder) insert(target g.IInsertTargetContext, rows plan.Node) statement.Statement {
	if t, ok := target.(*g.IntoDirectoryContext); ok {
		storage := statement.Storage{Options: b.properties(t.Properties()), Location: b.String(t.GetPath())}
		if format := t.GetFormat(); format != nil {
			storage.Format = strings.ToLower(b.Name(format))
		} else {
			b.hiveStorage(&storage, t.RowFormat(), t.StoredAs())
		}
		return &statement.InsertDirectory{Storage: storage, Query: rows}
	}

	t := target.(*g.IntoTableContext)
	s := &statement.Insert{
		Table: b.name(t.QualifiedName()), Overwrite: t.OVERWRITE() != nil, Partition: b.partition(t.PartitionSpec()),
		IfNotExists: t.IfNotExists() != nil, Columns: b.NameList(t.NameList()), ByName: t.NAME() != nil,
		Options: b.properties(t.Properties()), Query: rows,
		ReplaceWhere: b.storedExpression(t.Expression()), SchemaEvolution: t.EVOLUTION() != nil,
	}
	if s.ReplaceWhere != nil && (s.Overwrite || s.Partition != nil) {
		b.Reject(t, "PARSE_SYNTAX_ERROR", "REPLACE WHERE goes with INSERT INTO, and without PARTITION.")
	}

	dynamic := slices.ContainsFunc(s.Partition, func(v statement.PartitionValue) bool { return v.Dynamic })
	if s.IfNotExists && (!s.Overwrite || s.Partition == nil || dynamic) {
		b.notAllowed(t.IfNotExists(), "IF NOT EXISTS without OVERWRITE and a value for each partition column")
	}
	return s
}

func (b *builder) caching(tree g.ICachingContext) statement.Statement {
	switch t := tree.(type) {
	case *g.CacheTableContext:
		s := &statement.CacheTable{
			Table:   b.name(t.QualifiedName()),
			Lazy:    t.LAZY() != nil,
			Options: b.properties(t.Properties()),
		}
		if query := t.Query(); query != nil {
			if len(s.Table.Parts) > 1 {
				b.Reject(t.QualifiedName(), "_LEGACY_ERROR_TEMP_0037",
					"CACHE TABLE ... AS makes a temporary view, whose name cannot be qualified.")
			}
			s.Query = b.query(query)
			s.Text = b.Original(query)
		}
		return s
	case *g.UncacheTableContext:
		return &statement.UncacheTable{Table: b.name(t.QualifiedName()), IfExists: t.IfExists() != nil}
	case *g.RefreshFunctionContext:
		return &statement.RefreshFunction{Function: b.name(t.QualifiedName())}
	case *g.RefreshTableContext:
		return &statement.RefreshTable{Table: b.name(t.QualifiedName())}
	case *g.RefreshPathContext:
		return &statement.RefreshPath{Path: b.String(t.Text())}
	case *g.AnalyzeTableContext:
		return &statement.AnalyzeTable{
			Table: b.name(t.QualifiedName()), Partition: b.partition(t.PartitionSpec()),
			NoScan: b.noScan(t.GetOption()), AllColumns: t.ALL() != nil, Columns: b.Names(t.Names()),
		}
	case *g.AnalyzeTablesContext:
		return &statement.AnalyzeTables{Database: b.database(t.InDatabase()), NoScan: b.noScan(t.GetOption())}
	default:
		return &statement.ClearCache{}
	}
}

func (b *builder) noScan(option g.INameContext) bool {
	if option != nil && !strings.EqualFold(option.GetText(), "noscan") {
		b.Reject(option, "INVALID_SQL_SYNTAX.ANALYZE_TABLE_UNEXPECTED_NOSCAN",
			"Only NOSCAN or FOR COLUMNS may follow COMPUTE STATISTICS.")
	}
	return option != nil
}

var settingText = regexp.MustCompile("(?s)^(?:`([^`]+)`|([\\w.:/-]+))\\s*(?:(=)\\s*(.*))?$")

func (b *builder) setting(tree g.ISettingContext) statement.Statement {
	switch t := tree.(type) {
	case *g.UseContext:
		return &statement.Use{Database: b.name(t.QualifiedName())}
	case *g.UseCatalogContext:
		if t.Name() != nil {
			return &statement.UseCatalog{Catalog: b.Name(t.Name())}
		}
		return &statement.UseCatalog{Catalog: b.String(t.Text())}
	case *g.SetTimeZoneContext:
		return b.setTimeZone(t)
	case *g.SetConfigurationContext:
		return b.setConfiguration(t)
	default:
		text := b.Original(tree.(*g.ResetConfigurationContext).Remainder())
		if text == "" {
			return &statement.Reset{}
		}
		m := settingText.FindStringSubmatch(text)
		if m == nil || m[3] != "" {
			b.Reject(tree, "INVALID_RESET_COMMAND_FORMAT",
				"RESET takes one key, in backticks if it has unusual characters.")
		}
		return &statement.Reset{Key: m[1] + m[2]}
	}
}

func (b *builder) setConfiguration(t *g.SetConfigurationContext) statement.Statement {
	text := b.Original(t.Remainder())
	if text == "" || text == "-v" {
		return &statement.Set{Verbose: text != ""}
	}
	m := settingText.FindStringSubmatch(text)
	if m == nil {
		b.Reject(t, "INVALID_SET_SYNTAX",
			"SET takes key = value, with the key in backticks if it has unusual characters.")
	}
	s := &statement.Set{Key: m[1] + m[2]}
	if value := m[4]; m[3] != "" {
		if len(value) > 1 && value[0] == '`' && value[len(value)-1] == '`' {
			value = value[1 : len(value)-1]
		}
		s.Value = &value
	}
	return s
}

const timeZoneKey = "spark.sql.session.timeZone"

func (b *builder) setTimeZone(t *g.SetTimeZoneContext) statement.Statement {
	var zone string
	switch {
	case t.LOCAL() != nil:
		return &statement.Reset{Key: timeZoneKey}
	case t.Text() != nil:
		zone = b.String(t.Text())
	case t.Interval() != nil:
		offset, kind := b.intervalValue(t.Interval())
		if kind.Kind != types.DayTimeKind || max(offset, -offset) > 18*datetime.Hour || offset%datetime.Second != 0 {
			b.Reject(t.Interval(), "INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE",
				"A time zone's offset is a whole number of seconds, of at most 18 hours.")
		}
		zone = spellOffset(offset)
	default:
		b.Reject(t, "_LEGACY_ERROR_TEMP_0045", "SET TIME ZONE takes a quoted zone, an interval or LOCAL.")
	}
	return &statement.Set{Key: timeZoneKey, Value: &zone}
}

func spellOffset(micros int64) string {
	if micros == 0 {
		return "Z"
	}
	zone := time.FixedZone("", int(micros/datetime.Second))
	return strings.TrimSuffix(time.Time{}.In(zone).Format("-07:00:00"), ":00")
}

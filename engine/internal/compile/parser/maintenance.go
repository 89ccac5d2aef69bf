package parser

import (
	"strconv"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/types"
)

func (b *builder) maintenance(tree g.IMaintenanceContext) statement.Statement {
	switch t := tree.(type) {
	case *g.OptimizeContext:
		return &statement.Optimize{
			Table:    b.tableOrPath(t.TableOrPath()),
			Full:     t.FULL() != nil,
			Where:    b.storedExpression(t.Expression()),
			ZOrderBy: append(b.columnList(t.ColumnList()), syntax.Each(t.AllQualifiedName(), b.name)...),
		}
	case *g.VacuumContext:
		return b.vacuum(t)
	case *g.RestoreContext:
		return &statement.Restore{Table: b.tableOrPath(t.TableOrPath()), AsOf: b.timeTravel(t.TimeTravel(), nil)}
	case *g.ConvertToDeltaContext:
		return &statement.ConvertToDelta{
			Table:         b.name(t.QualifiedName()),
			NoStatistics:  t.STATISTICS() != nil,
			PartitionedBy: syntax.Each(t.AllSchemaField(), b.SchemaField),
		}
	case *g.CloneTableContext:
		return b.cloneTable(t)
	case *g.LoadDataContext:
		return b.loadData(t)
	case *g.CopyIntoContext:
		return b.copyInto(t)
	default:
		return b.describeLog(tree.(*g.DescribeLogContext).TableReport())
	}
}

func (b *builder) tableOrPath(t g.ITableOrPathContext) statement.Name {
	if t.Text() == nil {
		return b.name(t.QualifiedName())
	}
	return statement.Name{Parts: []string{"delta", b.path(t.Text())}, Span: b.Span(t)}
}

// columnList returns nil for an absent tree.
func (b *builder) columnList(t g.IColumnListContext) []statement.Name {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllQualifiedName(), b.name)
}

func (b *builder) vacuum(t *g.VacuumContext) statement.Statement {
	s := &statement.Vacuum{Table: b.tableOrPath(t.TableOrPath())}
	for _, clause := range eachOnce(b, t.AllVacuumClause()) {
		switch {
		case clause.FULL() != nil:
			s.Full = true
		case clause.LITE() != nil:
			s.Lite = true
		case clause.DRY() != nil:
			s.DryRun = true
		default:
			s.RetainHours = new(b.hours(clause.SignedNumber()))
		}
	}
	if s.Full && s.Lite {
		b.Reject(t, "DUPLICATE_CLAUSES", "VACUUM is either FULL or LITE.")
	}
	return s
}

func (b *builder) hours(t g.ISignedNumberContext) float64 {
	hours, err := strconv.ParseFloat(strings.TrimRight(strings.ToUpper(t.GetText()), "LSYFDB"), 64)
	if err != nil {
		b.Reject(t, "INVALID_NUMERIC_LITERAL_RANGE", "%s is too large.", t.GetText())
	}
	return hours
}

func (b *builder) cloneTable(t *g.CloneTableContext) statement.Statement {
	s := &statement.CloneTable{
		Table:       b.name(t.QualifiedName(0)),
		Source:      b.name(t.QualifiedName(1)),
		AsOf:        b.timeTravel(t.TimeTravel(), t.VersionSuffix()),
		Shallow:     t.SHALLOW() != nil,
		IfNotExists: t.IfNotExists() != nil,
		Replace:     t.OrReplace() != nil || t.REPLACE() != nil,
		MustExist:   t.REPLACE() != nil,
	}
	b.checkReplace(s.Replace, t.IfNotExists())

	for _, clause := range eachOnce(b, t.AllCloneClause()) {
		if clause.Location() != nil {
			s.Location = b.String(clause.Location().Text())
		} else {
			s.Properties = b.properties(clause.Properties())
		}
	}
	return s
}

func (b *builder) copyInto(t *g.CopyIntoContext) statement.Statement {
	s := &statement.CopyInto{
		Table:      b.name(t.QualifiedName()),
		Columns:    b.NameList(t.NameList()),
		ByPosition: t.POSITION() != nil,
		Path:       b.path(t.Text()),
		Select:     b.namedExpressions(t.NamedExpressions()),
		Format:     strings.ToLower(b.Word(t.GetFormat())),
	}
	hasPattern := false
	for _, clause := range eachOnce(b, t.AllCopyClause()) {
		switch {
		case clause.VALIDATE() != nil:
			s.Validate = true
			s.ValidateRows = b.validatedRows(clause.Integer())
		case clause.FILES() != nil:
			s.Files = syntax.Each(clause.AllText(), b.String)
		case clause.PATTERN() != nil:
			hasPattern = true
			s.Pattern = b.String(clause.Text(0))
		case clause.FORMAT_OPTIONS() != nil:
			s.FormatOptions = b.properties(clause.Properties())
		default:
			s.CopyOptions = b.properties(clause.Properties())
		}
	}
	if len(s.Files) > 0 && hasPattern {
		b.Reject(t, "PARSE_SYNTAX_ERROR", "COPY INTO takes FILES or PATTERN, not both.")
	}
	return s
}

func (b *builder) validatedRows(t g.IIntegerContext) int {
	if t == nil {
		return 0
	}
	rows := b.Integer(t)
	if rows == 0 {
		b.Reject(t, "PARSE_SYNTAX_ERROR", "VALIDATE takes ALL, or at least 1 row.")
	}
	return rows
}

func (b *builder) describeLog(t g.ITableReportContext) statement.Statement {
	table := b.tableOrPath(t.TableOrPath())
	if t.DETAIL() != nil {
		return &statement.DescribeDetail{Table: table}
	}
	s := &statement.DescribeHistory{Table: table}
	if t.Integer() != nil {
		s.Limit = new(b.Integer(t.Integer()))
	}
	return s
}

// tableReport reads DESCRIBE HISTORY or DESCRIBE DETAIL where it stands for a subquery.
func (b *builder) tableReport(t g.ITableReportContext) plan.Node {
	function := "table_history"
	if t.DETAIL() != nil {
		function = "table_detail"
	}
	name := b.tableOrPath(t.TableOrPath())
	table := &plan.Literal{Origin: plan.Origin{At: name.Span}, Value: name.String(), T: types.String}
	call := &plan.UnresolvedTableFunction{Origin: b.at(t), Name: []string{function}, Args: []plan.Expr{table}}
	if t.Integer() == nil {
		return call
	}
	return plan.Limit(b.at(t), plan.Lit(int32(b.Integer(t.Integer())), types.Int), call)
}

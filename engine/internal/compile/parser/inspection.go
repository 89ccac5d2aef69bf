package parser

import (
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/plan/statement"
)

func (b *builder) inspection(tree g.IInspectionContext) statement.Statement {
	switch t := tree.(type) {
	case *g.ShowDatabasesContext:
		return &statement.ShowDatabases{In: b.database(t.InDatabase()), Pattern: b.pattern(t.Pattern())}
	case *g.ShowRelationsContext:
		if t.VIEWS() != nil {
			return &statement.ShowViews{In: b.database(t.InDatabase()), Pattern: b.pattern(t.Pattern())}
		}
		return &statement.ShowTables{In: b.database(t.InDatabase()), Pattern: b.pattern(t.Pattern())}
	case *g.ShowTableDetailsContext:
		return &statement.ShowTableExtended{
			In:        b.database(t.InDatabase()),
			Pattern:   b.String(t.Text()),
			Partition: b.partition(t.PartitionSpec()),
		}
	case *g.ShowPropertiesContext:
		return &statement.ShowProperties{
			Table: b.name(t.GetTable()),
			Key:   b.String(t.Text()) + strings.Join(b.name(t.GetKey()).Parts, "."),
		}
	case *g.ShowColumnsContext:
		return &statement.ShowColumns{Table: b.name(t.QualifiedName()), In: b.database(t.InDatabase())}
	case *g.ShowPartitionsContext:
		return &statement.ShowPartitions{Table: b.name(t.QualifiedName()), Partition: b.partition(t.PartitionSpec())}
	case *g.ShowFunctionsContext:
		return b.showFunctions(t)
	case *g.ShowCreateTableContext:
		return &statement.ShowCreateTable{Table: b.name(t.QualifiedName()), AsSerDe: t.SERDE() != nil}
	case *g.ShowCurrentDatabaseContext:
		return &statement.ShowCurrentDatabase{}
	case *g.ShowCatalogsContext:
		return &statement.ShowCatalogs{Pattern: b.pattern(t.Pattern())}
	case *g.DescribeFunctionContext:
		name := b.name(t.QualifiedName())
		if t.Symbol() != nil {
			name = statement.Name{Parts: []string{t.Symbol().GetText()}, Span: b.Span(t.Symbol())}
		} else if t.Text() != nil {
			name = statement.Name{Parts: []string{b.String(t.Text())}, Span: b.Span(t.Text())}
		}
		return &statement.DescribeFunction{Function: name, Extended: t.EXTENDED() != nil}
	case *g.DescribeCatalogContext:
		name := statement.Name{Parts: []string{b.Name(t.Name())}, Span: b.Span(t.Name())}
		return &statement.DescribeCatalog{Catalog: name, Extended: t.EXTENDED() != nil}
	case *g.DescribeDatabaseContext:
		return &statement.DescribeDatabase{Database: b.name(t.QualifiedName()), Extended: t.EXTENDED() != nil}
	case *g.DescribeRelationContext:
		if t.JSON() != nil {
			b.NotImplemented(t, "DESCRIBE ... AS JSON")
		}
		if t.PartitionSpec() != nil && t.GetColumn() != nil {
			b.Reject(t, "UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_PARTITION",
				"DESCRIBE takes a partition or a column, not both.")
		}
		return &statement.DescribeTable{
			Table: b.name(t.GetTable()), Extended: t.EXTENDED() != nil || t.FORMATTED() != nil,
			Partition: b.partition(t.PartitionSpec()), Column: b.name(t.GetColumn()),
		}
	case *g.DescribeSourceContext:
		if t.Text() != nil {
			return &statement.DescribeQuery{Query: b.file(t.Text())}
		}
		return &statement.DescribeQuery{Query: b.tableFunction(t.TableFunction())}
	default:
		return &statement.DescribeQuery{Query: b.query(tree.(*g.DescribeQueryContext).Query())}
	}
}

func (b *builder) showFunctions(t *g.ShowFunctionsContext) statement.Statement {
	scope := "ALL"
	if t.Word() != nil {
		scope = b.Keywords(t.Word())
	}
	s := &statement.ShowFunctions{
		User: scope == "ALL" || scope == "USER", System: scope == "ALL" || scope == "SYSTEM",
		In: b.database(t.InDatabase()), Pattern: b.pattern(t.Pattern()),
	}
	if !s.User && !s.System {
		b.Reject(t.Word(), "INVALID_SQL_SYNTAX.SHOW_FUNCTIONS_INVALID_SCOPE",
			"SHOW FUNCTIONS lists USER, SYSTEM or ALL functions.")
	}

	if name := b.name(t.QualifiedName()); name.Parts != nil {
		s.Pattern = new(name.Last())
		if s.In.Parts == nil && len(name.Parts) > 1 {
			s.In = statement.Name{Parts: name.Parts[:len(name.Parts)-1], Span: name.Span}
		}
	}
	return s
}

func (b *builder) database(t g.IInDatabaseContext) statement.Name {
	if t == nil {
		return statement.Name{}
	}
	return b.name(t.QualifiedName())
}

func (b *builder) pattern(t g.IPatternContext) *string {
	if t == nil {
		return nil
	}
	return new(b.String(t.Text()))
}

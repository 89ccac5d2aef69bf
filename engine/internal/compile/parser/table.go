package parser

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (b *builder) createTable(t *g.CreateTableContext) statement.Statement {
	s := &statement.CreateTable{
		Table:       b.name(t.QualifiedName(0)),
		IfNotExists: t.IfNotExists() != nil,
		External:    t.EXTERNAL() != nil,
		Replace:     t.OrReplace() != nil || t.REPLACE() != nil,
		MustExist:   t.REPLACE() != nil,
	}
	b.checkReplace(s.Replace, t.IfNotExists())
	for _, element := range t.AllTableElement() {
		if column := element.ColumnDefinition(); column != nil {
			s.Columns = append(s.Columns, b.columnDefinition(column))
			for _, constraint := range b.columnConstraints(column.AllColumnOption()) {
				if constraint.Check == nil {
					constraint.Columns = []string{b.Label(column.Label())}
				}
				s.Constraints = append(s.Constraints, constraint)
			}
		} else {
			s.Constraints = append(s.Constraints, b.constraint(element.TableConstraint()))
		}
	}
	b.tableClauses(s, t.GetFormat(), t.AllTableClause())

	switch {
	case t.TEMPORARY() != nil:
		return b.temporaryTable(t, s)
	case t.Query() != nil && s.Columns != nil:
		b.Reject(t, "_LEGACY_ERROR_TEMP_0035",
			"CREATE TABLE ... AS takes its columns from the query, so it cannot list their types.")
	case t.Query() != nil:
		s.Query = b.query(t.Query())
	case t.GetFormat() == nil:
		dropStandIns(s)
	}
	return s
}

func (b *builder) checkReplace(replaces bool, ifNotExists g.IIfNotExistsContext) {
	if replaces && ifNotExists != nil {
		b.Reject(ifNotExists, "PARSE_SYNTAX_ERROR", "REPLACE and IF NOT EXISTS contradict each other.")
	}
}

// temporaryTable reads CREATE TEMPORARY TABLE, which is a view of files.
func (b *builder) temporaryTable(t *g.CreateTableContext, s *statement.CreateTable) statement.Statement {
	if t.Query() != nil || t.GetFormat() == nil {
		b.notAllowed(t, "CREATE TEMPORARY TABLE without USING, or with AS,")
	}
	if s.Replace || s.Constraints != nil || s.ClusterBy != nil || slices.ContainsFunc(s.Columns, isGenerated) {
		b.rejectTableOperation(t, "A temporary table cannot have OR REPLACE, constraints, GENERATED or CLUSTER BY.")
	}
	return &statement.CreateSourceView{
		View:     s.Table,
		Lifetime: statement.Temporary,
		Schema:   syntax.Each(s.Columns, func(c statement.Column) types.Field { return c.Field }),
		Storage:  s.Storage,
	}
}

func isGenerated(c statement.Column) bool { return c.Generated != nil || c.Identity != nil }

// rejectTableOperation refuses what no format of table offers.
func (b *builder) rejectTableOperation(tree syntax.Tree, message string) {
	b.Reject(tree, "UNSUPPORTED_FEATURE.TABLE_OPERATION", "%s", message)
}

func (b *builder) storedExpression(tree g.IExpressionContext) *statement.Expression {
	if tree == nil {
		return nil
	}
	return &statement.Expression{Expr: b.expression(tree), Text: b.Original(tree)}
}

// formatClasses are the other names of formats. Without its package, Spark knows Avro by no short one.
var formatClasses = map[string]string{
	"org.apache.spark.sql.avro.avrofileformat":       "avro",
	"com.databricks.spark.avro":                      "avro",
	"org.apache.spark.sql.hive.orc":                  "orc",
	"org.apache.spark.sql.execution.datasources.orc": "orc",
}

func (b *builder) format(tree g.IQualifiedNameContext) string {
	name := strings.ToLower(strings.Join(b.name(tree).Parts, "."))
	return cmp.Or(formatClasses[name], name)
}

func (b *builder) tableClauses(
	s *statement.CreateTable, format g.IQualifiedNameContext, clauses []g.ITableClauseContext,
) {
	s.Storage = statement.Storage{Format: b.format(format), Options: statement.Properties{}}
	var rowFormat g.IRowFormatContext
	var storedAs g.IStoredAsContext
	for _, clause := range eachOnce(b, clauses) {
		switch c := clause.(type) {
		case *g.OptionsClauseContext:
			maps.Copy(s.Storage.Options, b.properties(c.Properties()))
		case *g.PartitionClauseContext:
			b.partitionColumns(s, c)
		case *g.BucketClauseContext:
			s.Buckets = b.buckets(c)
		case *g.ClusterClauseContext:
			s.ClusterBy = b.clustering(c.Clustering())
		case *g.SkewClauseContext:
			b.notAllowed(c, "CREATE TABLE ... SKEWED BY")
		case *g.RowFormatClauseContext:
			rowFormat = c.RowFormat()
		case *g.StorageClauseContext:
			storedAs = c.StoredAs()
		case *g.LocationClauseContext:
			s.Storage.Location = b.String(c.Location().Text())
		case *g.CommentClauseContext:
			s.Comment = b.Comment(c.Comment())
		case *g.CollationClauseContext:
			b.defaultCollation(c.DefaultCollation())
		case *g.PropertiesClauseContext:
			s.Properties = b.properties(c.Properties())
		}
	}

	if s.ClusterBy != nil && (s.PartitionedBy != nil || s.Buckets != nil) {
		err := sqlerr.New("_LEGACY_ERROR_TEMP_0035", "A table with CLUSTER BY cannot also have partitions or buckets.")
		syntax.Fail(err.At(s.ClusterBy[0].Span))
	}
	switch {
	case format == nil:
		b.hiveTable(s, rowFormat, storedAs)
	case rowFormat != nil || storedAs != nil:
		b.notAllowed(format, "USING together with ROW FORMAT or STORED AS")
	}
}

func (b *builder) partitionColumns(s *statement.CreateTable, clause *g.PartitionClauseContext) {
	for _, field := range clause.AllPartitionField() {
		switch {
		case field.GetTransform() != nil && s.Storage.Format == "iceberg":
			b.NotImplemented(field, "CREATE TABLE for a table in the format iceberg")
		case field.GetTransform() != nil:
			b.rejectTableOperation(field, "A table is partitioned by its columns, not by an expression.")
		case field.SchemaField() != nil:
			column := b.SchemaField(field.SchemaField())
			s.Columns = append(s.Columns, statement.Column{Field: column})
			s.PartitionedBy = append(s.PartitionedBy, column.Name)
		default:
			s.PartitionedBy = append(s.PartitionedBy, strings.Join(b.Parts(field.QualifiedName()), "."))
		}
	}
}

func (b *builder) buckets(c *g.BucketClauseContext) *statement.Buckets {
	buckets := &statement.Buckets{Count: b.Integer(c.Integer()), Columns: b.NameList(c.NameList())}
	if c.SortKeys() == nil {
		return buckets
	}
	for _, key := range c.SortKeys().AllSortKey() {
		name, ok := syntax.Sole[*g.NameContext](key.Expression())
		if !ok || key.DESC() != nil || key.NULLS() != nil {
			b.notAllowed(key, "Sorting buckets by anything but a column, ascending,")
		}
		buckets.SortedBy = append(buckets.SortedBy, b.Name(name))
	}
	return buckets
}

// properties returns a list of keys with values, which is empty if tree is absent.
func (b *builder) properties(tree g.IPropertiesContext) statement.Properties {
	values := statement.Properties{}
	if tree == nil {
		return values
	}
	for _, property := range tree.AllProperty() {
		key := b.propertyKey(property)
		if _, seen := values[key]; seen {
			b.Reject(property, "DUPLICATE_KEY", "The key %s is given twice.", key)
		}
		if property.Expression() == nil {
			b.Reject(property, "_LEGACY_ERROR_TEMP_0035", "The key %s needs a value.", key)
		}
		values[key] = b.propertyValue(property.Expression())
	}
	return values
}

func (b *builder) propertyKey(t g.IPropertyContext) string {
	if t.Parameter() != nil {
		b.Unbound(t.Parameter())
	}
	if t.QUOTED_TEXT() != nil {
		return syntax.Unquote(t.QUOTED_TEXT().GetText())
	}
	return strings.Join(b.Parts(t.QualifiedName()), ".")
}

func (b *builder) propertyKeys(t g.IPropertiesContext) []string {
	return syntax.Each(t.AllProperty(), func(p g.IPropertyContext) string {
		if p.Expression() != nil {
			b.Reject(p, "_LEGACY_ERROR_TEMP_0035", "UNSET takes keys without values.")
		}
		return b.propertyKey(p)
	})
}

func (b *builder) propertyValue(tree g.IExpressionContext) string {
	if literal, ok := syntax.Sole[g.ILiteralContext](tree); ok {
		if text := b.literalText(literal); text != nil {
			return *text
		}
	}
	return b.constantString(tree, b.castToString(b.expression(tree)))
}

// literalText spells a literal as a partition's value or an option, or returns nil for NULL.
func (b *builder) literalText(tree g.ILiteralContext) *string {
	switch t := tree.(type) {
	case *g.NullLiteralContext:
		return nil
	case *g.TextLiteralContext:
		return new(b.String(t.Text()))
	case *g.TypedLiteralContext:
		b.literal(t)
		return new(syntax.Unquote(t.GetStop().GetText()))
	case *g.NumberLiteralContext:
		return new(strings.TrimRight(strings.ToUpper(t.GetText()), "LSYFDB"))
	case *g.BooleanLiteralContext:
		return new(strings.ToLower(t.GetText()))
	default:
		return new(b.constantString(t, b.castToString(b.literal(t))))
	}
}

func (b *builder) partition(tree g.IPartitionSpecContext) (values []statement.PartitionValue) {
	if tree == nil {
		return nil
	}
	for _, t := range tree.AllPartitionValue() {
		value := statement.PartitionValue{Column: b.Name(t.Name()), Dynamic: t.EQ() == nil}
		if t.DEFAULT() != nil {
			b.Reject(t, "REF_DEFAULT_VALUE_IS_NOT_ALLOWED_IN_PARTITION", "A partition's value cannot be DEFAULT.")
		}
		sameColumn := func(v statement.PartitionValue) bool { return strings.EqualFold(v.Column, value.Column) }
		if slices.ContainsFunc(values, sameColumn) {
			b.Reject(t, "DUPLICATE_KEY", "The partition column %s is given twice.", value.Column)
		}
		if !value.Dynamic {
			value.Value = b.literalText(t.Literal())
		}
		values = append(values, value)
	}
	return values
}

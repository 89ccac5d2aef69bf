package parser

import (
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
)

func (b *builder) definition(tree g.IDefinitionContext) statement.Statement {
	switch t := tree.(type) {
	case *g.CreateCatalogContext:
		return b.createCatalog(t)
	case *g.DropCatalogContext:
		return &statement.DropCatalog{
			Catalog:  b.catalogName(t.Label()),
			IfExists: t.IfExists() != nil,
			Cascade:  t.CASCADE() != nil,
		}
	case *g.CreateDatabaseContext:
		return b.createDatabase(t)
	case *g.DropDatabaseContext:
		return &statement.DropDatabase{
			Database: b.name(t.QualifiedName()),
			IfExists: t.IfExists() != nil,
			Cascade:  t.CASCADE() != nil,
		}
	case *g.CreateTableLikeContext:
		s := &statement.CreateTable{
			Table:       b.name(t.QualifiedName(0)),
			Like:        b.name(t.QualifiedName(1)),
			IfNotExists: t.IfNotExists() != nil,
			Replace:     t.OrReplace() != nil,
		}
		b.checkReplace(s.Replace, t.IfNotExists())
		b.tableClauses(s, t.GetFormat(), t.AllTableClause())
		return s
	case *g.CreateTableContext:
		return b.createTable(t)
	case *g.DropRelationContext:
		if t.VIEW() != nil {
			return &statement.DropView{View: b.name(t.QualifiedName()), IfExists: t.IfExists() != nil}
		}
		return &statement.DropTable{
			Table:    b.name(t.QualifiedName()),
			IfExists: t.IfExists() != nil,
			Purge:    t.PURGE() != nil,
		}
	case *g.TruncateTableContext:
		return &statement.TruncateTable{Table: b.name(t.QualifiedName()), Partition: b.partition(t.PartitionSpec())}
	case *g.RepairTableContext:
		return &statement.RepairTable{Table: b.name(t.QualifiedName())}
	case *g.CreateViewContext:
		return b.createView(t)
	case *g.CreateSourceViewContext:
		return &statement.CreateSourceView{
			View:     b.name(t.QualifiedName(0)),
			Lifetime: lifetime(true, t.GLOBAL() != nil),
			Replace:  t.OrReplace() != nil,
			Schema:   syntax.Each(t.AllSchemaField(), b.SchemaField),
			Storage:  statement.Storage{Format: b.format(t.GetFormat()), Options: b.properties(t.Properties())},
		}
	case *g.CreateClassFunctionContext:
		b.functionName(t.QualifiedName(), t.TEMPORARY() != nil)
		b.NotImplemented(t, "functions written for the JVM; define one in SQL, with CREATE FUNCTION ... RETURN")
		return nil
	case *g.CreateFunctionContext:
		return b.createFunction(t)
	case *g.DropFunctionContext:
		s := &statement.DropFunction{
			Function:  b.name(t.QualifiedName()),
			Temporary: t.TEMPORARY() != nil,
			IfExists:  t.IfExists() != nil,
		}
		if s.Temporary && len(s.Function.Parts) > 1 {
			b.Reject(t.QualifiedName(), "INVALID_SQL_SYNTAX.MULTI_PART_NAME",
				"A temporary function's name cannot be qualified.")
		}
		return s
	default:
		return b.commentOn(tree.(*g.CommentOnContext))
	}
}

func (b *builder) commentOn(t *g.CommentOnContext) statement.Statement {
	object := b.name(t.QualifiedName())
	comment := b.String(t.Text())
	switch {
	case t.CATALOG() != nil:
		if len(object.Parts) > 1 {
			b.Reject(t.QualifiedName(), "IDENTIFIER_TOO_MANY_NAME_PARTS", "A catalog's name cannot be qualified.")
		}
		return &statement.CommentOnCatalog{Catalog: object, Comment: comment}
	case t.COLUMN() != nil:
		last := len(object.Parts) - 1
		if last == 0 {
			b.Reject(t.QualifiedName(), "PARSE_SYNTAX_ERROR",
				"Name the column with its table, as in orders.%s.", object)
		}
		column := statement.Name{Parts: object.Parts[last:], Span: object.Span}
		return &statement.AlterTable{
			Table:  statement.Name{Parts: object.Parts[:last], Span: object.Span},
			Change: statement.AlterColumns{Columns: []statement.ColumnChange{{Column: column, Comment: &comment}}},
		}
	default:
		return &statement.CommentOn{Object: object, IsDatabase: t.TABLE() == nil, Comment: comment}
	}
}

func (b *builder) catalogName(t g.ILabelContext) statement.Name {
	return statement.Name{Parts: []string{b.Label(t)}, Span: b.Span(t)}
}

func (b *builder) createCatalog(t *g.CreateCatalogContext) statement.Statement {
	s := &statement.CreateCatalog{Catalog: b.catalogName(t.Label()), IfNotExists: t.IfNotExists() != nil}
	for _, clause := range eachOnce(b, t.AllDatabaseClause()) {
		switch {
		case clause.Comment() != nil:
			s.Comment = b.Comment(clause.Comment())
		case clause.DefaultCollation() != nil:
			b.defaultCollation(clause.DefaultCollation())
		case clause.Location() != nil:
			b.NotImplemented(clause, "MANAGED LOCATION for a catalog; give one to each of its schemas")
		default:
			b.NotImplemented(clause, "properties of a catalog")
		}
	}
	return s
}

// eachOnce returns some clauses, and rejects one whose first word has come before.
func eachOnce[C syntax.Tree](b *builder, clauses []C) []C {
	seen := map[string]bool{}
	for _, clause := range clauses {
		word := strings.ToUpper(clause.GetStart().GetText())
		if seen[word] {
			b.Reject(clause, "DUPLICATE_CLAUSES", "The %s clause appears twice.", word)
		}
		seen[word] = true
	}
	return clauses
}

// defaultCollation accepts only the collation that is the default anyway.
func (b *builder) defaultCollation(t g.IDefaultCollationContext) {
	if !strings.EqualFold(b.Name(t.Name()), "UTF8_BINARY") {
		b.NotImplemented(t, "DEFAULT COLLATION; give each column a COLLATE of its own")
	}
}

func (b *builder) createDatabase(t *g.CreateDatabaseContext) statement.Statement {
	s := &statement.CreateDatabase{Database: b.name(t.QualifiedName()), IfNotExists: t.IfNotExists() != nil}
	for _, clause := range eachOnce(b, t.AllDatabaseClause()) {
		switch {
		case clause.Comment() != nil:
			s.Comment = b.Comment(clause.Comment())
		case clause.Location() != nil:
			if s.Location != "" {
				b.Reject(clause, "DUPLICATE_CLAUSES", "The LOCATION clause appears twice.")
			}
			s.Location = b.String(clause.Location().Text())
		case clause.DefaultCollation() != nil:
			b.defaultCollation(clause.DefaultCollation())
		default:
			s.Properties = b.properties(clause.Properties())
		}
	}
	return s
}

func lifetime(temporary, global bool) statement.Lifetime {
	switch {
	case global:
		return statement.GlobalTemporary
	case temporary:
		return statement.Temporary
	default:
		return statement.Permanent
	}
}

func (b *builder) createView(t *g.CreateViewContext) statement.Statement {
	s := &statement.CreateView{
		View: b.name(t.QualifiedName()), Lifetime: lifetime(t.TEMPORARY() != nil, t.GLOBAL() != nil),
		Replace: t.OrReplace() != nil, IfNotExists: t.IfNotExists() != nil,
		Columns: syntax.Each(t.AllViewColumn(), func(c g.IViewColumnContext) statement.ViewColumn {
			return statement.ViewColumn{Name: b.Label(c.Label()), Comment: b.Comment(c.Comment())}
		}),
		Query: b.query(t.Query()), Text: b.Original(t.Query()),
	}

	for _, clause := range eachOnce(b, t.AllViewClause()) {
		switch {
		case clause.Comment() != nil:
			s.Comment = b.Comment(clause.Comment())
		case clause.SchemaBinding() != nil:
			s.SchemaMode = b.schemaMode(clause.SchemaBinding())
		case clause.DefaultCollation() != nil:
			b.defaultCollation(clause.DefaultCollation())
		case clause.PARTITIONED() != nil:
			b.notAllowed(clause, "CREATE VIEW ... PARTITIONED ON")
		default:
			s.Properties = b.properties(clause.Properties())
		}
	}

	switch temporary := s.Lifetime != statement.Permanent; {
	case s.Replace && s.IfNotExists:
		b.Reject(t.IfNotExists(), "_LEGACY_ERROR_TEMP_0052", "OR REPLACE and IF NOT EXISTS contradict each other.")
	case temporary && s.IfNotExists:
		b.Reject(t.IfNotExists(), "_LEGACY_ERROR_TEMP_0053",
			"A temporary view cannot be created with IF NOT EXISTS; use OR REPLACE.")
	case temporary && len(s.View.Parts) > 1:
		b.Reject(t.QualifiedName(), "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
			"A temporary view's name cannot be qualified.")
	case temporary && s.SchemaMode != "":
		b.Reject(t, "UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE",
			"Only a permanent view can have WITH SCHEMA.")
	}
	return s
}

func (b *builder) schemaMode(t g.ISchemaBindingContext) string {
	return strings.TrimPrefix(b.Keywords(t), "WITH SCHEMA ")
}

func (b *builder) functionName(tree g.IQualifiedNameContext, temporary bool) statement.Name {
	name := b.name(tree)
	if temporary && len(name.Parts) > 1 {
		b.Reject(tree, "INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE",
			"A temporary function's name cannot be qualified.")
	}
	return name
}

func (b *builder) createFunction(t *g.CreateFunctionContext) statement.Statement {
	s := &statement.CreateFunction{
		Function: b.functionName(t.QualifiedName(), t.TEMPORARY() != nil), Temporary: t.TEMPORARY() != nil,
		Replace: t.OrReplace() != nil, IfNotExists: t.IfNotExists() != nil,
		Parameters: syntax.Each(t.AllColumnDefinition(), b.functionParameter),
		IsTable:    t.TABLE() != nil, Columns: syntax.Each(t.AllSchemaField(), b.SchemaField),
	}

	if s.IfNotExists && s.Replace {
		b.Reject(t.IfNotExists(), "INVALID_SQL_SYNTAX.CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE",
			"OR REPLACE and IF NOT EXISTS contradict each other.")
	}
	if s.IfNotExists && s.Temporary {
		b.Reject(t.IfNotExists(), "INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS",
			"A temporary function cannot be created with IF NOT EXISTS; use OR REPLACE.")
	}

	if t.DataType() != nil {
		s.Returns = b.Type(t.DataType())
	}
	for _, trait := range t.AllRoutineTrait() {
		switch words := b.Keywords(trait); {
		case trait.Comment() != nil:
			s.Comment = b.Comment(trait.Comment())
		case trait.DETERMINISTIC() != nil:
			s.Deterministic = new(trait.NOT() == nil)
		case trait.CONTAINS() != nil || trait.READS() != nil:
			s.DataAccess = words
		case words != "LANGUAGE SQL" && words != "CALLED ON NULL INPUT" && words != "SQL SECURITY DEFINER":
			b.notAllowed(trait, words)
		}
	}

	if t.Query() != nil {
		s.Query = b.query(t.Query())
		s.Text = b.Original(t.Query())
	} else {
		s.Expr = b.expression(t.Expression())
		s.Text = b.Original(t.Expression())
	}
	return s
}

func (b *builder) functionParameter(t g.IColumnDefinitionContext) statement.Column {
	for _, option := range t.AllColumnOption() {
		switch option.(type) {
		case *g.GeneratedOptionContext, *g.IdentityColumnOptionContext:
			b.Reject(option, "INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_GENERATED_COLUMNS_AS_PARAMETERS",
				"A function's parameter cannot be generated.")
		case *g.ConstraintOptionContext:
			b.Reject(option, "INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_COLUMN_CONSTRAINTS",
				"A function's parameter cannot have a constraint.")
		}
	}
	return b.columnDefinition(t)
}

package parser

import (
	"strconv"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/types"
)

// columnDefinition reads a column that has no place to be moved to. Its constraints are left to the caller.
func (b *builder) columnDefinition(t g.IColumnDefinitionContext) statement.Column {
	for _, option := range t.AllColumnOption() {
		if _, moves := option.(*g.PositionOptionContext); moves {
			b.Unexpected(option.GetStart())
		}
	}
	return b.column(b.Label(t.Label()), t.DataType(), t.AllColumnOption())
}

func (b *builder) column(name string, dataType g.IDataTypeContext, options []g.IColumnOptionContext) statement.Column {
	c := statement.Column{Field: types.Field{Name: name, Type: b.Type(dataType), Nullable: true}}
	for _, option := range options {
		switch o := option.(type) {
		case *g.NotNullOptionContext:
			c.Nullable = false
		case *g.DefaultOptionContext:
			c.Default = b.storedExpression(o.Expression())
		case *g.CommentOptionContext:
			c.Comment = b.Comment(o.Comment())
		case *g.GeneratedOptionContext:
			b.checkNotGenerated(c, o)
			c.Generated = b.storedExpression(o.Expression())
		case *g.IdentityColumnOptionContext:
			b.checkNotGenerated(c, o)
			c.Identity = b.identity(o, c.Type)
		case *g.PositionOptionContext:
			c.Position = b.position(o.ColumnPosition())
		}
	}
	return c
}

func (b *builder) checkNotGenerated(c statement.Column, option syntax.Tree) {
	if isGenerated(c) {
		b.Reject(option, "CREATE_TABLE_COLUMN_DESCRIPTOR_DUPLICATE", "`%s` has GENERATED twice.", c.Name)
	}
}

func (b *builder) identity(t *g.IdentityColumnOptionContext, of *types.Type) *statement.Identity {
	if !of.Equal(types.Long) && !of.Equal(types.Int) {
		b.Reject(t, "IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE", "An identity column is a BIGINT, not %s.", of.SQL())
	}
	identity := &statement.Identity{Start: 1, Step: 1, ByDefault: t.DEFAULT() != nil}
	seen := map[*int64]bool{}
	for _, option := range t.AllIdentityOption() {
		setting := &identity.Step
		if option.START() != nil {
			setting = &identity.Start
		}
		if seen[setting] {
			b.Reject(option, "IDENTITY_COLUMNS_DUPLICATED_SEQUENCE_GENERATOR_OPTION",
				"%s is given twice.", strings.ToUpper(option.GetStart().GetText()))
		}
		seen[setting] = true
		*setting = b.wholeNumber(option.SignedNumber())
	}
	if identity.Step == 0 {
		b.Reject(t, "IDENTITY_COLUMNS_ILLEGAL_STEP", "An identity column cannot INCREMENT BY 0.")
	}
	return identity
}

func (b *builder) wholeNumber(t g.ISignedNumberContext) int64 {
	n, err := strconv.ParseInt(strings.TrimRight(t.GetText(), "Ll"), 10, 64)
	if err != nil {
		b.Reject(t, "INVALID_NUMERIC_LITERAL_RANGE", "%s is not a BIGINT.", t.GetText())
	}
	return n
}

func (b *builder) position(t g.IColumnPositionContext) statement.Position {
	if t.Name() == nil {
		return statement.Position{First: true}
	}
	return statement.Position{After: b.Name(t.Name())}
}

// constraintTree is a constraint of a table, or of one column.
type constraintTree interface {
	syntax.Tree
	Name() g.INameContext
	Check() g.ICheckContext
	PRIMARY() antlr.TerminalNode
	UNIQUE() antlr.TerminalNode
	References() g.IReferencesContext
	AllConstraintTrait() []g.IConstraintTraitContext
}

func (b *builder) constraint(t constraintTree) statement.Constraint {
	c := statement.Constraint{Kind: "FOREIGN KEY", Span: b.Span(t)}
	if t.Name() != nil {
		c.Name = b.Name(t.Name())
	}
	switch {
	case t.Check() != nil:
		c.Kind = "CHECK"
		c.Check = b.storedExpression(t.Check().Expression())
	case t.PRIMARY() != nil:
		c.Kind = "PRIMARY KEY"
	case t.UNIQUE() != nil:
		c.Kind = "UNIQUE"
	default:
		c.References = b.Span(t.References().QualifiedName()).Fragment()
		if columns := t.References().NameList(); columns != nil {
			c.References += " " + b.Span(columns).Fragment()
		}
	}
	if ofTable, ok := t.(g.ITableConstraintContext); ok && ofTable.NameList() != nil {
		c.Columns = b.NameList(ofTable.NameList())
	}

	// A CHECK is always enforced, and a key never is.
	for _, trait := range t.AllConstraintTrait() {
		isEnforced := trait.NOT() == nil
		if trait.ENFORCED() != nil && isEnforced != (c.Check != nil) {
			b.Reject(trait, "UNSUPPORTED_CONSTRAINT_CHARACTERISTIC", "%s cannot be %s.", c.Kind, b.Keywords(trait))
		}
	}
	return c
}

func (b *builder) columnConstraints(options []g.IColumnOptionContext) (constraints []statement.Constraint) {
	for _, option := range options {
		if o, ok := option.(*g.ConstraintOptionContext); ok {
			constraints = append(constraints, b.constraint(o))
		}
	}
	return constraints
}

// clustering returns the columns of CLUSTER BY, of which NONE has none.
func (b *builder) clustering(t g.IClusteringContext) []statement.Name {
	if t.Word() == nil {
		return b.columnList(t.ColumnList())
	}
	switch b.Keywords(t.Word()) {
	case "NONE":
	case "AUTO":
		b.NotImplemented(t, "CLUSTER BY AUTO; name the columns")
	default:
		b.Reject(t.Word(), "PARSE_SYNTAX_ERROR", "The columns of CLUSTER BY go in parentheses.")
	}
	return nil
}

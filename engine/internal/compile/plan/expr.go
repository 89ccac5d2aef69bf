// Package plan holds expressions and logical plans, under Spark's names and with Spark's text.
//
// Nodes are immutable pointers. The parser builds them from unresolved parts,
// which the analyzer replaces. A column is known by its ID, never by position.
package plan

import (
	"cmp"
	"time"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Expr is an expression.
type Expr interface {
	Children() []Expr
	WithChildren([]Expr) Expr
	// Type is nil until the expression is resolved.
	Type() *types.Type
	Nullable() bool
	Span() sqlerr.Span
}

// Origin is the SQL text that a node came from. It survives rewrites and never affects equality.
type Origin struct{ At sqlerr.Span }

// Span returns the node's place in the SQL text.
func (o Origin) Span() sqlerr.Span { return o.At }

// ID identifies a column, a subquery or a CTE within a statement. Zero is none.
type ID int

// IDs hands out the ids of one statement.
type IDs struct {
	last    ID
	claimed map[ID]bool
}

// Next returns an unused id.
func (ids *IDs) Next() ID {
	ids.last++
	return ids.last
}

// Claim reports whether it is the first call for an id, and so tells an original from its copies.
func (ids *IDs) Claim(id ID) bool {
	if ids.claimed == nil {
		ids.claimed = map[ID]bool{}
	}
	isFirst := !ids.claimed[id]
	ids.claimed[id] = true
	return isFirst
}

// Alias names e as a new column.
func (ids *IDs) Alias(e Expr, name string) *Alias {
	return &Alias{Origin: Origin{e.Span()}, Child: e, Name: name, ID: ids.Next()}
}

// Attribute returns a new column.
func (ids *IDs) Attribute(name string, t *types.Type, nullable bool) *Attribute {
	return &Attribute{ID: ids.Next(), Name: name, T: t, Null: nullable}
}

// Attributes returns a new column for each field.
func (ids *IDs) Attributes(fields []types.Field) []*Attribute {
	attrs := make([]*Attribute, len(fields))
	for i, f := range fields {
		attrs[i] = ids.Attribute(f.Name, f.Type, f.Nullable)
		attrs[i].Metadata = f.Metadata
	}
	return attrs
}

// Mode is what an operation does about overflow and bad input.
type Mode uint8

// ANSI raises an error, Legacy does as Spark does with ANSI mode off, and Try gives NULL.
const (
	ANSI Mode = iota
	Legacy
	Try
)

// Env is what analysis binds into casts and calls, so that evaluation needs no session.
type Env struct {
	Mode              Mode // of this operation
	ANSI              bool // the setting, which chooses the rules of coercion even where Mode is Try
	Zone              *time.Location
	Now               int64 // when the statement began, in microseconds
	CaseSensitive     bool
	LastKeyWins       bool   // in a map that is given one key twice
	LegacyTime        bool   // datetime patterns are Spark 2's
	WritesNullFields  bool   // in JSON, unless an option says otherwise
	Catalog, Database string // the current ones
}

// ZoneOf returns the zone whose clocks show a value of type t.
func (env Env) ZoneOf(t *types.Type) *time.Location {
	if t.Kind == types.TimestampKind {
		return env.Zone
	}
	return time.UTC
}

// SessionMode returns the Mode that the ANSI setting implies.
func (env Env) SessionMode() Mode {
	if env.ANSI {
		return ANSI
	}
	return Legacy
}

// leafExpr is embedded in expressions that have no children.
type leafExpr struct{}

func (leafExpr) Children() []Expr { return nil }

// Literal is a constant, boxed as in package vec.
type Literal struct {
	Origin
	leafExpr
	Value any
	T     *types.Type
	Zone  *time.Location // in which a TIMESTAMP is written; nil for UTC
	// Folded is the argument that binding computed this from, and by which a column is still named.
	Folded Expr
}

// The Boolean constants.
var (
	True  = Lit(true, types.Boolean)
	False = Lit(false, types.Boolean)
)

// Lit returns a literal. A nil value is NULL.
func Lit(value any, t *types.Type) *Literal { return &Literal{Value: value, T: t} }

func (e *Literal) WithChildren([]Expr) Expr { return e }
func (e *Literal) Type() *types.Type        { return e.T }
func (e *Literal) Nullable() bool           { return e.Value == nil }

// Attribute refers to a column of an operator's input.
type Attribute struct {
	Origin
	leafExpr
	ID        ID
	Name      string
	T         *types.Type
	Null      bool
	Qualifier []string // the table or alias through which a name reaches it
	// Declared is the CHAR or VARCHAR type of a column that is read as a STRING, and otherwise nil.
	Declared *types.Type
	Metadata string // as in types.Field
}

func (e *Attribute) WithChildren([]Expr) Expr { return e }
func (e *Attribute) Type() *types.Type        { return e.T }
func (e *Attribute) Nullable() bool           { return e.Null }

// AsNullable returns e as it is seen on the optional side of an outer join.
func (e *Attribute) AsNullable() *Attribute {
	if e.Null {
		return e
	}
	return Edit(e, func(c *Attribute) { c.Null = true })
}

// Alias defines a column. The analyzer gives it its ID.
type Alias struct {
	Origin
	Child Expr
	Name  string
	ID    ID
	// Only a DataFrame gives these to the column. Without Metadata, one that is renamed keeps its own.
	Qualifier []string
	Metadata  string
}

func (e *Alias) Children() []Expr           { return []Expr{e.Child} }
func (e *Alias) WithChildren(c []Expr) Expr { return Edit(e, func(e *Alias) { e.Child = c[0] }) }
func (e *Alias) Type() *types.Type          { return e.Child.Type() }
func (e *Alias) Nullable() bool             { return e.Child.Nullable() }

// Attribute returns a reference to the column that e defines.
func (e *Alias) Attribute() *Attribute {
	attr := &Attribute{Origin: e.Origin, ID: e.ID, Name: e.Name, T: e.Type(), Null: e.Nullable()}
	attr.Qualifier, attr.Metadata = e.Qualifier, e.Metadata
	if renamed, ok := e.Child.(*Attribute); ok {
		attr.Declared = renamed.Declared
		attr.Metadata = cmp.Or(e.Metadata, renamed.Metadata)
	}
	return attr
}

// Cast converts a value. The analyzer sets Env; the parser sets only Env.Mode, to Try for TRY_CAST.
type Cast struct {
	Origin
	Child    Expr
	To       *types.Type
	Env      Env
	Explicit bool // written by the user, and so part of the column's name
	// IntoColumn names the column of a table, if the value is on its way into one.
	IntoColumn string
}

func (e *Cast) Children() []Expr           { return []Expr{e.Child} }
func (e *Cast) WithChildren(c []Expr) Expr { return Edit(e, func(e *Cast) { e.Child = c[0] }) }
func (e *Cast) Type() *types.Type          { return e.To }

func (e *Cast) Nullable() bool {
	return e.Child.Nullable() || !e.Total() && (e.Env.Mode != ANSI || e.Child.Type().Kind == types.VariantKind)
}

// Total reports whether the cast has an answer for every value.
func (e *Cast) Total() bool {
	from, to := e.Child.Type(), e.To
	return from != nil && (coerce.Lossless(from, to) || from.IsNumeric() && to.IsFloating() ||
		to.Kind == types.StringKind && from.Kind != types.VariantKind)
}

// GetField takes a field of a STRUCT, or the field of every element of an ARRAY of them.
type GetField struct {
	Origin
	Child Expr
	Index int
	Name  string // as the user spelled it
}

func (e *GetField) Children() []Expr           { return []Expr{e.Child} }
func (e *GetField) WithChildren(c []Expr) Expr { return Edit(e, func(e *GetField) { e.Child = c[0] }) }

func (e *GetField) Type() *types.Type {
	t := e.Child.Type()
	if t.Kind == types.ArrayKind {
		field := t.Elem.Fields[e.Index]
		return types.Array(field.Type, t.ElemNull || field.Nullable)
	}
	return t.Fields[e.Index].Type
}

func (e *GetField) Nullable() bool {
	t := e.Child.Type()
	return e.Child.Nullable() || t.Kind == types.StructKind && t.Fields[e.Index].Nullable
}

// SortOrder is one key of an ordering.
type SortOrder struct {
	Origin
	Child      Expr
	Descending bool
	NullsFirst bool
}

// Ascending returns Spark's default order of e.
func Ascending(e Expr) *SortOrder { return &SortOrder{Child: e, NullsFirst: true} }

func (e *SortOrder) Children() []Expr  { return []Expr{e.Child} }
func (e *SortOrder) Type() *types.Type { return e.Child.Type() }
func (e *SortOrder) Nullable() bool    { return e.Child.Nullable() }

func (e *SortOrder) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *SortOrder) { e.Child = c[0] })
}

// Edit returns a changed copy of a node or an expression.
func Edit[T any](node *T, change func(*T)) *T {
	c := *node
	change(&c)
	return &c
}

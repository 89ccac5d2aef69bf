package plan

import (
	"strings"

	"matchbook/engine/internal/compile/plan/tree"
)

// FrameID tells the DataFrames of a client apart. Zero is none.
type FrameID int64

// DataFrame marks the plan of one DataFrame, so that a Name can say which it was taken from. It leaves no operator.
type DataFrame struct {
	Origin
	NoExprs
	unresolvedNode
	ID FrameID
	// Pinned names its entry in the cache, if its rows can differ from run to run, and so no plan can match them.
	Pinned []string
	Child  Node
}

func (n *DataFrame) Children() []Node      { return []Node{n.Child} }
func (n *DataFrame) WithExprs([]Expr) Node { return n }
func (n *DataFrame) Spell(Style) string    { return "DataFrame" }

func (n *DataFrame) WithChildren(c []Node) Node {
	return Edit(n, func(n *DataFrame) { n.Child = c[0] })
}

// WithoutFrames returns a parsed plan as it is shown, with no DataFrame among its operators.
func WithoutFrames(parsed Node) Node {
	return tree.Up(parsed, func(n Node) Node {
		if frame, ok := n.(*DataFrame); ok {
			return frame.Child
		}
		return n
	})
}

// Macro is an operator that stands for others, which can be chosen only once the columns of its inputs are known.
type Macro struct {
	Origin
	unresolvedNode
	Name   string
	Args   []Expr // all that it was given, to be shown and searched
	Inputs []Node
	// Expand returns a parsed plan over the expansion's inputs, in which each may stand once.
	Expand func(Expansion) (Node, error)
	// KeepsColumns says that each column, though computed anew, counts as the input's in the same position.
	KeepsColumns bool
}

func (n *Macro) Children() []Node           { return n.Inputs }
func (n *Macro) WithChildren(c []Node) Node { return Edit(n, func(n *Macro) { n.Inputs = c }) }
func (n *Macro) Exprs() []Expr              { return n.Args }
func (n *Macro) WithExprs([]Expr) Node      { return n }
func (n *Macro) Spell(s Style) string       { return Line(n.Name, Joined(s, n.Args, ", ")) }

// Expansion is what the analyzer tells a Macro.
type Expansion interface {
	// Input returns a leaf that stands for an input, and has its Output.
	Input(i int) Node
	// Same reports whether two names are one to the session.
	Same(a, b string) bool
	// Key is equal for such names.
	Key(name string) string
	// Resolve analyzes an expression over the inputs, so that it can be looked at.
	Resolve(e Expr) (Expr, error)
	// Rows runs a parsed query over the inputs, and returns its first rows.
	Rows(query Node, limit int) (columns []*Attribute, rows [][]any, err error)
	// Env is what decides the rules of coercion.
	Env() Env
	// MaxColumns returns how many columns a pivot and a transpose may make of a column's values.
	MaxColumns() (pivoted, transposed int)
}

// UpdateFields is a STRUCT with some of its fields set or dropped, one after another.
type UpdateFields struct {
	Origin
	unresolvedExpr
	Struct  Expr
	Updates []FieldUpdate
}

// FieldUpdate sets the field at the end of a path, or drops it if Value is nil.
type FieldUpdate struct {
	Path  []string
	Value Expr
}

func (e *UpdateFields) Children() []Expr {
	children := []Expr{e.Struct}
	for _, update := range e.Updates {
		children = append(children, optional(update.Value)...)
	}
	return children
}

func (e *UpdateFields) WithChildren(c []Expr) Expr {
	updated := &UpdateFields{Origin: e.Origin, Struct: take(&c, 1)[0]}
	for _, update := range e.Updates {
		update.Value = first(take(&c, len(optional(update.Value))))
		updated.Updates = append(updated.Updates, update)
	}
	return updated
}

// Spell writes e as Spark does, with a call inside a call for each step of a path.
func (e *UpdateFields) Spell(s Style) string {
	whole := s.Write(e.Struct)
	parts := []string{whole}
	for _, update := range e.Updates {
		text := "dropfield()"
		if update.Value != nil {
			text = "WithField(" + s.Write(update.Value) + ")"
		}
		for depth := len(update.Path) - 1; depth > 0; depth-- {
			inner := whole + "." + strings.Join(update.Path[:depth], ".")
			text = "WithField(update_fields(" + inner + ", " + text + "))"
		}
		parts = append(parts, text)
	}
	return "update_fields(" + strings.Join(parts, ", ") + ")"
}

package plan

import (
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/types"
)

// Function is what plans need to know of a function's descriptor.
type Function interface {
	// Spell writes a call, given its arguments already written in the same style.
	Spell(c *Call, args []string, style Style) string
}

// Traits are the properties of a call that rules ask about.
type Traits struct {
	Name           string // the function's own name, whichever alias was used
	Strict         bool   // NULL whenever an argument is
	CanFail        bool   // may raise an error for some arguments
	Random         bool   // differs from one evaluation to the next
	Observing      bool   // a condition that is always true, and Random only so that it stays where it sees every row
	Contextual     bool   // depends on the clock or the session, but is fixed within a statement
	OrderSensitive bool   // an aggregate whose result depends on the order of its input
	InputFile      bool   // tells of the file that a row came from, so the optimizer hands it to the scan
	External       bool   // runs the user's own code, so only on the query's rows, and never while planning
}

// FindInputFile returns a call, among n's own expressions, that tells of a row's file.
func FindInputFile(n Node) (found *Call, ok bool) {
	matches := func(e Expr) bool {
		found, _ = e.(*Call)
		return found != nil && found.Traits.InputFile
	}
	ok = slices.ContainsFunc(n.Exprs(), func(e Expr) bool { return tree.Any(e, matches) })
	return found, ok
}

// Nullability says when a call can be NULL.
type Nullability uint8

// MaybeNull is always safe; the others let the optimizer do more.
const (
	MaybeNull Nullability = iota
	NullIfArgIs
	NeverNull
	NullIfFirstIs
)

// Call is a resolved call of a function or an operator.
type Call struct {
	Origin
	Fn     Function
	Name   string // the name that the user called it by, in lower case
	Args   []Expr
	T      *types.Type
	Null   Nullability
	Env    Env
	Traits Traits

	Nameless bool // as in UnresolvedCall; it changes only how the call is spelled
}

func (e *Call) Children() []Expr           { return e.Args }
func (e *Call) WithChildren(c []Expr) Expr { return Edit(e, func(e *Call) { e.Args = c }) }
func (e *Call) Type() *types.Type          { return e.T }

func (e *Call) Nullable() bool {
	if e.Null == NullIfFirstIs {
		return e.Args[0].Nullable()
	}
	return e.Null == MaybeNull || e.Null == NullIfArgIs && AnyNullable(e.Args)
}

// Replaced is a call that is defined as another expression. It is spelled as
// Shown, which is not a child, until the optimizer puts Impl in its place.
type Replaced struct {
	Origin
	Shown *Call
	Impl  Expr
}

func (e *Replaced) Children() []Expr           { return []Expr{e.Impl} }
func (e *Replaced) WithChildren(c []Expr) Expr { return Edit(e, func(e *Replaced) { e.Impl = c[0] }) }
func (e *Replaced) Type() *types.Type          { return e.Impl.Type() }
func (e *Replaced) Nullable() bool             { return e.Impl.Nullable() }

// AggCall is a call of an aggregate or window function. Its children are the
// call's arguments, then Order, then Filter; the Call itself is not one.
type AggCall struct {
	Origin
	Call        *Call
	Distinct    bool
	IgnoreNulls bool
	Order       []*SortOrder // WITHIN GROUP
	Filter      Expr         // may be nil
}

func (e *AggCall) Type() *types.Type { return e.Call.T }
func (e *AggCall) Nullable() bool    { return e.Call.Nullable() }

func (e *AggCall) Children() []Expr {
	return slices.Concat(e.Call.Args, Exprs(e.Order), optional(e.Filter))
}

func (e *AggCall) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *AggCall) {
		e.Call = e.Call.WithChildren(take(&c, len(e.Call.Args))).(*Call)
		e.Order = As[*SortOrder](take(&c, len(e.Order)))
		e.Filter = first(c)
	})
}

// WindowCall is a function OVER a window. Its children are those of Fn, and then those of Spec;
// Fn itself is not one, so a search for aggregates does not find it.
type WindowCall struct {
	Origin
	Fn   *AggCall
	Spec WindowSpec
}

// WindowSpec is the rows that a window function sees.
type WindowSpec struct {
	Partition []Expr
	Order     []*SortOrder
	Frame     *Frame // nil until analysis, if none was written
}

// Frame is the run of a partition's rows between two bounds.
type Frame struct {
	Rows         bool // counted in rows, and not by the value of the order key
	Lower, Upper Bound
}

// Bound is one end of a Frame. Offset is set for Preceding and Following, and is a Literal after analysis.
type Bound struct {
	Kind   BoundKind
	Offset Expr
	// Written is the Offset as it was before coercion, if that changed its type. Spark names the column by it.
	Written Expr
	// Edge, in a resolved RANGE frame with an Offset, is the order key moved by it.
	Edge Expr
}

// BoundKind is where a Bound lies. The kinds are in order.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

func (e *WindowCall) Type() *types.Type { return e.Fn.Type() }
func (e *WindowCall) Nullable() bool    { return e.Fn.Nullable() }

func (e *WindowCall) Children() []Expr {
	frame := e.Spec.Frame
	edges := slices.Concat(optional(frame.Lower.Edge), optional(frame.Upper.Edge))
	return slices.Concat(e.Fn.Children(), e.Spec.Partition, Exprs(e.Spec.Order), edges)
}

func (e *WindowCall) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *WindowCall) {
		e.Fn = e.Fn.WithChildren(take(&c, len(e.Fn.Children()))).(*AggCall)
		e.Spec.Partition = take(&c, len(e.Spec.Partition))
		e.Spec.Order = As[*SortOrder](take(&c, len(e.Spec.Order)))
		e.Spec.Frame = Edit(e.Spec.Frame, func(f *Frame) {
			f.Lower.Edge = first(take(&c, len(optional(f.Lower.Edge))))
			f.Upper.Edge = first(c)
		})
	})
}

// Exprs widens a slice of one kind of expression.
func Exprs[E Expr](items []E) []Expr {
	exprs := make([]Expr, len(items))
	for i, item := range items {
		exprs[i] = item
	}
	return exprs
}

// As narrows a slice of expressions that are all of type E.
func As[E Expr](exprs []Expr) []E {
	items := make([]E, len(exprs))
	for i, e := range exprs {
		items[i] = e.(E)
	}
	return items
}

// take removes the first n of *exprs and returns them.
func take(exprs *[]Expr, n int) []Expr {
	taken := (*exprs)[:n:n]
	*exprs = (*exprs)[n:]
	return taken
}

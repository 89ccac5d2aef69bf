package plan

import (
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Unresolved is implemented by the expressions and nodes that only the parser builds.
type Unresolved interface{ isUnresolved() }

// Placeholder is an expression that stands for a column while the analyzer arranges for that column to exist.
type Placeholder interface{ Placeholder() ID }

type unresolvedExpr struct{}

func (unresolvedExpr) isUnresolved()     {}
func (unresolvedExpr) Type() *types.Type { return nil }
func (unresolvedExpr) Nullable() bool    { return true }

// Name is a reference to a column, a field, a variable or a lambda's parameter.
type Name struct {
	Origin
	leafExpr
	unresolvedExpr
	Parts []string
	Frame FrameID // the DataFrame that the column was taken from, if any
	// IsMetadata is set for df.metadataColumn, which never means a column of the data.
	IsMetadata bool
}

func (e *Name) WithChildren([]Expr) Expr { return e }

// Star is * or target.*, less the columns in Except, and with those in Replace redefined in place.
type Star struct {
	Origin
	leafExpr
	unresolvedExpr
	Target  []string
	Except  [][]string
	Replace []*Alias
	Frame   FrameID // as in Name
	Pattern string  // if set, a regular expression that the whole of a column's name must match
}

func (e *Star) WithChildren([]Expr) Expr { return e }

// UnresolvedCall is a call by name. Operators are calls too, named by their symbol or keyword.
type UnresolvedCall struct {
	Origin
	unresolvedExpr
	Name        []string
	Given       Function // if set, the function came with the plan, and Name is only for messages
	Args        []Expr
	Distinct    bool
	Nulls       NullTreatment
	WithinGroup []*SortOrder
	Filter      Expr        // may be nil
	Over        *WindowSpec // nil unless OVER (...) follows
	OverName    string      // the window in OVER name
	Builtin     bool        // written as syntax, so that no user's function can shadow it
	Nameless    bool        // written without its name: -x for negative(x), and (a, b) for struct(a, b)
}

// NullTreatment is the IGNORE NULLS or RESPECT NULLS after a call.
type NullTreatment uint8

// The treatments.
const (
	NullsUnspecified NullTreatment = iota
	IgnoreNulls
	RespectNulls
)

// Builtin returns an unresolved call of a built-in function or operator.
func Builtin(at Origin, name string, args ...Expr) *UnresolvedCall {
	return &UnresolvedCall{Origin: at, Name: []string{name}, Args: args, Builtin: true}
}

// Nameless is Builtin for a function that is written without its name.
func Nameless(at Origin, name string, args ...Expr) *UnresolvedCall {
	return &UnresolvedCall{Origin: at, Name: []string{name}, Args: args, Builtin: true, Nameless: true}
}

func (e *UnresolvedCall) Children() []Expr {
	children := slices.Concat(e.Args, Exprs(e.WithinGroup), optional(e.Filter))
	if e.Over != nil {
		children = slices.Concat(children, e.Over.Partition, Exprs(e.Over.Order))
	}
	return children
}

func (e *UnresolvedCall) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *UnresolvedCall) {
		e.Args = take(&c, len(e.Args))
		e.WithinGroup = As[*SortOrder](take(&c, len(e.WithinGroup)))
		e.Filter = first(take(&c, len(optional(e.Filter))))
		if e.Over != nil {
			e.Over = &WindowSpec{
				Partition: take(&c, len(e.Over.Partition)),
				Order:     As[*SortOrder](c),
				Frame:     e.Over.Frame,
			}
		}
	})
}

// NamedArg is name => value.
type NamedArg struct {
	Origin
	unresolvedExpr
	Name  string
	Value Expr
}

func (e *NamedArg) Children() []Expr           { return []Expr{e.Value} }
func (e *NamedArg) WithChildren(c []Expr) Expr { return Edit(e, func(e *NamedArg) { e.Value = c[0] }) }

// Extract is child[key], or child.key with the key as a string literal.
type Extract struct {
	Origin
	unresolvedExpr
	Child, Key Expr
}

func (e *Extract) Children() []Expr { return []Expr{e.Child, e.Key} }

func (e *Extract) WithChildren(c []Expr) Expr {
	return &Extract{Origin: e.Origin, Child: c[0], Key: c[1]}
}

// UnresolvedLambda is (a, b) -> body.
type UnresolvedLambda struct {
	Origin
	unresolvedExpr
	Params []string
	Body   Expr
}

func (e *UnresolvedLambda) Children() []Expr { return []Expr{e.Body} }

func (e *UnresolvedLambda) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *UnresolvedLambda) { e.Body = c[0] })
}

// MultiAlias names the columns of a generator: explode(m) AS (k, v).
type MultiAlias struct {
	Origin
	unresolvedExpr
	Child Expr
	Names []string
}

func (e *MultiAlias) Children() []Expr { return []Expr{e.Child} }

func (e *MultiAlias) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *MultiAlias) { e.Child = c[0] })
}

// GroupingSets is one item of a GROUP BY that stands for several sets. The parser expands
// ROLLUP and CUBE into Sets. Its children are Keys.
type GroupingSets struct {
	Origin
	unresolvedExpr
	Keys []Expr  // in the order written, repeats included
	Sets [][]int // positions in Keys
}

func (e *GroupingSets) Children() []Expr { return e.Keys }

func (e *GroupingSets) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *GroupingSets) { e.Keys = c })
}

// maxCubeKeys keeps a CUBE, which doubles with each key, within what can be planned.
const maxCubeKeys = 16

// Subtotals returns the Sets of a CUBE, every subset of units, or of a ROLLUP, every prefix. The largest come first.
func Subtotals(units [][]int, cube bool) ([][]int, error) {
	if cube && len(units) > maxCubeKeys {
		return nil, sqlerr.NotImplemented("a CUBE of more than %d keys", maxCubeKeys)
	}
	sets := [][]int{nil}
	for _, unit := range slices.Backward(units) {
		longer := slice.Map(sets, func(set []int) []int { return slices.Concat(unit, set) })
		if !cube {
			sets = [][]int{nil}
		}
		sets = append(longer, sets...)
	}
	return sets, nil
}

// Ordinal is a whole number that stands alone in GROUP BY or ORDER BY. It counts from one.
type Ordinal struct {
	Origin
	leafExpr
	unresolvedExpr
	Position int
}

func (e *Ordinal) WithChildren([]Expr) Expr { return e }

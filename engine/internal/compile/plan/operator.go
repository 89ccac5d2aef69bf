package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan/tree"
)

// Project computes columns. Once resolved, each is an Attribute or an Alias.
type Project struct {
	Origin
	List  []Expr
	Child Node

	output outputCache
}

func (n *Project) Children() []Node        { return []Node{n.Child} }
func (n *Project) Exprs() []Expr           { return n.List }
func (n *Project) WithExprs(e []Expr) Node { return Edit(n, func(n *Project) { n.List = e }) }
func (n *Project) Spell(s Style) string    { return Line("Project", List(s, n.List)) }

func (n *Project) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return ToAttributes(n.List) })
}

func (n *Project) WithChildren(c []Node) Node {
	return Edit(n, func(n *Project) { n.Child = c[0] })
}

// Filter keeps the rows for which Cond is true.
type Filter struct {
	Origin
	Cond  Expr
	Child Node
}

func (n *Filter) Children() []Node           { return []Node{n.Child} }
func (n *Filter) WithChildren(c []Node) Node { return Edit(n, func(n *Filter) { n.Child = c[0] }) }
func (n *Filter) Exprs() []Expr              { return []Expr{n.Cond} }
func (n *Filter) WithExprs(e []Expr) Node    { return Edit(n, func(n *Filter) { n.Cond = e[0] }) }
func (n *Filter) Output() []*Attribute       { return n.Child.Output() }
func (n *Filter) Spell(s Style) string       { return Line("Filter", s.Write(n.Cond)) }

// Sort orders rows: all of them if Global, and otherwise within each partition, of which we have one.
type Sort struct {
	Origin
	Order  []*SortOrder
	Global bool
	Child  Node
}

func (n *Sort) Children() []Node           { return []Node{n.Child} }
func (n *Sort) WithChildren(c []Node) Node { return Edit(n, func(n *Sort) { n.Child = c[0] }) }
func (n *Sort) Exprs() []Expr              { return Exprs(n.Order) }
func (n *Sort) Output() []*Attribute       { return n.Child.Output() }
func (n *Sort) Spell(s Style) string {
	return Line("Sort", List(s, n.Order), strconv.FormatBool(n.Global))
}

func (n *Sort) WithExprs(e []Expr) Node {
	return Edit(n, func(n *Sort) { n.Order = As[*SortOrder](e) })
}

// GlobalLimit keeps the first N rows. After analysis N is an INT Literal.
type GlobalLimit struct {
	Origin
	N     Expr
	Child Node
}

func (n *GlobalLimit) Children() []Node     { return []Node{n.Child} }
func (n *GlobalLimit) Exprs() []Expr        { return []Expr{n.N} }
func (n *GlobalLimit) Output() []*Attribute { return n.Child.Output() }
func (n *GlobalLimit) Spell(s Style) string { return Line("GlobalLimit", s.Write(n.N)) }

func (n *GlobalLimit) WithChildren(c []Node) Node {
	return Edit(n, func(n *GlobalLimit) { n.Child = c[0] })
}

func (n *GlobalLimit) WithExprs(e []Expr) Node {
	return Edit(n, func(n *GlobalLimit) { n.N = e[0] })
}

// LocalLimit allows its input to stop after N rows.
type LocalLimit struct {
	Origin
	N     Expr
	Child Node
}

func (n *LocalLimit) Children() []Node     { return []Node{n.Child} }
func (n *LocalLimit) Exprs() []Expr        { return []Expr{n.N} }
func (n *LocalLimit) Output() []*Attribute { return n.Child.Output() }
func (n *LocalLimit) Spell(s Style) string { return Line("LocalLimit", s.Write(n.N)) }

func (n *LocalLimit) WithChildren(c []Node) Node {
	return Edit(n, func(n *LocalLimit) { n.Child = c[0] })
}

func (n *LocalLimit) WithExprs(e []Expr) Node {
	return Edit(n, func(n *LocalLimit) { n.N = e[0] })
}

// Limit returns LIMIT n as Spark plans it.
func Limit(at Origin, n Expr, child Node) Node {
	return &GlobalLimit{Origin: at, N: n, Child: &LocalLimit{Origin: at, N: n, Child: child}}
}

// Count returns the N of a resolved limit or offset.
func Count(n Expr) int { return int(n.(*Literal).Value.(int32)) }

// Offset drops the first N rows.
type Offset struct {
	Origin
	N     Expr
	Child Node
}

func (n *Offset) Children() []Node           { return []Node{n.Child} }
func (n *Offset) WithChildren(c []Node) Node { return Edit(n, func(n *Offset) { n.Child = c[0] }) }
func (n *Offset) Exprs() []Expr              { return []Expr{n.N} }
func (n *Offset) WithExprs(e []Expr) Node    { return Edit(n, func(n *Offset) { n.N = e[0] }) }
func (n *Offset) Output() []*Attribute       { return n.Child.Output() }
func (n *Offset) Spell(s Style) string       { return Line("Offset", s.Write(n.N)) }

// Distinct drops repeated rows.
type Distinct struct {
	Origin
	NoExprs
	Child Node
}

func (n *Distinct) Children() []Node      { return []Node{n.Child} }
func (n *Distinct) WithExprs([]Expr) Node { return n }
func (n *Distinct) Output() []*Attribute  { return n.Child.Output() }
func (n *Distinct) Spell(Style) string    { return "Distinct" }

func (n *Distinct) WithChildren(c []Node) Node {
	return Edit(n, func(n *Distinct) { n.Child = c[0] })
}

// AnonymousSubquery is Spark's alias for a subquery that has none. Plans show it, and messages do not.
const AnonymousSubquery = "__auto_generated_subquery_name"

// SubqueryAlias gives a relation a name.
type SubqueryAlias struct {
	Origin
	NoExprs
	Name    []string
	Columns []string // new names for its columns; the analyzer turns them into a Project
	Child   Node

	output outputCache
}

func (n *SubqueryAlias) Children() []Node      { return []Node{n.Child} }
func (n *SubqueryAlias) WithExprs([]Expr) Node { return n }
func (n *SubqueryAlias) Spell(Style) string    { return Line("SubqueryAlias", strings.Join(n.Name, ".")) }

func (n *SubqueryAlias) WithChildren(c []Node) Node {
	return Edit(n, func(n *SubqueryAlias) { n.Child = c[0] })
}

func (n *SubqueryAlias) Output() []*Attribute {
	return n.output.get(func() []*Attribute {
		attrs, _ := tree.Map(n.Child.Output(), func(a *Attribute) *Attribute {
			return Edit(a, func(a *Attribute) { a.Qualifier = n.Name })
		})
		return attrs
	})
}

// View marks the plan that a view stands for.
type View struct {
	Origin
	NoExprs
	Name    []string
	Version string // changes when the view is defined anew
	Child   Node
}

func (n *View) Children() []Node           { return []Node{n.Child} }
func (n *View) WithChildren(c []Node) Node { return Edit(n, func(n *View) { n.Child = c[0] }) }
func (n *View) WithExprs([]Expr) Node      { return n }
func (n *View) Output() []*Attribute       { return n.Child.Output() }

func (n *View) Spell(s Style) string {
	return fmt.Sprintf("View (`%s`, %s)", strings.Join(n.Name, "`.`"), List(s, n.Output()))
}

// Generate pairs each row with the rows that a generator makes of it. The generator
// evaluates to an ARRAY of STRUCTs, whose fields become Attrs.
type Generate struct {
	Origin
	Generator Expr
	Outer     bool // keeps, with NULLs, a row that generates none
	Attrs     []*Attribute
	Child     Node

	output outputCache
}

func (n *Generate) Children() []Node       { return []Node{n.Child} }
func (n *Generate) Exprs() []Expr          { return []Expr{n.Generator} }
func (n *Generate) Produced() []*Attribute { return n.Attrs }

func (n *Generate) Output() []*Attribute {
	return n.output.get(func() []*Attribute { return slices.Concat(n.Child.Output(), n.Attrs) })
}

func (n *Generate) WithChildren(c []Node) Node {
	return Edit(n, func(n *Generate) { n.Child = c[0] })
}

func (n *Generate) WithExprs(e []Expr) Node {
	return Edit(n, func(n *Generate) { n.Generator = e[0] })
}

func (n *Generate) WithProduced(a []*Attribute) Node {
	return Edit(n, func(n *Generate) { n.Attrs = a })
}

func (n *Generate) Spell(s Style) string {
	return Line("Generate", s.Write(n.Generator), strconv.FormatBool(n.Outer), List(s, n.Attrs))
}

// Sample draws a number from 0 up to 1 for each row, and keeps those from Lower up to Upper.
type Sample struct {
	Origin
	NoExprs
	Lower, Upper float64
	Seed         int64
	Seeded       bool // by REPEATABLE; otherwise the analyzer draws a Seed
	Child        Node
}

func (n *Sample) Children() []Node           { return []Node{n.Child} }
func (n *Sample) WithChildren(c []Node) Node { return Edit(n, func(n *Sample) { n.Child = c[0] }) }
func (n *Sample) WithExprs([]Expr) Node      { return n }
func (n *Sample) Output() []*Attribute       { return n.Child.Output() }

func (n *Sample) Spell(Style) string {
	return fmt.Sprintf("Sample %s, %v, false, %d", choose(n.Lower == 0, "0.0", fmt.Sprint(n.Lower)), n.Upper, n.Seed)
}

// RepartitionByExpression is DISTRIBUTE BY. With one partition it moves no row.
type RepartitionByExpression struct {
	Origin
	Keys  []Expr
	Child Node
}

func (n *RepartitionByExpression) Children() []Node     { return []Node{n.Child} }
func (n *RepartitionByExpression) Exprs() []Expr        { return n.Keys }
func (n *RepartitionByExpression) Output() []*Attribute { return n.Child.Output() }

func (n *RepartitionByExpression) WithChildren(c []Node) Node {
	return Edit(n, func(n *RepartitionByExpression) { n.Child = c[0] })
}

func (n *RepartitionByExpression) WithExprs(e []Expr) Node {
	return Edit(n, func(n *RepartitionByExpression) { n.Keys = e })
}

func (n *RepartitionByExpression) Spell(s Style) string {
	return Line("RepartitionByExpression", List(s, n.Keys))
}

// ResolvedHint asks for a strategy in the nearest join above.
type ResolvedHint struct {
	Origin
	NoExprs
	Strategy Strategy
	Child    Node
}

func (n *ResolvedHint) Children() []Node      { return []Node{n.Child} }
func (n *ResolvedHint) WithExprs([]Expr) Node { return n }
func (n *ResolvedHint) Output() []*Attribute  { return n.Child.Output() }

func (n *ResolvedHint) WithChildren(c []Node) Node {
	return Edit(n, func(n *ResolvedHint) { n.Child = c[0] })
}

func (n *ResolvedHint) Spell(Style) string {
	return fmt.Sprintf("ResolvedHint (strategy=%s)", n.Strategy)
}

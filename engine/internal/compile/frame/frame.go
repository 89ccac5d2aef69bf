// Package frame has the operators of a DataFrame that SQL lacks. Each returns a parsed plan that is made of those
// that SQL has, mostly through a plan.Macro, since the choice depends on the input's columns.
package frame

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// input is the one input of a macro, once it is resolved.
type input struct {
	plan.Expansion
	node    plan.Node
	columns []*plan.Attribute
}

func macro(name string, child plan.Node, args []plan.Expr, expand func(input) (plan.Node, error)) *plan.Macro {
	return &plan.Macro{
		Name: name, Args: args, Inputs: []plan.Node{child},
		Expand: func(x plan.Expansion) (plan.Node, error) {
			node := x.Input(0)
			return expand(input{x, node, node.Output()})
		},
	}
}

func (in input) project(list []plan.Expr) (plan.Node, error) {
	return &plan.Project{List: list, Child: in.node}, nil
}

// named returns the columns that have a name, which is taken as it is, dots and all.
func (in input) named(name string) []*plan.Attribute {
	return slice.Keep(in.columns, func(c *plan.Attribute) bool { return in.Same(c.Name, name) })
}

// require is named for a name that some column must have.
func (in input) require(name string) ([]*plan.Attribute, error) {
	if found := in.named(name); len(found) > 0 {
		return found, nil
	}
	err := sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column named `%s` here.", name)
	return nil, err.Suggesting(name, slice.Map(in.columns, func(c *plan.Attribute) string { return c.Name }))
}

// chosen returns the set of the columns that some names stand for, or of all for no names. A field is not a column.
func (in input) chosen(names []plan.Expr) (plan.Set, error) {
	if len(names) == 0 {
		return plan.SetOf(in.columns), nil
	}
	set := plan.Set{}
	for _, name := range names {
		resolved, err := in.Resolve(name)
		if err != nil {
			return nil, err
		}
		if column, ok := resolved.(*plan.Attribute); ok {
			set[column.ID] = true
		}
	}
	return set, nil
}

// ParseName reads the name of a column as a DataFrame does. Only dots and backticks are special in it.
func ParseName(text string) (*plan.Name, error) {
	name := &plan.Name{}
	for rest, more := text, true; more; {
		part, after, ok := cutPart(rest)
		rest, more = strings.CutPrefix(after, ".")
		if !ok || !more && rest != "" {
			return nil, sqlerr.New("INVALID_ATTRIBUTE_NAME_SYNTAX", "%q is not the name of a column.", text).
				WithHint("Put backticks around a name that has a dot, and double a backtick inside them.")
		}
		name.Parts = append(name.Parts, part)
	}
	return name, nil
}

func cutPart(text string) (part, rest string, ok bool) {
	if !strings.HasPrefix(text, "`") {
		end := strings.IndexAny(text+".", ".`")
		return text[:end], text[end:], end > 0
	}
	var pieces []string
	for rest = text; strings.HasPrefix(rest, "`"); {
		part, rest, ok = strings.Cut(rest[1:], "`")
		pieces = append(pieces, part)
	}
	return strings.Join(pieces, "`"), rest, ok
}

func call(name string, args ...plan.Expr) *plan.UnresolvedCall {
	return plan.Builtin(plan.Origin{}, name, args...)
}

func column(name string) plan.Expr               { return &plan.Name{Parts: []string{name}} }
func as(e plan.Expr, name string) *plan.Alias    { return &plan.Alias{Child: e, Name: name} }
func cast(e plan.Expr, to *types.Type) plan.Expr { return &plan.Cast{Child: e, To: to} }
func text(value string) plan.Expr                { return plan.Lit(value, types.String) }
func double(value float64) plan.Expr             { return plan.Lit(value, types.Double) }
func integer(value int) plan.Expr                { return plan.Lit(int32(value), types.Int) }
func compare(a plan.Expr, op plan.Op, b plan.Expr) plan.Expr {
	return &plan.Compare{Op: op, Left: a, Right: b}
}

// shown returns names as the arguments that a plan's text shows.
func shown(names []string) []plan.Expr { return slice.Map(names, column) }

func without(columns []*plan.Attribute, set plan.Set) []*plan.Attribute {
	return slices.DeleteFunc(slices.Clone(columns), func(c *plan.Attribute) bool { return set[c.ID] })
}

func illegal(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(IllegalArgument, format, args...)
}

// IllegalArgument is the class of the error for an argument that is out of range, to which Spark gives none.
const IllegalArgument = "ILLEGAL_ARGUMENT"

// Package fn is the descriptor of a built-in function, and the adapters that lift plain Go
// functions over vectors.
package fn

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// Def is all there is to a function. It has one of Impl, Rewrite, Aggregate and Window, or
// leaves the choice to the Def that Overload picks.
type Def struct {
	Name     string
	Aliases  []string
	Doc      string
	Examples Examples
	Hidden   bool // reached only by syntax or by rewrites, and so not listed
	// BeyondSpark marks a name that is free in Spark, so that a stored function of that name comes first.
	BeyondSpark bool

	// Args is checked and coerced first. Overload may then pick another Def by the arguments,
	// whose own Args apply in turn; nil stays with this one.
	Args     Signature
	Overload func(*Site) *Def
	Open     bool // has no Args: Overload gets the arguments as they were written, named ones too
	// Prepare coerces and checks what Args cannot express, by changing the site's Args or Env.
	Prepare func(*Site) error
	Result  Result
	Null    plan.Nullability

	Collation Collating

	Impl Impl
	// DivisorFirst marks a division, whose dividend is not computed where the divisor makes it NULL.
	DivisorFirst bool
	// Rewrite defines the function as another expression. It is still spelled as a call of this
	// function, unless Inline is set.
	Rewrite func(*Site) plan.Expr
	Inline  bool
	// Generator marks an Impl whose result is an ARRAY of STRUCTs that stand for rows.
	Generator  bool
	OnlyInFrom bool // a Generator that no expression can call
	Aggregate  *Aggregate
	Window     *Window

	Parsing  *Parsing // nil unless the function parses a document
	Spelling Spelling // nil is name(a, b), by the name that was called

	Random     bool // differs from one evaluation to the next
	InputFile  bool // tells of the file that a row came from, so a scan answers for it
	Contextual bool // reads the clock or the session from the call's Env
	External   bool // runs the user's own code, as in plan.Traits
}

// Parsing marks a function that parses its first argument, which costs so much that calls should share the work.
type Parsing struct {
	// Several, if set, stands for calls that differ only in a literal second argument. It takes the document and
	// each of those, and gives a STRUCT of their answers.
	Several *Def
	// Prunable, if set, reports whether a call's STRUCT can lose some fields, and the others keep their values.
	Prunable func(*plan.Call) bool
}

// Examples maps SQL to its answer as the spark-sql command prints it. The SQL is an expression,
// or a whole query if it starts with SELECT.
type Examples map[string]string

// Result gives the type of a call whose arguments have been coerced.
type Result func(*Site) *types.Type

// Returns is the Result of a function that has one type.
func Returns(t *types.Type) Result { return func(*Site) *types.Type { return t } }

// SameAs is the Result of a function whose type is that of argument i.
func SameAs(i int) Result { return func(s *Site) *types.Type { return s.Type(i) } }

// Spelling writes a call from its written arguments.
type Spelling func(c *plan.Call, args []string, style plan.Style) string

// Spell implements plan.Function.
func (d *Def) Spell(c *plan.Call, args []string, style plan.Style) string {
	if d.Spelling != nil {
		return d.Spelling(c, args, style)
	}
	return Named(c.Name)(c, args, style)
}

// Named spells a call as name(a, b), whatever it was called by.
func Named(name string) Spelling {
	return func(_ *plan.Call, args []string, _ plan.Style) string {
		return name + "(" + strings.Join(args, ", ") + ")"
	}
}

// Infix spells a call as (a symbol b).
func Infix(symbol string) Spelling {
	return func(_ *plan.Call, args []string, _ plan.Style) string {
		return "(" + args[0] + " " + symbol + " " + args[1] + ")"
	}
}

// Template spells a call by a format with a %s, or a %[n]s, for each argument shown.
func Template(format string) Spelling {
	return func(_ *plan.Call, args []string, _ plan.Style) string {
		values := make([]any, len(args))
		for i, arg := range args {
			values[i] = arg
		}
		return fmt.Sprintf(format, values...)
	}
}

// Leading spells a call with no more than its first n arguments.
func Leading(n int) Spelling {
	return func(c *plan.Call, args []string, style plan.Style) string {
		return Named(c.Name)(c, args[:min(n, len(args))], style)
	}
}

// Capitals spells a call in capital letters, unless it was made by an alias.
func Capitals(c *plan.Call, args []string, style plan.Style) string {
	if c.Name != c.Traits.Name {
		return Named(c.Name)(c, args, style)
	}
	return Named(strings.ToUpper(c.Name))(c, args, style)
}

// Of returns the descriptor of a call.
func Of(c *plan.Call) *Def { return c.Fn.(*Def) }

// Names returns the function's name, and then its aliases.
func (d *Def) Names() []string { return append([]string{d.Name}, d.Aliases...) }

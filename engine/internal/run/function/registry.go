// Package function is the registry of built-in functions. Each family is a package below it
// that lists its descriptors in Defs.
package function

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/aggregate"
	"matchbook/engine/internal/run/function/arithmetic"
	"matchbook/engine/internal/run/function/bitwise"
	"matchbook/engine/internal/run/function/chrono"
	"matchbook/engine/internal/run/function/collection"
	"matchbook/engine/internal/run/function/digest"
	"matchbook/engine/internal/run/function/document"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/run/function/generator"
	"matchbook/engine/internal/run/function/logic"
	"matchbook/engine/internal/run/function/maths"
	"matchbook/engine/internal/run/function/random"
	"matchbook/engine/internal/run/function/regex"
	"matchbook/engine/internal/run/function/session"
	"matchbook/engine/internal/run/function/text"
	"matchbook/engine/internal/run/function/window"
	"matchbook/engine/sqlerr"
)

// Family is a group of related functions, and a section of the reference.
type Family struct {
	Title string
	Defs  []*fn.Def
}

// Families holds every built-in function, hidden ones too.
var Families = []Family{
	{"Comparisons and conditionals", logic.Defs},
	{"Arithmetic", arithmetic.Defs},
	{"Arrays, maps and structs", collection.Defs},
	{"Lambdas", collection.LambdaDefs},
	{"Strings", text.Defs},
	{"Patterns", regex.Defs},
	{"Dates and times", chrono.Defs},
	{"Mathematics", maths.Defs},
	{"Bits", bitwise.Defs},
	{"Hashes and ciphers", digest.Defs},
	{"Random values", random.Defs},
	{"Session, casts and errors", session.Defs},
	{"JSON, variants, CSV, XML, Avro and URLs", document.Defs},
	{"Aggregates", aggregate.Defs},
	{"Window functions", window.Defs},
	{"Generators", generator.Defs},
}

var byName = index()

func index() map[string]*fn.Def {
	defs := map[string]*fn.Def{}
	for _, family := range append(Families, Family{Defs: refusals()}) {
		for _, def := range family.Defs {
			for _, name := range def.Names() {
				if defs[name] != nil {
					panic("function: two descriptors are named " + name)
				}
				defs[name] = def
			}
		}
	}
	return defs
}

// Lookup finds a function or an operator by any of its names, in any letter case.
func Lookup(name string) (*fn.Def, bool) {
	def, ok := byName[strings.ToLower(name)]
	return def, ok
}

// All returns the descriptors that are not hidden, in order of name.
func All() []*fn.Def {
	var defs []*fn.Def
	for _, family := range Families {
		defs = append(defs, family.Defs...)
	}
	defs = slices.DeleteFunc(defs, func(def *fn.Def) bool { return def.Hidden })
	slices.SortFunc(defs, func(a, b *fn.Def) int { return strings.Compare(a.Name, b.Name) })
	return defs
}

// Binder returns what binds calls of built-in functions. The analyzer adds its Lambda.
func Binder(ctx context.Context, env plan.Env) fn.Binder {
	fold := func(e plan.Expr) (any, error) { return eval.Constant(ctx, e) }
	return fn.Binder{Env: env, Lookup: func(name string) *fn.Def { return byName[name] }, Fold: fold}
}

// Call binds a call of a built-in function to resolved arguments.
func Call(ctx context.Context, env plan.Env, name string, args ...plan.Expr) (plan.Expr, error) {
	def, ok := Lookup(name)
	if !ok {
		return nil, sqlerr.New("UNRESOLVED_ROUTINE", "There is no function `%s`.", name)
	}
	site := fn.Site{Binder: Binder(ctx, env), Name: strings.ToLower(name), Args: args}
	return site.Bind(def)
}

// Package analyzer binds the names and types of a parsed query.
//
// It makes one pass from the leaves up, with explicit scopes, so which name wins
// never depends on the order of rules. A few ordinary rules tidy up afterwards.
package analyzer

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/compile/unwind"
	"matchbook/engine/sqlerr"
)

// analyzer is what is in force at one place in a query. It is passed by value,
// so what a clause adds ends with that clause.
type analyzer struct {
	c           *rule.Ctx
	catalog     Catalog
	options     Options
	env         plan.Env
	size        *size
	names       nameIndexes
	frames      *frames
	readsStream *bool // whether the statement has named one so far

	ctes    *cte
	windows map[string]*plan.WindowSpec
	outer   *correlation  // the query that encloses this subquery
	piped   *plan.Project // the columns of the nearest |> SELECT, EXTEND or SET
	routine *invocation   // the function whose body this is

	definitions  int // how many views and functions deep this is
	lambdas      int // how many lambda parameters enclose this
	frameViews   int // how many views of DataFrames deep
	frameDepth   int // how many DataFrames enclose this
	firstFrame   int // the number of the first DataFrame below this operator
	usesMetadata bool
}

var cleanup = rule.Executor{Phase: phase, Batches: []rule.Batch{
	{Name: "Cleanup", Strategy: rule.Once, Rules: []rule.Rule{cleanupAliases, specialDatetimeValues}},
}}

// Analyze resolves a query.
func Analyze(c *rule.Ctx, catalog Catalog, options Options, query plan.Node) (plan.Node, error) {
	a := begin(c, catalog, options)
	a.usesMetadata = mentionsMetadata(query)
	resolved, err := attempt(func() plan.Node { return a.checkSubqueryPlaces(a.relation(query).node) })
	if err != nil {
		return nil, err
	}
	return cleanup.Run(c, resolved)
}

// Expr resolves an expression that has no row to refer to.
func Expr(c *rule.Ctx, catalog Catalog, options Options, e plan.Expr) (plan.Expr, error) {
	return attempt(func() plan.Expr {
		return withoutAliases(begin(c, catalog, options).over().scalar(e, "an expression that stands alone"))
	})
}

func begin(c *rule.Ctx, catalog Catalog, options Options) analyzer {
	return analyzer{
		c:           c,
		catalog:     catalog,
		options:     options,
		env:         c.Env,
		size:        new(size),
		names:       nameIndexes{},
		frames:      &frames{uses: map[plan.FrameID][]frameUse{}, successors: map[plan.ID]plan.ID{}},
		readsStream: new(bool),
	}
}

// failure carries an error from the depths of the pass to the nearest attempt. It never leaves the package.
type failure struct{ Err error }

func attempt[T any](f func() T) (T, error) { return unwind.Catch[failure](f) }

// poll ends the pass if the statement was interrupted.
func (a analyzer) poll() {
	if err := a.c.Context.Err(); err != nil {
		panic(failure{err})
	}
}

// placed is an expression or a node.
type placed interface{ Span() sqlerr.Span }

func check(at placed, err error) {
	if err != nil {
		panic(failure{sqlerr.At(err, at.Span())})
	}
}

func reject(at placed, class, format string, args ...any) {
	check(at, sqlerr.New(class, format, args...))
}

func originOf(at placed) plan.Origin { return plan.Origin{At: at.Span()} }

// same reports whether two identifiers name the same thing.
func (a analyzer) same(x, y string) bool {
	return x == y || !a.env.CaseSensitive && strings.EqualFold(x, y)
}

// endsWith reports whether the last parts of a qualified name are those given.
func (a analyzer) endsWith(name, parts []string) bool {
	extra := len(name) - len(parts)
	for i := 0; extra >= 0 && i < len(parts); i++ {
		if !a.same(name[extra+i], parts[i]) {
			return false
		}
	}
	return extra >= 0
}

func dotted(parts []string) string { return strings.Join(parts, ".") }

var cleanupAliases = rule.Rule{
	Name: "CleanupAliases", Required: true,
	Doc: "Drops the aliases inside expressions, which have done their job of naming fields.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return plan.UpWithSubqueries(root, func(n plan.Node) plan.Node {
			c.Poll()
			return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return tree.MapChildren(e, withoutAliases) })
		})
	},
}

func withoutAliases(e plan.Expr) plan.Expr { return tree.Up(e, plan.Unalias) }

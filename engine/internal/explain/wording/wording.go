// Package wording writes the parts of a physical plan for a reader: as SQL, short, and without secrets.
package wording

import (
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/types"
)

// The most characters that are written of an expression or an operator, and of a value or a name.
const maxExpression, maxValue = 90, 40

// Writer writes the parts of one plan.
type Writer struct {
	settings conf.Options
	// unnamed is the definition of each column that the compiler has added, such as _w0.
	unnamed map[plan.ID]plan.Expr
}

// New returns a writer for a plan.
func New(root plan.Node, settings conf.Options) *Writer {
	w := &Writer{settings: settings, unnamed: map[plan.ID]plan.Expr{}}
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		for _, e := range n.Exprs() {
			if alias, ok := e.(*plan.Alias); ok && strings.HasPrefix(alias.Name, "_") {
				w.unnamed[alias.ID] = alias.Child
			}
		}
	})
	return w
}

// SQL writes an expression much as its user did: with tables' aliases, quotes around text, and no ids.
func (w *Writer) SQL(e plan.Expr) string {
	text := plan.SQL(showingCast(tree.Up(plan.Substitute(e, w.unnamed), w.asWritten)))
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") { // as around any operator and its operands
		text = text[1 : len(text)-1]
	}
	return w.shortened(text, maxExpression)
}

// asWritten restores what plan.SQL leaves out of a part of an expression.
func (w *Writer) asWritten(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Attribute:
		if len(e.Qualifier) == 1 && !IsGenerated(e.Qualifier[0]) {
			return plan.Edit(e, func(e *plan.Attribute) { e.Name = e.Qualifier[0] + "." + e.Name })
		}
	case *plan.Literal:
		if e.Value != nil && e.T.Kind == types.StringKind {
			return plan.Lit(w.Value(e.Value, e.T), e.T)
		}
	case *plan.Compare, *plan.In:
		return tree.MapChildren(e, showingCast)
	}
	return e
}

// showingCast has a cast spelled out even if the analyzer added it, unless it is merely between numbers.
func showingCast(e plan.Expr) plan.Expr {
	cast, ok := e.(*plan.Cast)
	if !ok || cast.To.IsNumeric() && cast.Child.Type().IsNumeric() {
		return e
	}
	return plan.Edit(cast, func(c *plan.Cast) { c.Explicit = true })
}

// IsGenerated reports whether an alias is one that the parser has made up for a subquery.
func IsGenerated(alias string) bool { return strings.HasPrefix(alias, "__") }

// Condition writes terms that must all hold, without the NULL tests that the optimizer has inferred from the others.
func (w *Writer) Condition(terms []plan.Expr) string {
	if _, others := slice.Split(terms, IsNotNullTest); len(others) > 0 {
		terms = others
	}
	written := slice.Map(terms, func(term plan.Expr) string {
		if _, isOr := term.(*plan.Or); isOr && len(terms) > 1 {
			return "(" + w.SQL(term) + ")"
		}
		return w.SQL(term)
	})
	return w.shortened(strings.Join(written, " AND "), maxExpression)
}

// IsNotNullTest reports whether e is x IS NOT NULL.
func IsNotNullTest(e plan.Expr) bool {
	test, ok := e.(*plan.IsNull)
	return ok && test.Negated
}

// Keys writes the columns of a key.
func (w *Writer) Keys(keys []plan.Expr) string {
	return w.shortened(Tuple(slice.Map(keys, w.SQL)), maxExpression)
}

// Tuple puts several items in parentheses, and leaves one as it is.
func Tuple(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return "(" + strings.Join(items, ", ") + ")"
}

// Value writes a boxed value on one line, so that NULL, the text NULL and the empty text can be told apart.
// It escapes backticks too, which in a finding only ever enclose SQL.
func (w *Writer) Value(value any, t *types.Type) string {
	style := plan.NameStyle
	if value != nil && t.IsNested() { // which that style would all call arrays
		style = plan.PlanStyle
	}
	quoted := strconv.Quote(w.Name(style.Write(&plan.Literal{Value: value, T: t, Zone: w.settings.Zone})))
	escaped := strings.NewReplacer(`\"`, `"`, "`", `\u0060`).Replace(quoted[1 : len(quoted)-1])
	if value == nil || t.Kind != types.StringKind {
		return escaped
	}
	return "'" + strings.ReplaceAll(escaped, "'", `\'`) + "'"
}

// Name writes a name that the user has typed.
func (w *Writer) Name(name string) string { return w.shortened(name, maxValue) }

// Table writes a table's name without the default catalog.
func Table(name string) string { return strings.TrimPrefix(name, "spark_catalog.") }

// Operator writes the start of an operator's line.
func (w *Writer) Operator(n plan.Node) string { return w.shortened(WithoutNumbers(n), maxExpression) }

// WithoutNumbers returns an operator's line without its pipeline and the ids of its columns.
func WithoutNumbers(n plan.Node) string {
	var text strings.Builder
	for _, part := range plan.Parts(n) {
		if part.Kind == plan.PlainPart {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// shortened redacts first, since the start of a secret would no longer match its pattern.
func (w *Writer) shortened(text string, limit int) string {
	text = w.settings.RedactedPlan(text)
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}

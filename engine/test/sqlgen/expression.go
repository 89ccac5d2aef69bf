package sqlgen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// scope is what an expression may use.
type scope struct {
	columns []*piece
	outer   []*piece // of the query around a subquery
	input   *scope   // the rows that are grouped, where aggregates may stand
	nesting nesting
	joins   bool // the expression is, or may become, the condition of a join
}

// nesting is the subqueries that may stand in an expression.
type nesting int

const (
	noSubqueries nesting = iota
	plainSubqueries
	correlatedSubqueries
)

// flat returns the scope of an expression that has only s's own columns.
func (s scope) flat() scope { return scope{columns: s.columns} }

func ofKind(k *kind, pieces []*piece) []*piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool { return p.kind != k })
}

// sortable returns the columns that can be keys.
func sortable(columns []*piece) []*piece {
	return slices.DeleteFunc(slices.Clone(columns), func(p *piece) bool { return !p.kind.isIn(schema) })
}

// anyKind prefers the kinds of the columns at hand.
func (g *generator) anyKind(s scope) *kind {
	if g.isDeep {
		return integer
	}
	if keys := sortable(s.columns); len(keys) > 0 && g.chance(90) {
		return pick(g.Rand, keys...).kind
	}
	return pick(g.Rand, schema...).kind
}

func (g *generator) literal(k *kind) *piece {
	switch n := g.IntN(100); {
	case n < 6:
		return typed(k, "CAST(NULL AS ", k.sql, ")")
	case n < 12 || n < 25 && !g.world.ANSI:
		return typed(k, pick(g.Rand, k.extreme...))
	default:
		return typed(k, k.ordinary(g.Rand))
	}
}

func (g *generator) leaf(k *kind, s scope) *piece {
	own, outer := ofKind(k, s.columns), ofKind(k, s.outer)
	if g.chance(20) || len(own) == 0 {
		own = append(own, fieldsOfKind(k, s.columns)...)
		outer = append(outer, fieldsOfKind(k, s.outer)...)
	}
	switch {
	case !k.isIn(schema) && (len(own) == 0 || g.chance(10)):
		return g.fill(formsOf(k)[0], k, s, 0, nil)
	case !k.isIn(schema):
		return typed(k, pick(g.Rand, own...))
	case s.input != nil && (len(own) == 0 || g.chance(40)):
		return g.aggregate(k, *s.input)
	case len(outer) > 0 && g.chance(25):
		return typed(k, pick(g.Rand, outer...))
	case len(own) > 0 && g.chance(88):
		return typed(k, pick(g.Rand, own...))
	default:
		return g.literal(k)
	}
}

func (g *generator) expression(k *kind, s scope, depth int) *piece {
	switch {
	case s.nesting > noSubqueries && k.isIn(schema) && g.tables > 0 && g.chance(4):
		return g.subquery(k, s)
	case depth <= 0, g.chance(25) && (k != boolean || g.chance(30)):
		return g.leaf(k, s)
	default:
		return g.composite(k, s, depth)
	}
}

func (g *generator) composite(k *kind, s scope, depth int) *piece {
	choices := formsOf(k)
	if g.isDeep && len(forms[k]) > 0 {
		choices = forms[k]
	}
	if g.chance(25) && (k != boolean || g.chance(40)) {
		choices = orderedKindForms
		if k.isIn(unordered) {
			choices = anyKindForms
		}
	}
	return g.fill(pick(g.Rand, choices...), k, s, depth-1, nil)
}

func formsOf(k *kind) []string { return slices.Concat(forms[k], nestedForms[k], jsonForms[k]) }

func (g *generator) aggregate(k *kind, input scope) *piece {
	clauses := map[string]*piece{"#": sql(), "~": sql()}
	if g.chance(25) {
		clauses["#"] = optional("DISTINCT ")
	}
	if g.chance(20) {
		clauses["~"] = optional(" FILTER (WHERE ", g.expression(boolean, input.flat(), 1), ")")
	}
	form := g.aggregateForm(k)
	if strings.Contains(form, "{1}") {
		input = input.flat() // two copies of a subquery do not count as one expression
	}
	return g.fill(form, k, input, g.IntN(4)/3, clauses)
}

func (g *generator) aggregateForm(k *kind) string {
	if len(aggregates[k]) > 0 && g.chance(75) {
		return pick(g.Rand, aggregates[k]...)
	}
	return pick(g.Rand, anyKindAggregates...)
}

var hole = regexp.MustCompile(`\{[^{}]*\}`)

// fill makes an expression of kind k from a form. Clauses has the text for the holes that aggregates and windows add.
func (g *generator) fill(form string, k *kind, s scope, depth int, clauses map[string]*piece) *piece {
	filled := typed(k)
	end := 0
	kinds := map[string]*kind{"T": k, "U": g.anyKind(s)}
	var operands []*piece

	for _, place := range hole.FindAllStringIndex(form, -1) {
		var part any
		name := form[place[0]+1 : place[1]-1]
		if n, err := strconv.Atoi(name); err == nil {
			part = operands[n-1]
		} else if clause, ok := clauses[name]; ok {
			part = clause
		} else if strings.Contains(name, "|") {
			part = pick(g.Rand, strings.Split(name, "|")...)
		} else {
			kinds["N"] = pick(g.Rand, numbers...)
			operands = append(operands, g.operand(name, kinds, s, depth))
			part = operands[len(operands)-1]
		}
		filled.parts = append(filled.parts, form[end:place[0]], part)
		end = place[1]
	}
	filled.parts = append(filled.parts, form[end:])
	return filled
}

func (g *generator) operand(name string, kinds map[string]*kind, s scope, depth int) *piece {
	name, isLiteral := strings.CutSuffix(name, "!")
	name, variables, inLambda := strings.Cut(name, "@")
	k := kinds[name]
	if k == nil {
		k = kindNamed(name)
	}
	switch {
	case isLiteral:
		return g.literal(k)
	case inLambda:
		holdsSubquery := func(c *piece) bool { return strings.Contains(c.String(), "SELECT") }
		columns := slices.DeleteFunc(some(g.Rand, s.columns, 2), holdsSubquery) // which no lambda may
		for variable := range strings.SplitSeq(variables, ",") {
			x := typed(lambdaVariables[variable], variable)
			columns = append(columns, x, x)
		}
		return g.expression(k, scope{columns: columns}, max(depth, 1))
	default:
		return g.expression(k, s, depth)
	}
}

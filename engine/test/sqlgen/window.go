package sqlgen

import (
	"fmt"
	"regexp"
	"slices"
)

// windowed returns expressions for shape, of which some are window functions. They read only a few columns, and where
// the order of rows matters it is by all of those, so that rows which tie cannot be told apart.
func (g *generator) windowed(shape []column, s scope) (values []*piece) {
	var few scope
	for _, c := range append(some(g.Rand, shape, 2), pick(g.Rand, schema[0], g.columnOf(g.anyKind(s)))) {
		few.columns = append(few.columns, g.leaf(c.kind, scope{columns: s.columns, input: s.input}))
	}
	total := sql(g.partition(few), " ORDER BY ", g.ordering(some(g.Rand, few.columns, len(few.columns))))
	for i, c := range shape {
		switch {
		case i > 0 && g.chance(40):
			values = append(values, g.expression(c.kind, few, 1))
		case g.chance(50):
			values = append(values, g.overRows(c.kind, few, total))
		default:
			values = append(values, g.overPeers(c.kind, few))
		}
	}
	return values
}

func (g *generator) partition(s scope) *piece {
	if g.chance(30) {
		return sql()
	}
	return optional("PARTITION BY ", list(some(g.Rand, s.columns, 1+g.IntN(2))))
}

func (g *generator) ordering(keys []*piece) (ordered list) {
	for _, key := range keys {
		direction := pick(g.Rand, "", "", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST")
		ordered = append(ordered, sql(key, optional(direction)))
	}
	return ordered
}

func (g *generator) overRows(k *kind, s scope, total *piece) *piece {
	form := pick(g.Rand, slices.Concat(anyKindWindows, windows[k], []string{g.aggregateForm(k), g.aggregateForm(k)})...)
	return g.over(form, k, s, total, g.frame("ROWS", "1", "2", "20"))
}

// overPeers returns a function that treats rows alike which tie in the window's order.
func (g *generator) overPeers(k *kind, s scope) *piece {
	key := pick(g.Rand, s.columns...)
	ordered := sql(g.partition(s), " ORDER BY ", g.ordering([]*piece{key}))
	switch {
	case len(rankings[k]) > 0 && g.chance(50):
		return g.over(pick(g.Rand, rankings[k]...), k, s, ordered, sql())
	case g.chance(30):
		return g.over(g.aggregateForm(k), k, s, g.partition(s), sql())
	case key.kind == decimal, key.kind == wide:
		widened := sql(key, " + 0") // whose type holds the offsets
		ordered = sql(g.partition(s), " ORDER BY ", g.ordering([]*piece{widened}))
		fallthrough
	case slices.Contains(numbers, key.kind), key.kind == date:
		return g.over(g.aggregateForm(k), k, s, ordered, g.frame("RANGE", "1", "2"))
	case key.kind == timestamp, key.kind == wallTime:
		return g.over(g.aggregateForm(k), k, s, ordered, g.frame("RANGE", "INTERVAL 1 DAY", "INTERVAL 2 DAY"))
	default:
		return g.over(g.aggregateForm(k), k, s, ordered, g.frame("RANGE"))
	}
}

// frameless matches the forms of the aggregates that take no frame.
var frameless = regexp.MustCompile(`^(median|percentile|listagg)`)

func (g *generator) over(form string, k *kind, s scope, window, frame *piece) *piece {
	for frameless.MatchString(form) {
		form = g.aggregateForm(k)
	}
	clauses := map[string]*piece{"#": sql(), "~": sql(" OVER (", window, frame, ")"), "^": sql(" OVER (", window, ")")}
	return g.fill(form, k, s, g.IntN(4)/3, clauses)
}

// frame takes its offsets in ascending order.
func (g *generator) frame(unit string, offsets ...string) *piece {
	if g.chance(20) {
		return sql()
	}
	bounds := []string{"CURRENT ROW"}
	for _, offset := range append(offsets, "UNBOUNDED") {
		bounds = slices.Concat([]string{offset + " PRECEDING"}, bounds, []string{offset + " FOLLOWING"})
	}
	from := g.IntN(len(bounds) - 1)
	to := max(1, from+g.IntN(len(bounds)-from))
	return optional(fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[from], bounds[to]))
}

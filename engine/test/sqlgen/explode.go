package sqlgen

import (
	"slices"
	"strings"
)

// explosion is a call that gives rows: a function, the form of its arguments, and the kinds of its columns.
type explosion struct {
	function, arguments string
	gives               []*kind
}

var explosions = []explosion{
	{"posexplode", "{ints}", []*kind{integer, integer}},
	{"explode", "{ints}", []*kind{integer}},
	{"explode", "{pairs}", []*kind{pair}},
	{"explode", "{grid}", []*kind{integers}},
	{"explode", "{maps}", []*kind{lookup}},
	{"explode", "{map}", []*kind{integer, text}},
	{"explode", "{lists}", []*kind{text, integers}},
	{"explode", "{forest}", []*kind{branch}},
	{"posexplode", "{pairs}", []*kind{integer, pair}},
	{"posexplode", "{index}", []*kind{integer, text, pair}},
	{"inline", "{pairs}", []*kind{integer, text}},
	{"inline", "{forest}", []*kind{long, pair, integers}},
	{"json_tuple", "{json}, 'n', {'t'|'N'|'n'}, {'p'|'v'}", []*kind{text, text, document}},
	{"json_tuple", "{broken}, 'n', 'v'", []*kind{text, text}},
}

// explosion returns the name of a function, its arguments over some columns, and the columns that it gives.
func (g *generator) explosion(columns []*piece) (function string, arguments *piece, shape []column) {
	e := pick(g.Rand, explosions...)
	if g.isDeep {
		e = explosions[0]
	}
	for _, k := range e.gives {
		shape = append(shape, field(g.name("e"), k))
	}
	return e.function, g.fill(e.arguments, nil, scope{columns: columns}, g.IntN(2), nil), shape
}

// perhapsOuter returns a function, or the one like it that keeps a row with nothing to explode.
func (g *generator) perhapsOuter(function string) string {
	if function != "json_tuple" && g.chance(50) {
		return function + "_outer"
	}
	return function
}

// exploded adds a lateral view, or a lateral call, to a FROM clause.
func (g *generator) exploded(from *piece, columns []*piece) (*piece, []*piece) {
	alias := g.name("t")
	function, arguments, shape := g.explosion(columns)
	outer := optional(pick(g.Rand, "", "OUTER "))
	view := optional(" LATERAL VIEW ", outer, function, "(", arguments, ") ", alias, " AS ", names(shape))
	if g.chance(25) {
		view = optional(", LATERAL ", g.perhapsOuter(function), "(", arguments, ") ", alias, "(", names(shape), ")")
	}
	added := references(alias, shape)
	return sql(from, view), slices.Concat(columns, added, added)
}

// explodedInSelect returns a derived table whose select list explodes a value of each row.
func (g *generator) explodedInSelect(shape []column, depth int) (*piece, []*piece) {
	input, columns := g.relation(shape, nil, depth)
	function, arguments, added := g.explosion(columns)
	kept := g.widened(shape)
	call := sql(g.perhapsOuter(function), "(", arguments, ") AS (", names(added), ")")
	selected := append(selectList(kept, g.values(kept, scope{columns: columns})), call)
	alias := g.name("t")
	return sql("(SELECT ", selected, " FROM ", input, ") ", alias), references(alias, slices.Concat(kept, added))
}

func names(shape []column) string {
	var all []string
	for _, c := range shape {
		all = append(all, c.name)
	}
	return strings.Join(all, ", ")
}

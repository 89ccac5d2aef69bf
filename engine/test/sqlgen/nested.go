package sqlgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The values of these kinds are drawn part by part, with NULLs at every level.
var (
	pairs = arrayOf("pairs", pair)
	grid  = arrayOf("grid", integers)
	tree  = structOf("tree", field("k", integer), field("p", pair), field("ps", pairs), field("q", nest),
		field("dt", date))
	branch = structOf("branch", field("l", long), field("p", pair), field("v", integers))
	forest = arrayOf("forest", branch)

	lookup  = mapOf("map", integer, text)
	index   = mapOf("index", text, pair)
	lookups = arrayOf("maps", lookup)
	lists   = mapOf("lists", text, integers)
	bundle  = structOf("bundle", field("s", text), field("mi", lookup), field("ml", lists), field("g", grid))
)

func field(name string, k *kind) column { return column{name, k, k.sql} }

func arrayOf(name string, element *kind) *kind {
	k := &kind{name: name, sql: "ARRAY<" + element.sql + ">"}
	k.draw = func(random *rand.Rand) string {
		var elements []string
		for range pick(random, 0, 1, 1, 2, 2, 3) {
			elements = append(elements, element.part(random))
		}
		return k.call("array", elements)
	}
	return k.withExamples()
}

func mapOf(name string, key, value *kind) *kind {
	k := &kind{name: name, sql: fmt.Sprintf("MAP<%s, %s>", key.sql, value.sql)}
	k.draw = func(random *rand.Rand) string {
		var entries []string
		for _, key := range some(random, key.common[:4], random.IntN(4)) {
			entries = append(entries, key, value.part(random))
		}
		return k.call("map", entries)
	}
	return k.withExamples()
}

func structOf(name string, fields ...column) *kind {
	var declared []string
	for _, f := range fields {
		declared = append(declared, f.name+": "+f.storedAs)
	}
	k := &kind{name: name, sql: "STRUCT<" + strings.Join(declared, ", ") + ">", fields: fields}
	k.draw = func(random *rand.Rand) string {
		var arguments []string
		for _, f := range fields {
			arguments = append(arguments, "'"+f.name+"'", f.kind.part(random))
		}
		return k.call("named_struct", arguments)
	}
	return k.withExamples()
}

// withExamples draws the few values that recur, so that joins and groups find equal ones.
func (k *kind) withExamples() *kind {
	random := rand.New(rand.NewPCG(0, uint64(len(k.sql))))
	for range 3 {
		k.common = append(k.common, k.draw(random))
		k.extreme = append(k.extreme, k.draw(random))
	}
	slices.SortFunc(k.common, func(a, b string) int { return len(a) - len(b) })
	return k
}

// call returns a call of the kind's constructor, which without arguments needs to be told its type.
func (k *kind) call(constructor string, arguments []string) string {
	if len(arguments) == 0 {
		return fmt.Sprintf("CAST(%s() AS %s)", constructor, k.sql)
	}
	return constructor + "(" + strings.Join(arguments, ", ") + ")"
}

// part returns a value to stand inside another.
func (k *kind) part(random *rand.Rand) string {
	switch n := random.IntN(10); {
	case n < 2:
		return "CAST(NULL AS " + k.sql + ")"
	case n < 3 && !k.overflows:
		return pick(random, k.extreme...)
	default:
		return k.ordinary(random)
	}
}

// paths returns the fields within a value of kind k, at any depth, each under a name such as ".p.n".
func (k *kind) paths() (found []column) {
	for _, f := range k.fields {
		found = append(found, field("."+f.name, f.kind))
		for _, inner := range f.kind.paths() {
			found = append(found, field("."+f.name+inner.name, inner.kind))
		}
	}
	return found
}

// fieldsOfKind returns those of kind k within some columns. A scan that reads one may leave out the others.
func fieldsOfKind(k *kind, columns []*piece) (found []*piece) {
	for _, c := range columns {
		for _, path := range c.kind.paths() {
			if path.kind == k {
				found = append(found, typed(k, c, path.name))
			}
		}
	}
	return found
}

const (
	textKey  = "{'a'|'b'|''|'ab'}"
	position = "{1|1|2|-1}"
	setWise  = "{concat|array_union|array_except|array_intersect}"
	reorder  = "{sort_array|array_sort|array_distinct|array_compact|reverse}"
)

// nestedForms take nested values apart, and put them together. For a kind without order, the first has no operand
// of such a kind, and so ends the recursion.
var nestedForms = map[*kind][]string{
	boolean: {
		"{exists|forall}({pairs}, xp -> {bool@xp})", "exists({grid}, xa -> {bool@xa})",
		"exists({maps}, xm -> {bool@xm})", "map_contains_key({index}, {string})", "array_contains({grid}, {ints})",
		"arrays_overlap({pairs}, {pairs})", "({tree}.p.n" + comparison + "{int!})", "({tree}.p IS {|NOT }NULL)",
		"({tree}.dt" + comparison + "{date!})", "({tree}.q.x" + comparison + "{double!})",
		"({tree}.p.t {|NOT }IN ({string!}, {string!}))", "({bundle}{|.mi|.ml|.g} IS {|NOT }NULL)",
		"({index}[" + textKey + "] IS {|NOT }NULL)", "(get({forest}, {0|1}){|.p|.p.t} IS {|NOT }NULL)",
	},
	integer: {
		"{size|cardinality}({index})", "size({maps})", "size({forest}{|.p|.v})", "array_size({grid})",
		"size({tree}.ps)", "{index}[{string}].n", "{ints}[{0|0|1}]", "element_at({ints}, " + position + ")",
		"get(get({grid}, {int}), {0|1})", "get({lists}[" + textKey + "], 0)", "get({forest}, {0|1}).p.n",
		"aggregate({pairs}, 0, (total, xp) -> total ^ {int@xp})",
		"reduce({grid}, {int}, (x, xa) -> {int@x,xa}, x -> {int@x})",
	},
	long: {"array_position({pairs}, {pair})", "array_position({grid}, {ints})", "array_max({forest}.l)"},
	text: {
		"{index}[" + textKey + "].t", "get({maps}, {0|1})[{int}]", "string({index})", "string({bundle})",
		"string({grid})", "string({forest})", "aggregate({strings}, '', (total, xs) -> total || {string@xs})",
	},
	integers: {
		"flatten({grid})", "try_element_at({grid}, " + position + ")", "{lists}[{string}]", "{tree}.ps.n",
		"{forest}.p.n", "map_values({index}).n", "transform({pairs}, (xp, x) -> {int@xp,x})",
		"transform({forest}, e -> e.p.n)", "flatten({forest}.v)", "map_entries({map}).key",
		"arrays_zip(reverse({pairs}), {ints})['0'].n", "transform({maps}, xm -> {int@xm})",
	},
	texts: {
		"map_keys({index})", "map_keys({lists})", "{forest}.p.t", "filter({strings}, xs -> {bool@xs})",
		"transform({pairs}, xp -> {string@xp})", "filter({pairs}, e -> e.n > 0).t",
	},
	pair: {
		"{index}[{string}]", "try_element_at({index}, " + textKey + ")", "get({forest}, {int}).p", "{pairs}[0]",
		"aggregate({pairs}, {pair}, (total, xp) -> if({bool@xp}, xp, total))",
	},
	pairs: {
		"array({pair}, {pair})", "transform({ints}, x -> {pair@x})", reorder + "({pairs})",
		setWise + "({pairs}, {pairs})", "CAST(arrays_zip({ints}, {strings}) AS " + pairs.sql + ")",
		"CAST(map_entries({map}) AS " + pairs.sql + ")", "filter({pairs}, xp -> {bool@xp})", "map_values({index})",
		"{forest}.p", "{array_append|array_prepend|array_remove}({pairs}, {pair})",
		"zip_with({pairs}, {ints}, (xp, x) -> {pair@xp,x})", "slice({pairs}, " + position + ", {1|2})",
		"array_sort({pairs}, (e, o) -> coalesce(e.n, 0) % 9 - coalesce(o.n, 0) % 9)",
	},
	grid: {
		"array({ints}, {ints})", reorder + "({grid})", setWise + "({grid}, {grid})", "{forest}.v",
		"transform({grid}, xa -> {ints@xa})", "transform({ints}, x -> {ints@x})", "filter({grid}, xa -> {bool@xa})",
		"map_values({lists})", "array_repeat({ints}, {int} % 3)", "array_insert({grid}, {1|3|-2}, {ints})",
	},
	tree: {"named_struct('k', {int}, 'p', {pair}, 'ps', {pairs}, 'q', {nest}, 'dt', {date})"},
	forest: {
		"array(named_struct('l', {long}, 'p', {pair}, 'v', {ints}))", reorder + "({forest})",
		"transform({pairs}, xp -> named_struct('l', {long@xp}, 'p', xp, 'v', {ints@xp}))",
		"filter({forest}, e -> e.{l|p|p.n|v} IS NOT NULL)", setWise + "({forest}, {forest})",
	},
	lookup: {
		"map(1, {string}, 2, {string})", "map(coalesce({int}, 0), {string})",
		"map_filter({map}, (x, xs) -> {bool@x,xs})",
		"transform_values({map}, (x, xs) -> {string@x,xs})", "transform_keys({map}, (x, e) -> x ^ {1|2})",
		"map_zip_with({map}, {map}, (x, e, o) -> coalesce(e, o))", "map_from_entries(map_entries({map}))",
		"map_concat(map_filter({map}, (x, e) -> x <> 7), map(7, {string}))", "try_element_at({maps}, " + position + ")",
		"map_from_arrays(array(2, 0), array({string}, {string}))",
		"map_from_entries(transform({strings}, (xs, x) -> (x, xs)))",
	},
	index: {
		"map('a', {pair}, 'b', {pair})", "map_filter({index}, (xs, xp) -> {bool@xs,xp})",
		"transform_values({index}, (xs, xp) -> {pair@xs,xp})", "transform_keys({index}, (xs, e) -> xs || 'b')",
		"map_zip_with({index}, {lists}, (xs, xp, xa) -> {pair@xp,xa})",
		"map_concat(map('z', {pair}), map_filter({index}, (xs, e) -> xs < 'z'))",
	},
	lookups: {
		"array(map(1, {string}))", "array({map}, {map})", "filter({maps}, xm -> {bool@xm})",
		"transform({maps}, xm -> {map@xm})", "concat({maps}, {maps})", "{reverse|array_compact}({maps})",
	},
	lists: {
		"map('a', {ints}, '', {ints})", "transform_values({index}, (xs, xp) -> {ints@xs,xp})",
		"map_filter({lists}, (e, xa) -> {bool@xa})",
	},
	bundle: {
		"named_struct('s', {string}, 'mi', map(0, {string}), 'ml', map('b', {ints}), 'g', {grid})",
		"named_struct('s', {string}, 'mi', {map}, 'ml', {lists}, 'g', {grid})",
	},
}

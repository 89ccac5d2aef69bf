package aggregate

import (
	"math"
	"slices"
	"sort"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var (
	fractions = fn.Constant(fn.OneOf(types.Double, types.Array(types.Double, true)))
	rankable  = fn.Family("a number, a date, a timestamp or an interval",
		func(t *types.Type) bool { return t.IsNumeric() || t.IsDatetime() || isInterval(t) }, types.Double)
)

var quantileDefs = []*fn.Def{
	{
		Name:   "median",
		Doc:    "The middle value, or the mean of the two in the middle.",
		Args:   fn.Args(summable),
		Result: func(s *fn.Site) *types.Type { return interpolatedType(s.Type(0)) },
		Aggregate: unframed(gathered(func(_ *plan.AggCall, g group) (any, error) {
			return rank(g, 0, nil, false).each(0.5, ranking.interpolate), nil
		})),
		Examples: fn.Examples{"SELECT median(x) FROM VALUES (1), (4), (6), (90) t(x)": "5.0"},
	},
	{
		Name: "percentile",
		Doc: "The value that a fraction of the values lie below, interpolated; " +
			"or one for each of an array of fractions. The third argument counts how often a row occurs.",
		Args:      fn.Args(summable, fractions, fn.Default(fn.Integral, plan.Lit(int64(1), types.Long))),
		Prepare:   func(s *fn.Site) error { return checkFractions(s, 1) },
		Result:    func(s *fn.Site) *types.Type { return oneOrMany(s.Type(1), interpolatedType(s.Type(0))) },
		Aggregate: gathered(weightedPercentile),
		Examples:  fn.Examples{"SELECT percentile(id, array(0.25, 0.9)) FROM range(11)": "[2.5,9.0]"},
	},
	orderedPercentile("percentile_cont",
		"The value, interpolated, that a fraction of WITHIN GROUP's key comes before.", "2.5", ranking.interpolate),
	orderedPercentile("percentile_disc",
		"The first value of WITHIN GROUP's key at which a fraction of the rows is reached.", "2.0", ranking.reaching),
	{
		Name:    "percentile_approx",
		Aliases: []string{"approx_percentile"},
		Doc: "The first value at which a fraction of the rows is reached, " +
			"or one for each of an array of fractions. The answer is exact, whatever accuracy is asked for.",
		Args: fn.Args(rankable, fractions, fn.Default(fn.Constant(fn.Integral), fn.Int(10000))),
		Prepare: func(s *fn.Site) error {
			if s.Value(2) == nil {
				return s.Mismatch("UNEXPECTED_NULL", "the accuracy cannot be NULL")
			}
			if accuracy := cast.Integer(s.Value(2)); accuracy <= 0 || accuracy > math.MaxInt32 {
				return s.Mismatch("VALUE_OUT_OF_RANGE", "the accuracy must be a positive INT")
			}
			return checkFractions(s, 1)
		},
		Result: func(s *fn.Site) *types.Type { return oneOrMany(s.Type(1), s.Type(0)) },
		Aggregate: gathered(func(c *plan.AggCall, g group) (any, error) {
			return rank(g, 0, nil, false).each(constantArg(c, 1), func(r ranking, fraction float64) any {
				return r.values.Get(r.rowAt(math.Ceil(fraction*r.count()) - 1))
			}), nil
		}),
		Examples: fn.Examples{"SELECT percentile_approx(id, 0.5) FROM range(1, 11)": "5"},
	},
	{
		Name: "histogram_numeric",
		Doc: "A histogram of at most the given number of bins, as their centres x and heights y. " +
			"The two nearest bins merge whenever there is one too many.",
		Args: fn.Args(rankable, fn.Constant(types.Int)),
		Prepare: func(s *fn.Site) error {
			if bins, ok := s.Value(1).(int32); !ok {
				return s.Mismatch("UNEXPECTED_NULL", "the number of bins cannot be NULL")
			} else if bins < 2 {
				return s.Mismatch("VALUE_OUT_OF_RANGE", "there must be at least 2 bins")
			}
			return nil
		},
		Result: func(s *fn.Site) *types.Type {
			centre := types.Field{Name: "x", Type: s.Type(0), Nullable: true}
			height := types.Field{Name: "y", Type: types.Double, Nullable: true}
			return types.Array(types.Struct(centre, height), true)
		},
		Aggregate: inOrder(gathered(histogram)),
		Examples: fn.Examples{
			"SELECT histogram_numeric(x, 2) FROM VALUES (1), (3), (50) t(x)": `[{"x":2,"y":2.0},{"x":50,"y":1.0}]`,
		},
	},
}

func interpolatedType(t *types.Type) *types.Type {
	if isInterval(t) {
		return widestInterval(t)
	}
	return types.Double
}

func widestInterval(t *types.Type) *types.Type {
	if t.Kind == types.YearMonthKind {
		return types.YearMonth
	}
	return types.DayTime
}

func oneOrMany(fractions, t *types.Type) *types.Type {
	if fractions.Kind == types.ArrayKind {
		return types.Array(t, false)
	}
	return t
}

func checkFractions(s *fn.Site, arg int) error {
	values, many := s.Value(arg).([]any)
	if !many {
		values = []any{s.Value(arg)}
	}
	for _, value := range values {
		if fraction, ok := value.(float64); !ok && !many {
			return s.Mismatch("UNEXPECTED_NULL", "the fraction cannot be NULL")
		} else if fraction < 0 || fraction > 1 {
			return s.Mismatch("VALUE_OUT_OF_RANGE", "a fraction must lie between 0 and 1")
		}
	}
	return nil
}

func orderedPercentile(name, doc, answer string, at func(ranking, float64) any) *fn.Def {
	return &fn.Def{
		Name: name,
		Doc:  doc,
		Args: fn.Args(fractions),
		Prepare: func(s *fn.Site) error {
			switch {
			case s.Distinct:
				return sqlerr.New(withinGroupClass+"DISTINCT_UNSUPPORTED", "%s takes no DISTINCT.", name)
			case len(s.Order) == 0:
				return sqlerr.New(withinGroupClass+"WITHIN_GROUP_MISSING",
					"%s needs WITHIN GROUP (ORDER BY ...).", name)
			case len(s.Order) > 1:
				return sqlerr.New(withinGroupClass+"WRONG_NUM_ORDERINGS", "%s takes one key in WITHIN GROUP.", name)
			}
			s.Args = append(s.Args, s.Order[0].Child)
			s.Require(1, summable)
			s.Order = []*plan.SortOrder{{Child: s.Args[1], Descending: s.Order[0].Descending}}
			s.Args = s.Args[:1]
			return checkFractions(s, 0)
		},
		Result: func(s *fn.Site) *types.Type { return oneOrMany(s.Type(0), interpolatedType(s.Order[0].Type())) },
		Aggregate: unframed(withinGroup(gathered(func(c *plan.AggCall, g group) (any, error) {
			return rank(g, 1, nil, c.Order[0].Descending).each(constantArg(c, 0), at), nil
		}))),
		Examples: fn.Examples{"SELECT " + name + "(0.25) WITHIN GROUP (ORDER BY id) FROM range(11)": answer},
	}
}

func weightedPercentile(c *plan.AggCall, g group) (any, error) {
	weightOf := func(row int32) any {
		if g.columns[2] == nil {
			return constantArg(c, 2)
		}
		return g.columns[2].Get(int(row))
	}
	if g.columns[2] == nil && weightOf(0) == int64(1) {
		return rank(g, 0, nil, false).each(constantArg(c, 1), ranking.interpolate), nil
	}

	g.rows = slices.DeleteFunc(g.rows, func(row int32) bool {
		return weightOf(row) == nil || cast.Integer(weightOf(row)) == 0
	})
	if slices.ContainsFunc(g.rows, func(row int32) bool { return cast.Integer(weightOf(row)) < 0 }) {
		return nil, sqlerr.New("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION",
			"A row cannot occur a negative number of times.")
	}

	frequency := func(row int32) int64 { return cast.Integer(weightOf(row)) }
	return rank(g, 0, frequency, false).each(constantArg(c, 1), ranking.interpolate), nil
}

// ranking finds a group's values by their place in an order.
type ranking struct {
	values     *vec.Vector
	rows       []int32
	selector   *selector // if set, rows is in no order, and each place is selected
	cumulative []float64 // the weights up to and with each row; nil if all are one
}

func rank(g group, column int, weightOf func(row int32) int64, descending bool) ranking {
	r := ranking{values: g.columns[column], rows: g.rows}
	if weightOf == nil && !r.values.Wide {
		r.selector = g.selector
		r.selector.load(r.values, g.rows, descending)
		return r
	}
	g.sorted(column, &plan.SortOrder{Descending: descending})
	for i, total := 0, 0.0; weightOf != nil && i < len(r.rows); i++ {
		total += float64(weightOf(r.rows[i]))
		r.cumulative = append(r.cumulative, total)
	}
	return r
}

func (r ranking) count() float64 {
	if r.cumulative != nil {
		return r.cumulative[len(r.rows)-1]
	}
	return float64(len(r.rows))
}

// rowAt returns the row at a position that counts from zero.
func (r ranking) rowAt(position float64) int {
	if r.cumulative != nil {
		position = float64(sort.SearchFloat64s(r.cumulative, position+1))
	}
	place := min(max(int(position), 0), len(r.rows)-1)
	if r.selector != nil {
		place = r.selector.nth(place)
	}
	return int(r.rows[place])
}

// each returns the answer for a boxed fraction, or for each of an array of them.
func (r ranking) each(fractions any, at func(ranking, float64) any) any {
	list, many := fractions.([]any)
	if len(r.rows) == 0 || many && len(list) == 0 {
		return nil
	}
	if !many {
		return at(r, fractions.(float64))
	}
	answers := make([]any, len(list))
	for i, fraction := range list {
		value, _ := fraction.(float64)
		answers[i] = at(r, value)
	}
	return answers
}

func (r ranking) interpolate(fraction float64) any {
	position := fraction * (r.count() - 1)
	below := math.Floor(position)
	above := math.Ceil(position)
	low := asDouble(r.values, r.rowAt(below))
	high := low
	if above > below {
		high = asDouble(r.values, r.rowAt(above))
	}
	if low != high {
		low = (above-position)*low + (position-below)*high
	}
	return fromDouble(low, interpolatedType(r.values.Type))
}

func (r ranking) reaching(fraction float64) any {
	return fromDouble(asDouble(r.values, r.rowAt(math.Ceil(fraction*r.count())-1)), interpolatedType(r.values.Type))
}

func asDouble(v *vec.Vector, row int) float64 {
	switch x := v.Get(row).(type) {
	case float64:
		return x
	case float32:
		return float64(x)
	case decimal.Int128:
		return decimal.Float64(x, v.Type.Scale)
	default:
		return float64(cast.Integer(x))
	}
}

// fromDouble boxes x as a value of type t, dropping the fraction if t has none.
func fromDouble(x float64, t *types.Type) any {
	switch {
	case t.Kind == types.DoubleKind:
		return x
	case t.Kind == types.FloatKind:
		return float32(x)
	case t.Kind == types.DecimalKind:
		value, _ := decimal.FromFloat(x, t)
		return value
	case t.IsIntegral():
		return cast.BoxInteger(cast.Saturate(x), t)
	case vec.Width(t) == 4:
		return int32(x)
	default:
		return cast.Saturate(x)
	}
}

// histogram is Ben-Haim and Tom-Tov's streaming one.
func histogram(c *plan.AggCall, g group) (any, error) {
	type bin struct{ x, y float64 }
	var bins []bin
	for _, row := range g.rows {
		if err := g.ctx.Err(); err != nil {
			return nil, err
		}
		x := asDouble(g.columns[0], int(row))
		at, found := slices.BinarySearchFunc(bins, x, func(b bin, x float64) int { return vec.CompareFloats(b.x, x) })
		if found {
			bins[at].y++
			continue
		}

		bins = slices.Insert(bins, at, bin{x, 1})
		if len(bins) <= int(constantArg(c, 1).(int32)) {
			continue
		}

		nearest := 0
		for i := range len(bins) - 1 {
			if bins[i+1].x-bins[i].x < bins[nearest+1].x-bins[nearest].x {
				nearest = i
			}
		}
		a, b := bins[nearest], bins[nearest+1]
		bins = slices.Replace(bins, nearest, nearest+2, bin{a.x*(a.y/(a.y+b.y)) + b.x/(a.y+b.y)*b.y, a.y + b.y})
	}

	if bins == nil {
		return nil, nil
	}
	boxed := make([]any, len(bins))
	for i, b := range bins {
		boxed[i] = []any{fromDouble(b.x, g.columns[0].Type), b.y}
	}
	return boxed, nil
}

package aggregate

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// These update a mean and the sums of powers of the deviations from it one value at a time, as
// Welford showed, and so lose few digits where the values are large and close together.

var momentDefs = []*fn.Def{
	centralMoment("var_samp", []string{"variance"}, "The variance of a sample.", "2.5",
		func(m moments) (float64, bool) { return m.m2 / (m.n - 1), m.n > 1 }),
	centralMoment("var_pop", nil, "The variance of a whole population.", "2.0",
		func(m moments) (float64, bool) { return m.m2 / m.n, m.n > 0 }),
	centralMoment("stddev_samp", []string{"stddev", "std"}, "The standard deviation of a sample.", "1.5811388300841898",
		func(m moments) (float64, bool) { return math.Sqrt(m.m2 / (m.n - 1)), m.n > 1 }),
	centralMoment("stddev_pop", nil, "The standard deviation of a whole population.", "1.4142135623730951",
		func(m moments) (float64, bool) { return math.Sqrt(m.m2 / m.n), m.n > 0 }),
	centralMoment("skewness", nil, "How far the values lean to one side of their mean.", "0.0",
		func(m moments) (float64, bool) { return math.Sqrt(m.n) * m.m3 / math.Sqrt(m.m2*m.m2*m.m2), m.m2 != 0 }),
	centralMoment("kurtosis", nil,
		"How much heavier the values' tails are than those of a normal distribution.", "-1.3",
		func(m moments) (float64, bool) { return m.n*m.m4/(m.m2*m.m2) - 3, m.m2 != 0 }),

	bivariate("covar_pop", "The covariance of a whole population of pairs.", "4.0",
		func(p pairs) (float64, bool) { return p.xy / p.n, p.n > 0 }),
	bivariate("covar_samp", "The covariance of a sample of pairs.", "5.0",
		func(p pairs) (float64, bool) { return p.xy / (p.n - 1), p.n > 1 }),
	bivariate("corr", "Pearson's coefficient of correlation.", "1.0",
		func(p pairs) (float64, bool) { return p.xy / math.Sqrt(p.xx*p.yy), p.n > 1 && p.xx*p.yy != 0 }),
	meanOfPairs("regr_avgx", "The mean of x over the pairs (y, x).", "2.0", 1),
	meanOfPairs("regr_avgy", "The mean of y over the pairs (y, x).", "5.0", 0),
	bivariate("regr_sxx", "The sum of the squared deviations of x over the pairs (y, x).", "10.0",
		func(p pairs) (float64, bool) { return p.xx, p.n > 0 }),
	bivariate("regr_syy", "The sum of the squared deviations of y over the pairs (y, x).", "40.0",
		func(p pairs) (float64, bool) { return p.yy, p.n > 0 }),
	bivariate("regr_sxy", "The sum of the products of the deviations of y and x.", "20.0",
		func(p pairs) (float64, bool) { return p.xy, p.n > 0 }),
	bivariate("regr_slope", "The slope of the least-squares line through the pairs (y, x).", "2.0",
		func(p pairs) (float64, bool) { return p.xy / p.xx, p.xx != 0 }),
	bivariate("regr_intercept", "Where the least-squares line through the pairs (y, x) meets x = 0.", "1.0",
		func(p pairs) (float64, bool) { return p.meanY - p.xy/p.xx*p.meanX, p.xx != 0 }),
	bivariate("regr_r2",
		"The share of y's variance that the least-squares line through the pairs (y, x) explains.", "1.0",
		func(p pairs) (float64, bool) {
			if p.yy == 0 {
				return 1, p.xx != 0
			}
			r := p.xy / math.Sqrt(p.xx*p.yy)
			return r * r, p.xx != 0
		}),
}

type moments struct{ n, mean, m2, m3, m4 float64 }

func (m *moments) add(x float64) {
	m.n++
	d := x - m.mean
	step := d / m.n
	m.mean += step
	m.m2 += d * (d - step)
	m.m3 = m.m3 - 3*step*m.m2 + d*(d*d-step*step)
	m.m4 = m.m4 - 4*step*m.m3 - 6*(step*step)*m.m2 + d*(d*(d*d)-step*(step*step))
}

func (m *moments) merge(o moments) {
	if m.n == 0 || o.n == 0 {
		*m = moments{m.n + o.n, m.mean + o.mean, m.m2 + o.m2, m.m3 + o.m3, m.m4 + o.m4}
		return
	}
	a := m.n
	b := o.n
	d := o.mean - m.mean
	step := d / (a + b)
	m.m4 += o.m4 + step*step*step*d*a*b*(a*a-a*b+b*b) + 6*step*step*(a*a*o.m2+b*b*m.m2) + 4*step*(a*o.m3-b*m.m3)
	m.m3 += o.m3 + step*step*d*a*b*(a-b) + 3*step*(a*o.m2-b*m.m2)
	m.m2 += o.m2 + d*step*a*b
	m.n = a + b
	m.mean += step * b
}

func centralMoment(name string, aliases []string, doc, answer string, finish func(moments) (float64, bool)) *fn.Def {
	return &fn.Def{
		Name:    name,
		Aliases: aliases,
		Doc:     doc,
		Args:    fn.Args(types.Double),
		Result:  fn.Returns(types.Double),
		Aggregate: folded(folding[moments]{
			add: func(states []moments, groups []int32, args []*vec.Vector) {
				for i, x := range vec.Values[float64](args[0]) {
					states[groups[i]].add(x)
				}
			},
			merge: (*moments).merge,
			result: func(m *moments, out *vec.Vector, row int) error {
				value, defined := finish(*m)
				return set(out, row, value, defined)
			},
		}),
		Examples: fn.Examples{"SELECT " + name + "(id) FROM range(5)": answer},
	}
}

type pairs struct{ n, meanX, meanY, xx, yy, xy float64 }

// add takes the product of one deviation from the old mean and one from the new. Spark's last
// digits depend on which is which: swapped is for the functions that it computes with x first.
func (p *pairs) add(y, x float64, swapped bool) {
	dx, dy := x-p.meanX, y-p.meanY
	p.n++
	p.meanX += dx / p.n
	p.meanY += dy / p.n
	p.xx += dx * (x - p.meanX)
	p.yy += dy * (y - p.meanY)
	if swapped {
		p.xy += dx * (y - p.meanY)
	} else {
		p.xy += dy * (x - p.meanX)
	}
}

func (p *pairs) merge(o pairs) {
	if o.n == 0 {
		return
	}
	dx := o.meanX - p.meanX
	dy := o.meanY - p.meanY
	n := p.n + o.n
	weight := p.n * o.n / n
	p.xx = p.xx + o.xx + dx*dx*weight
	p.yy = p.yy + o.yy + dy*dy*weight
	p.xy = p.xy + o.xy + dx*dy*weight
	p.n = n
	p.meanX += dx * o.n / n
	p.meanY += dy * o.n / n
}

func bivariate(name, doc, answer string, finish func(pairs) (float64, bool)) *fn.Def {
	swapped := name == "regr_slope" || name == "regr_intercept"
	accumulator := func(c *plan.AggCall) fn.Accumulator {
		return &folding[pairs]{
			add: func(states []pairs, groups []int32, args []*vec.Vector) {
				xs := vec.Values[float64](args[1])
				for i, y := range vec.Values[float64](args[0]) {
					states[groups[i]].add(y, xs[i], swapped)
				}
			},
			merge: (*pairs).merge,
			result: func(p *pairs, out *vec.Vector, row int) error {
				value, defined := finish(*p)
				if name == "corr" && p.n > 1 && !defined && c.Call.Env.Mode == plan.ANSI {
					return sqlerr.New("DIVIDE_BY_ZERO",
						"corr divides by the spread of each argument, and one of them never changes.")
				}
				return set(out, row, value, defined)
			},
		}
	}
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Args:      fn.Args(types.Double, types.Double),
		Result:    fn.Returns(types.Double),
		Aggregate: &fn.Aggregate{New: accumulator},
		Examples:  fn.Examples{"SELECT " + name + "(2 * id + 1, id) FROM range(5)": answer},
	}
}

// meanOfPairs is avg of one argument where the other is not NULL, and so is exact for a DECIMAL.
func meanOfPairs(name, doc, answer string, of int) *fn.Def {
	return &fn.Def{
		Name:   name,
		Doc:    doc,
		Args:   fn.Args(fn.Numeric, fn.Numeric),
		Result: func(s *fn.Site) *types.Type { return meanType(&fn.Site{Args: s.Args[of:]}) },
		Aggregate: &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
			mean := c.WithChildren(c.Children()).(*plan.AggCall)
			mean.Call.Args = mean.Call.Args[of:]
			return &oneOfPair{Accumulator: totalling(exactMean, true).New(mean), of: of}
		}},
		Examples: fn.Examples{"SELECT " + name + "(2 * id + 1, id) FROM range(5)": answer},
	}
}

// oneOfPair feeds an accumulator one argument of the rows in which neither is NULL.
type oneOfPair struct {
	fn.Accumulator
	of      int
	nonNull nullFilter
}

func (p *oneOfPair) Update(groups []int32, args []*vec.Vector) error {
	return p.Accumulator.Update(p.nonNull.only(groups, args[p.of:][:1], args))
}

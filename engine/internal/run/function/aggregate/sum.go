package aggregate

import (
	"math"
	"math/big"
	"math/bits"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var summable = fn.Family("a number or an interval",
	func(t *types.Type) bool { return t.IsNumeric() || isInterval(t) }, types.Double)

// addend also takes a TIMESTAMP, as its seconds.
var addend = fn.Accepts{Label: summable.Label, Coerce: func(rules coerce.Rules, from *types.Type) *types.Type {
	if from.Kind == types.TimestampKind {
		return types.Double
	}
	return summable.Coerce(rules, from)
}}

func isInterval(t *types.Type) bool {
	return t.Kind == types.YearMonthKind || t.Kind == types.DayTimeKind
}

var sumDefs = []*fn.Def{
	{
		Name:      "sum",
		Doc:       "The total of the values that are not NULL.",
		Args:      fn.Args(addend),
		Result:    sumType,
		Aggregate: totalling(exactSum, false),
		Examples:  fn.Examples{"SELECT sum(x) FROM VALUES (1.5), (2.25), (NULL) t(x)": "3.75"},
	},
	{
		Name:      "try_sum",
		Doc:       "Like sum, but NULL if the total overflows.",
		Args:      fn.Args(addend),
		Prepare:   trying,
		Result:    sumType,
		Aggregate: totalling(exactSum, false),
		Examples:  fn.Examples{"SELECT try_sum(9000000000000000000) FROM range(2)": "NULL"},
	},
	{
		Name:      "avg",
		Aliases:   []string{"mean"},
		Doc:       "The mean of the values that are not NULL.",
		Args:      fn.Args(addend),
		Result:    meanType,
		Aggregate: totalling(exactMean, true),
		Examples:  fn.Examples{"SELECT avg(id) FROM range(4)": "1.5"},
	},
	{
		Name:      "try_avg",
		Doc:       "Like avg, but NULL if the total overflows.",
		Args:      fn.Args(addend),
		Prepare:   trying,
		Result:    meanType,
		Aggregate: totalling(exactMean, true),
		Examples:  fn.Examples{"SELECT try_avg(x) FROM VALUES (1.0), (4.0) t(x)": "2.50000"},
	},
}

func trying(s *fn.Site) error {
	s.Env.Mode = plan.Try
	return nil
}

// sumDigits is how many more digits a sum of decimals has than they do.
const sumDigits = 10

func sumType(s *fn.Site) *types.Type { return sumOf(s.Type(0)) }

func sumOf(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.DecimalKind:
		return decimal.Bounded(t.Precision+sumDigits, t.Scale)
	case t.IsIntegral():
		return types.Long
	case t.IsFloating():
		return types.Double
	default:
		return t
	}
}

func meanType(s *fn.Site) *types.Type {
	switch t := s.Type(0); t.Kind {
	case types.DecimalKind:
		return decimal.Bounded(t.Precision+4, t.Scale+4)
	case types.YearMonthKind:
		return types.YearMonth
	case types.DayTimeKind:
		return types.DayTime
	default:
		return types.Double
	}
}

// total is the exact sum of whole numbers, and how many there were. A negative count means
// that the sum went past 128 bits.
type total struct {
	sum   decimal.Int128
	count int64
}

func (t *total) add(other total) {
	var fits bool
	t.sum, fits = t.sum.AddChecked(other.sum)
	if !fits || other.count < 0 {
		t.count = math.MinInt64
	} else {
		t.count += other.count
	}
}

// finisher stores the result of a total that has a count, and reports whether it fits.
type finisher func(c *plan.AggCall, t *total, out *vec.Vector, row int) bool

func totalling(finish finisher, mean bool) *fn.Aggregate {
	overGroups := func(c *plan.AggCall) fn.Accumulator {
		if c.Call.Args[0].Type().IsFloating() {
			return floatTotals(mean)
		}
		return wholeTotals(c, finish)
	}
	overFrames := func(c *plan.AggCall) fn.Accumulator {
		if t := c.Call.Args[0].Type(); t.Kind == types.DecimalKind && t.Precision+sumDigits > types.MaxPrecision {
			return wideTotals(c, mean)
		}
		return overGroups(c)
	}
	return &fn.Aggregate{New: overGroups, NewForFrames: overFrames}
}

func wholeTotals(c *plan.AggCall, finish finisher) fn.Accumulator {
	var words []int64
	return &folding[total]{
		add:   func(totals []total, groups []int32, args []*vec.Vector) { addWhole(totals, groups, args[0], &words) },
		merge: (*total).add,
		result: func(t *total, out *vec.Vector, row int) error {
			if t.count > 0 && finish(c, t, out, row) {
				return nil
			}
			out.SetNull(row)
			switch {
			case t.count == 0 || nullsOverflow(c):
				return nil
			case totalFits(c, t):
				return outOfRange(c) // the total fits, and so this is its mean
			default:
				return overflow(c)
			}
		},
	}
}

// totalFits reports whether the sum of some decimals fits its own type.
func totalFits(c *plan.AggCall, t *total) bool {
	return c.Type().Kind == types.DecimalKind && t.count > 0 && t.sum.Fits(sumOf(c.Call.Args[0].Type()).Precision)
}

func nullsOverflow(c *plan.AggCall) bool {
	return c.Call.Env.Mode == plan.Try || c.Call.Env.Mode == plan.Legacy && !isInterval(c.Type())
}

func overflow(c *plan.AggCall) error {
	if isInterval(c.Type()) {
		return doesNotFit("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", c)
	}
	return doesNotFit("ARITHMETIC_OVERFLOW", c)
}

func outOfRange(c *plan.AggCall) error {
	return doesNotFit("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", c)
}

func doesNotFit(class string, c *plan.AggCall) error {
	name := c.Call.Traits.Name
	return sqlerr.New(class, "The %s does not fit %s.", name, c.Type().SQL()).
		WithHint("try_%s gives NULL instead.", name)
}

func addWhole(totals []total, groups []int32, v *vec.Vector, buffer *[]int64) {
	switch {
	case v.Wide:
		for i, x := range vec.Values[decimal.Int128](v) {
			totals[groups[i]].add(total{x, 1})
		}
	case len(totals) == 1:
		// The halves of the words cannot overflow within a batch.
		var low, high int64
		for _, x := range vec.Words(v, buffer) {
			low += int64(uint32(x))
			high += x >> 32
		}
		totals[0].add(total{decimal.Mul64(high, 1<<32).Add(decimal.FromInt64(low)), int64(len(groups))})
	case len(totals) <= simd.FewGroups && addSmall(totals, groups, vec.Words(v, buffer)):
	default:
		for i, x := range vec.Words(v, buffer)[:len(groups)] {
			t := &totals[groups[i]]
			low, carry := bits.Add64(t.sum.Lo, uint64(x), 0)
			high, _ := bits.Add64(uint64(t.sum.Hi), uint64(x>>63), carry)
			t.sum.Lo = low
			t.sum.Hi = int64(high)
			t.count++
		}
	}
}

// addSmall reports whether it could add the values.
func addSmall(totals []total, groups []int32, values []int64) bool {
	tallies, ok := simd.Tally(len(totals), groups, values)
	for g := 0; g < len(totals) && ok; g++ {
		totals[g].add(total{decimal.FromInt64(tallies[g] >> simd.CountBits), tallies[g] & (1<<simd.CountBits - 1)})
	}
	return ok
}

func exactSum(c *plan.AggCall, t *total, out *vec.Vector, row int) bool {
	if out.Type.Kind == types.DecimalKind {
		out.SetDecimal(row, t.sum)
		return t.sum.Fits(out.Type.Precision)
	}
	return setWhole(out, row, t.sum) || c.Call.Env.Mode == plan.Legacy && out.Type.Kind == types.LongKind
}

// setWhole stores as much of x as the vector's element holds, and reports whether that is all.
func setWhole(out *vec.Vector, row int, x decimal.Int128) bool {
	if out.Width() == 4 {
		vec.Values[int32](out)[row] = int32(x.Lo)
		return x.IsInt64() && int64(x.Lo) == int64(int32(x.Lo))
	}
	vec.Values[int64](out)[row] = int64(x.Lo)
	return x.IsInt64()
}

// maxDoubleDigits is the most digits of a mean that Spark computes as a DOUBLE.
const maxDoubleDigits = 15

func exactMean(c *plan.AggCall, t *total, out *vec.Vector, row int) (fits bool) {
	count := decimal.FromInt64(t.count)
	input := c.Call.Args[0].Type()
	switch result := out.Type; {
	case result.Kind == types.DoubleKind:
		vec.Values[float64](out)[row] = decimal.Float64(t.sum, 0) / float64(t.count)
		return true
	case isInterval(result):
		return setWhole(out, row, t.sum) && setWhole(out, row, t.sum.DivRound(count, decimal.HalfUp))
	case result.Precision <= maxDoubleDigits && isTie(t):
		mean, fits := decimal.FromFloat(decimal.Float64(t.sum, 0)/float64(t.count)/math.Pow10(input.Scale), result)
		out.SetDecimal(row, mean)
		return fits
	default:
		mean, fits := decimal.Div(t.sum, input.Scale, count, 0, result)
		out.SetDecimal(row, mean)
		return fits && t.sum.Fits(types.MaxPrecision)
	}
}

// isTie reports whether a mean with four more digits lies half way between two results. Only
// there does it show that Spark divides as a DOUBLE.
func isTie(t *total) bool {
	if t.count%32 != 0 {
		return false
	}
	doubled := new(big.Int).Mul(t.sum.Big(), big.NewInt(20_000))
	return doubled.Mod(doubled, big.NewInt(t.count)).Sign() == 0
}

type floatTotal struct{ sum, count float64 }

func floatTotals(mean bool) fn.Accumulator {
	return &folding[floatTotal]{
		add: func(totals []floatTotal, groups []int32, args []*vec.Vector) {
			if args[0].Width() == 4 {
				addFloats(totals, groups, vec.Values[float32](args[0]))
			} else {
				addFloats(totals, groups, vec.Values[float64](args[0]))
			}
		},
		merge: func(into *floatTotal, from floatTotal) {
			into.sum += from.sum
			into.count += from.count
		},
		result: func(t *floatTotal, out *vec.Vector, row int) error {
			if mean {
				return set(out, row, t.sum/t.count, t.count > 0)
			}
			return set(out, row, t.sum, t.count > 0)
		},
	}
}

func addFloats[T float32 | float64](totals []floatTotal, groups []int32, values []T) {
	for i, x := range values[:len(groups)] {
		t := &totals[groups[i]]
		t.sum += float64(x)
		t.count++
	}
}

package maths

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var wholes = []*fn.Def{
	{
		Name:     "factorial",
		Doc:      "The product of 1 to n, or NULL outside 0 to 20.",
		Examples: fn.Examples{"factorial(4)": "24", "factorial(21)": "NULL"},
		Args:     fn.Args(types.Int),
		Result:   fn.Returns(types.Long),
		Impl: fn.Checked1(func(n int32) (int64, error) {
			if n < 0 || n > 20 {
				return 0, fn.ErrNull
			}
			product := int64(1)
			for ; n > 1; n-- {
				product *= int64(n)
			}
			return product, nil
		}).Safe(),
	},
	{
		Name:     "bin",
		Doc:      "A BIGINT in binary digits.",
		Examples: fn.Examples{"bin(10)": "1010"},
		Args:     fn.Args(types.Long),
		Result:   fn.Returns(types.String),
		Impl:     fn.Row1(func(n int64) string { return strconv.FormatUint(uint64(n), 2) }),
	},
	{
		Name: "conv",
		Doc: "A numeral of one base, from 2 to 36, in another. " +
			"It is unsigned unless the new base is given as negative.",
		Examples: fn.Examples{"conv('ff', 16, 2)": "11111111"},
		Args:     fn.Args(types.String, types.Int, types.Int),
		Result:   fn.SameAs(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.Checked3(func(numeral string, from, to int32) (string, error) {
				return convert(numeral, int(from), int(to), c.Env.ANSI)
			})
		}),
	},
	{
		Name: "width_bucket",
		Doc: "Which of so many equal buckets between two bounds holds a value, from 1; " +
			"0 before the first, and one more after the last.",
		Examples: fn.Examples{"width_bucket(37, 0, 100, 10)": "4"},
		Args:     fn.Args(measurable, measurable, measurable, types.Long),
		Result:   fn.Returns(types.Long),
		Prepare: func(s *fn.Site) error {
			for i := 1; i < 3; i++ {
				if s.Type(i).Kind != s.Type(0).Kind {
					return s.Mismatch("DATA_DIFF_TYPES", "the bounds must be of the value's type")
				}
			}
			return nil
		},
		Impl: fn.Boxed(func(args []any) (any, error) {
			return bucket(measure(args[0]), measure(args[1]), measure(args[2]), args[3].(int64)), nil
		}).Safe(),
	},
}

// convert reads as many digits as are valid, as Hive does.
func convert(numeral string, from, to int, ansi bool) (string, error) {
	numeral = strings.Trim(numeral, " ")
	if base := max(to, -to); numeral == "" || min(from, base) < 2 || max(from, base) > 36 {
		return "", fn.ErrNull
	}

	digits, negative := strings.CutPrefix(numeral, "-")
	isNoDigit := func(r rune) bool {
		_, err := strconv.ParseUint(string(r), from, 8)
		return err != nil
	}
	if end := strings.IndexFunc(digits, isNoDigit); end >= 0 {
		digits = digits[:end]
	}

	n, err := strconv.ParseUint("0"+digits, from, 64)
	if errors.Is(err, strconv.ErrRange) && ansi {
		return "", sqlerr.New("ARITHMETIC_OVERFLOW", "%s does not fit 64 bits.", numeral)
	}

	switch top := n > math.MaxInt64; {
	case to > 0 && negative && top:
		n = math.MaxUint64
	case to > 0 && negative, to < 0 && top:
		n = -n
		negative = true
	}

	converted := strings.ToUpper(strconv.FormatUint(n, max(to, -to)))
	if negative && to < 0 {
		return "-" + converted, nil
	}
	return converted, nil
}

func bucket(x, from, to float64, buckets int64) any {
	if buckets <= 0 || buckets == math.MaxInt64 || from == to || math.IsNaN(x+0*from+0*to) {
		return nil
	}
	if from > to {
		x = -x
		from = -from
		to = -to
	}
	switch {
	case x < from:
		return int64(0)
	case x >= to:
		return buckets + 1
	default:
		return int64(float64(buckets)*(x-from)/(to-from)) + 1
	}
}

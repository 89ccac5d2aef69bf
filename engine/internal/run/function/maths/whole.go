package maths

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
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
		Impl:     fn.Append1(func(b []byte, n int64) []byte { return strconv.AppendUint(b, uint64(n), 2) }),
	},
	{
		Name: "conv",
		Doc: "A numeral of one base, from 2 to 36, in another. " +
			"It is unsigned unless the new base is given as negative.",
		Examples: fn.Examples{"conv('ff', 16, 2)": "11111111"},
		Args:     fn.Args(types.String, types.Int, types.Int),
		Result:   fn.SameAs(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.Append3(func(b []byte, numeral string, from, to int32) ([]byte, error) {
				return appendConverted(b, numeral, int(from), int(to), c.Env.ANSI)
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
		Impl: fn.CheckedRows(func(in fn.Input) func(int) (int64, error) {
			buckets := vec.Values[int64](in.Args[3])
			return func(row int) (int64, error) {
				measure := func(arg int) float64 { return cast.DoubleAt(in.Args[arg], row) }
				return bucket(measure(0), measure(1), measure(2), buckets[row])
			}
		}).Safe(),
	},
}

// appendConverted reads as many digits as are valid, as Hive does.
func appendConverted(b []byte, numeral string, from, to int, ansi bool) ([]byte, error) {
	numeral = strings.Trim(numeral, " ")
	if base := max(to, -to); numeral == "" || min(from, base) < 2 || max(from, base) > 36 {
		return b, fn.ErrNull
	}

	digits, negative := strings.CutPrefix(numeral, "-")
	end := 0
	for end < len(digits) && digitValue(digits[end]) < from {
		end++
	}
	n, err := strconv.ParseUint(cmp.Or(digits[:end], "0"), from, 64)
	if errors.Is(err, strconv.ErrRange) && ansi {
		return b, sqlerr.New("ARITHMETIC_OVERFLOW", "%s does not fit 64 bits.", numeral)
	}

	switch top := n > math.MaxInt64; {
	case to > 0 && negative && top:
		n = math.MaxUint64
	case to > 0 && negative, to < 0 && top:
		n = -n
		negative = true
	}

	if negative && to < 0 {
		b = append(b, '-')
	}
	start := len(b)
	b = strconv.AppendUint(b, n, max(to, -to))
	for i := start; i < len(b); i++ {
		if b[i] >= 'a' {
			b[i] -= 'a' - 'A'
		}
	}
	return b, nil
}

// digitValue is too large for any base if c is no digit.
func digitValue(c byte) int {
	switch letter := c | 0x20 - 'a'; {
	case c-'0' <= 9:
		return int(c - '0')
	case letter < 26:
		return 10 + int(letter)
	default:
		return math.MaxInt
	}
}

func bucket(x, from, to float64, buckets int64) (int64, error) {
	if buckets <= 0 || buckets == math.MaxInt64 || from == to || math.IsNaN(x+0*from+0*to) {
		return 0, fn.ErrNull
	}
	if from > to {
		x = -x
		from = -from
		to = -to
	}
	switch {
	case x < from:
		return 0, nil
	case x >= to:
		return buckets + 1, nil
	default:
		return int64(float64(buckets)*(x-from)/(to-from)) + 1, nil
	}
}

// Package bitwise holds the functions of the bits of whole numbers, and of bitmaps.
package bitwise

import (
	"math/bits"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = []*fn.Def{
	operator("&", "The bits that are set in both of two whole numbers.", "8", func(x, y int64) int64 { return x & y }),
	operator("|", "The bits that are set in either of two whole numbers.", "14", func(x, y int64) int64 {
		return x | y
	}),
	operator("^", "The bits that are set in just one of two whole numbers.", "6", func(x, y int64) int64 {
		return x ^ y
	}),
	{
		Name:     "~",
		Doc:      "A whole number with every bit flipped.",
		Examples: fn.Examples{"~12": "-13"},
		Args:     fn.Args(fn.Integral),
		Result:   fn.SameAs(0),
		Spelling: fn.Template("~%s"),
		Impl:     onWords(func(x, _ int64, _ int) int64 { return ^x }),
	},
	shift("shiftleft", "<<", "A whole number with its bits moved left.", fn.Examples{"3 << 4": "48"},
		func(x, by int64, _ int) int64 { return x << by }),
	shift("shiftright", ">>", "A whole number with its bits moved right, keeping its sign.",
		fn.Examples{"shiftright(-48, 4)": "-3"},
		func(x, by int64, _ int) int64 { return x >> by }),
	shift("shiftrightunsigned", ">>>",
		"A whole number with its bits moved right, and zeros moved in.", fn.Examples{"-1 >>> 28": "15"},
		func(x, by int64, size int) int64 { return int64(unsigned(x, size) >> by) }),
	{
		Name:     "bit_count",
		Doc:      "How many bits are set in a Boolean or a whole number, taken as 64 bits.",
		Examples: fn.Examples{"bit_count(255)": "8"},
		Args: fn.Args(fn.Exactly("a whole number or a BOOLEAN", func(t *types.Type) bool {
			return t.IsIntegral() || t.Kind == types.BooleanKind
		}, types.Int)),
		Result: fn.Returns(types.Int),
		Impl:   onWords(func(x, _ int64, _ int) int64 { return int64(bits.OnesCount64(uint64(x))) }),
	},
	{
		Name:     "bit_get",
		Aliases:  []string{"getbit"},
		Doc:      "The bit of a whole number at a position, from 0 for the least significant.",
		Examples: fn.Examples{"bit_get(12, 2)": "1"},
		Args:     fn.Args(fn.Integral, types.Int),
		Result:   fn.Returns(types.Byte),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			size := int32(8 * vec.Width(c.Args[0].Type()))
			return fn.CheckedRows(func(in fn.Input) func(int) (int8, error) {
				positions := vec.Values[int32](in.Args[1])
				return func(row int) (int8, error) {
					at := positions[row]
					if at < 0 || at >= size {
						return 0, sqlerr.New("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
							"There is no bit %d among %d.", at, size)
					}
					return int8(cast.IntegerAt(in.Args[0], row) >> at & 1), nil
				}
			}).Total()
		}),
	},
	{
		Name:     "bitmap_bucket_number",
		Doc:      "Which bitmap of 32,768 bits holds a number.",
		Examples: fn.Examples{"bitmap_bucket_number(40000)": "2"},
		Args:     fn.Args(types.Long),
		Result:   fn.Returns(types.Long),
		Impl: fn.Row1(func(n int64) int64 {
			if n > 0 {
				return 1 + (n-1)/bitmapBits
			}
			return n / bitmapBits
		}),
	},
	{
		Name:     "bitmap_bit_position",
		Doc:      "Which bit of its bitmap stands for a number.",
		Examples: fn.Examples{"bitmap_bit_position(40000)": "7231"},
		Args:     fn.Args(types.Long),
		Result:   fn.Returns(types.Long),
		Impl: fn.Row1(func(n int64) int64 {
			if n > 0 {
				return (n - 1) % bitmapBits
			}
			return -n % bitmapBits
		}),
	},
	{
		Name:     "bitmap_count",
		Doc:      "How many bits are set in a bitmap.",
		Examples: fn.Examples{"bitmap_count(X'0F01')": "5"},
		Args:     fn.Args(fn.Exactly("BINARY", types.Binary.Equal, nil)),
		Result:   fn.Returns(types.Long),
		Impl: fn.Row1(func(bitmap string) (count int64) {
			for _, b := range []byte(bitmap) {
				count += int64(bits.OnesCount8(b))
			}
			return count
		}),
	},
}

const bitmapBits = 32768

func unsigned(x int64, size int) uint64 { return uint64(x) << (64 - size) >> (64 - size) }

// operator describes a function of two whole numbers; example is its value for 12 and 10.
func operator(symbol, doc, example string, apply func(x, y int64) int64) *fn.Def {
	return &fn.Def{
		Name:     symbol,
		Doc:      doc,
		Examples: fn.Examples{"12 " + symbol + " 10": example},
		Args:     fn.Args(fn.Any, fn.Any),
		Result:   fn.SameAs(0),
		Spelling: fn.Infix(symbol),
		Prepare: func(s *fn.Site) error {
			if s.Unify(s.Rules().Wider) != nil {
				return s.Mismatch("BINARY_OP_DIFF_TYPES", "%s does not go with %s", s.Type(0).SQL(), s.Type(1).SQL())
			}
			s.Apply(fn.Args(fn.Integral, fn.Integral))
			return nil
		},
		Impl: onWords(func(x, y int64, _ int) int64 { return apply(x, y) }),
	}
}

func shift(name, symbol, doc string, examples fn.Examples, apply func(x, by int64, size int) int64) *fn.Def {
	return &fn.Def{
		Name:     name,
		Aliases:  []string{symbol},
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.OneOf(types.Int, types.Long), types.Int),
		Result:   fn.SameAs(0),
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			if c.Name == symbol {
				return fn.Infix(symbol)(c, args, style)
			}
			return fn.Named(name)(c, args, style)
		},
		Impl: onWords(func(x, by int64, size int) int64 { return apply(x, by&int64(size-1), size) }),
	}
}

// onWords lifts a function of one or two whole numbers of any type, and of the first one's size in bits.
func onWords(apply func(x, y int64, size int) int64) fn.Impl {
	return func(c *plan.Call) fn.Body {
		var xs, ys, results []int64
		size := 8 * vec.Width(c.Args[0].Type())
		return fn.Body{Strict: true, Total: true, Loop: func(in fn.Input, out *vec.Vector) error {
			a := vec.Words(in.Args[0], &xs)
			b := vec.Words(in.Args[len(in.Args)-1], &ys)
			results = vec.Resize(results, in.Len)
			for i := range results {
				results[i] = apply(a[i], b[i], size)
			}

			switch out.Width() {
			case 1:
				narrow[int8](results, out)
			case 2:
				narrow[int16](results, out)
			case 4:
				narrow[int32](results, out)
			default:
				narrow[int64](results, out)
			}
			out.AddNulls(in.Args...)
			return nil
		}}
	}
}

func narrow[T vec.Integer](words []int64, out *vec.Vector) {
	values := vec.Values[T](out)
	for i, word := range words {
		values[i] = T(word)
	}
}

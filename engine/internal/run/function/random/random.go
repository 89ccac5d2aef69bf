// Package random holds the functions that draw random values. With a seed, they draw what Spark
// does on one partition.
package random

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = []*fn.Def{
	{
		Name:     "rand",
		Aliases:  []string{"random"},
		Doc:      "A random number from 0 up to but not including 1. A seed makes the sequence repeatable.",
		Examples: fn.Examples{"rand(42)": "0.619189370225301", "rand() < 1": "true"},
		Args:     fn.Args(fn.Optional(fn.Any)),
		Prepare:  requireSeed,
		Result:   fn.Returns(types.Double),
		Random:   true,
		Spelling: fn.Named("rand"),
		Impl:     drawing((*xorShift).uniform),
	},
	{
		Name:     "randn",
		Doc:      "A random number from the standard normal distribution. A seed makes the sequence repeatable.",
		Examples: fn.Examples{"round(randn(42), 6)": "2.384479"},
		Args:     fn.Args(fn.Optional(fn.Any)),
		Prepare:  requireSeed,
		Result:   fn.Returns(types.Double),
		Random:   true,
		Impl:     drawing((*xorShift).gaussian),
	},
	{
		Name:     "uniform",
		Doc:      "A random number between two constants, and whole if both are.",
		Examples: fn.Examples{"uniform(10, 20, 42)": "16"},
		Args:     fn.Args(bound, bound, fn.Optional(Seed)),
		Rewrite:  uniform,
	},
	{
		Name:     "randstr",
		Doc:      "A random string of so many digits and letters.",
		Examples: fn.Examples{"length(randstr(12))": "12"},
		Args:     fn.Args(fn.Constant(types.Int), fn.Optional(Seed)),
		Result:   fn.Returns(types.String),
		Random:   true,
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			g := newXorShift(SeedOf(c, 1))
			var scratch fn.Scratch
			return fn.BoxedWithNulls(func(args []any) (any, error) {
				length, _ := args[0].(int32)
				b, err := appendRandom(scratch.Empty(), g, length)
				return scratch.Text(b), err
			})
		}),
	},
	{
		Name:        "poisson_draw",
		Doc:         "How often a row is drawn into a sample with replacement, given the mean and a seed.",
		Examples:    fn.Examples{"poisson_draw(0, 1)": "0"},
		Hidden:      true,
		BeyondSpark: true,
		Args:        fn.Args(fn.Constant(types.Double), Seed),
		Result:      fn.Returns(types.Int),
		Random:      true,
		Null:        plan.NeverNull,
		Impl:        poisson,
	},
	{
		Name:     "uuid",
		Doc:      "A random UUID of version 4.",
		Examples: fn.Examples{"uuid() RLIKE '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'": "true"},
		Args:     fn.Args(fn.Optional(Seed)),
		Result:   fn.Returns(types.String),
		Random:   true,
		Null:     plan.NeverNull,
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			twister := NewTwister(SeedOf(c, 0))
			return fn.Columns(func(in fn.Input, out *vec.Vector) error {
				for i := range in.Len {
					out.SetAppended(i, appendUUID(out.Heap, twister))
				}
				return nil
			}).Safe()
		}),
	},
}

// Seed is the parameter that makes a random function repeatable.
var Seed = fn.Constant(fn.Exactly("INT or BIGINT", fn.IsKind(types.IntKind, types.LongKind), types.Int))

var bound = fn.Constant(fn.Exactly("a number",
	func(t *types.Type) bool { return t.IsNumeric() || t.Kind == types.NullKind }, nil))

func requireSeed(s *fn.Site) error {
	if len(s.Args) == 1 && !plan.Foldable(s.Args[0]) {
		return sqlerr.New("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed of `%s` must be a constant.", s.Name)
	}
	s.Apply(fn.Args(fn.Optional(Seed)))
	return nil
}

// SeedOf returns the Seed that is a call's argument i, or a random one if there is none. NULL is 0.
func SeedOf(c *plan.Call, i int) int64 {
	if i >= len(c.Args) {
		return rand.Int64()
	}
	if seed := c.Args[i].(*plan.Literal).Value; seed != nil {
		return cast.Integer(seed)
	}
	return 0
}

func drawing(draw func(*xorShift) float64) fn.Impl {
	return func(c *plan.Call) fn.Body {
		g := newXorShift(SeedOf(c, 0))
		return fn.Body{Total: true, Loop: func(_ fn.Input, out *vec.Vector) error {
			values := vec.Values[float64](out)
			for i := range values {
				values[i] = draw(g)
			}
			return nil
		}}
	}
}

// poisson counts the arrivals before a time, where the waits between them are exponential.
func poisson(c *plan.Call) fn.Body {
	mean, _ := c.Args[0].(*plan.Literal).Value.(float64)
	g := newXorShift(SeedOf(c, 1))
	wait := func() float64 { return -math.Log(1 - g.uniform()) }
	return fn.Body{Total: true, Loop: func(_ fn.Input, out *vec.Vector) error {
		counts := vec.Values[int32](out)
		for i := range counts {
			counts[i] = 0
			for time := wait(); time < mean; time += wait() {
				counts[i]++
			}
		}
		return nil
	}}
}

func uniform(s *fn.Site) plan.Expr {
	if s.Type(0).Kind == types.NullKind || s.Type(1).Kind == types.NullKind {
		return plan.Lit(nil, types.Double)
	}
	low := s.Cast(s.Args[0], types.Double)
	high := s.Cast(s.Args[1], types.Double)
	drawn := s.Call("+", low, s.Call("*", s.Call("-", high, low), s.Call("rand", s.Args[2:]...)))
	t := coerce.Rules{}.Wider(s.Type(0), s.Type(1))
	if t.Kind == types.DecimalKind {
		t = decimal.WiderType(fn.DecimalFor(s.Args[0]), fn.DecimalFor(s.Args[1]))
	}
	return s.Cast(drawn, t)
}

func appendUUID(b []byte, twister *Twister) []byte {
	var id [16]byte
	for word := range slices.Chunk(id[:], 4) {
		binary.BigEndian.PutUint32(word, twister.uint32())
	}
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	for _, group := range [][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		b = append(hex.AppendEncode(b, group), '-')
	}
	return hex.AppendEncode(b, id[10:])
}

func appendRandom(b []byte, g *xorShift, length int32) ([]byte, error) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	switch {
	case length < 0:
		return b, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH", "A string cannot have the length %d.", length)
	case length > fn.MaxTextBytes:
		return b, fn.ErrTooLong
	}
	b = vec.Reserve(b, int(length))
	for range length {
		draw := int32(g.bits(32)) % int32(len(alphabet))
		b = append(b, alphabet[max(draw, -draw)])
	}
	return b, nil
}

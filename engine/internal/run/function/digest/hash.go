package digest

import (
	"context"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Murmur3 is MurmurHash3's 32-bit hash, except that, as in Spark,
// each byte past the last whole word is a word of its own.
func Murmur3(data string, seed uint32) uint32 {
	h := seed
	for rest := data; rest != ""; {
		word := uint32(int8(rest[0]))
		size := 1
		if len(rest) >= 4 {
			word = binary.LittleEndian.Uint32([]byte(rest[:4]))
			size = 4
		}
		h = bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
		rest = rest[size:]
	}
	h ^= uint32(len(data))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func murmur3(data string, seed int32) int32 { return int32(Murmur3(data, uint32(seed))) }

func xxHash64(data string, seed int64) int64 {
	var d xxhash.Digest
	d.ResetWithSeed(uint64(seed))
	_, _ = d.WriteString(data) // it never fails
	return int64(d.Sum64())
}

// hasher hashes values by feeding each one's bytes, with the hash so far as the seed, to a function.
type hasher[H int32 | int64] func(data string, seed H) H

func (mix hasher[H]) def(name string, t *types.Type, doc string, examples fn.Examples) *fn.Def {
	const seed = 42
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Repeated(fn.Any)),
		Result:   fn.Returns(t),
		Null:     plan.NeverNull,
		Prepare: func(s *fn.Site) error {
			for _, arg := range s.Args {
				if arg.Type().Contains(fn.IsKind(types.MapKind, types.VariantKind)) {
					return s.Mismatch("HASH_MAP_TYPE", "equal values of %s might not hash alike", arg.Type().SQL())
				}
			}
			return nil
		},
		Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
			hashes := vec.Values[H](out)
			for row := range hashes {
				hashes[row] = seed
			}
			for _, arg := range in.Args {
				mix.column(in.Context, arg, hashes)
			}
			return nil
		}).Safe(),
	}
}

func (mix hasher[H]) column(ctx context.Context, v *vec.Vector, hashes []H) {
	if !vec.IsWhole(v.Type) {
		for row := 0; row < len(hashes) && ctx.Err() == nil; row++ {
			hashes[row] = mix.value(v, row, hashes[row])
		}
		return
	}
	bytes := make([]byte, 8)
	size := max(vec.Width(v.Type), 4)
	for row, word := range vec.Words(v, new([]int64)) {
		binary.LittleEndian.PutUint64(bytes, uint64(word))
		if !v.IsNull(row) {
			hashes[row] = mix(vec.Borrow(bytes[:size]), hashes[row])
		}
	}
}

func (mix hasher[H]) word(x uint64, size int, seed H) H {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], x)
	return mix(string(bytes[:size]), seed)
}

func (mix hasher[H]) value(v *vec.Vector, row int, h H) H {
	switch t := v.Type; {
	case v.IsNull(row):
	case t.Kind == types.StructKind:
		for _, kid := range v.Kids {
			h = mix.value(kid, row, h)
		}
	case t.Kind == types.ArrayKind:
		list := vec.Values[vec.Span](v)[row]
		for offset := range list.Len {
			h = mix.value(v.Kids[0], int(list.Off+offset), h)
		}
	case vec.IsText(t):
		h = mix(v.Str(row), h)
	default:
		h = mix.scalar(v.Get(row), t, h)
	}
	return h
}

func (mix hasher[H]) scalar(value any, t *types.Type, h H) H {
	const floatNaN, doubleNaN = 0x7fc00000, 0x7ff8000000000000
	switch x := value.(type) {
	case float32:
		if math.IsNaN(float64(x)) {
			return mix.word(floatNaN, 4, h)
		}
		return mix.word(uint64(math.Float32bits(x+0)), 4, h) // adding zero makes -0.0 positive
	case float64:
		if math.IsNaN(x) {
			return mix.word(doubleNaN, 8, h)
		}
		return mix.word(math.Float64bits(x+0), 8, h)
	case decimal.Int128:
		if t.Precision <= decimal.MaxInt64Digits {
			return mix.word(x.Lo, 8, h)
		}
		return mix(twosComplement(x.Big()), h)
	case datetime.Interval:
		return mix.word(uint64(x.Months), 4, mix.word(uint64(x.Days), 4, mix.word(uint64(x.Micros), 8, h)))
	default:
		return mix.word(uint64(cast.Integer(value)), max(vec.Width(t), 4), h)
	}
}

// twosComplement returns the fewest big-endian bytes that hold x and its sign.
func twosComplement(x *big.Int) string {
	magnitude := x
	if x.Sign() < 0 {
		magnitude = new(big.Int).Not(x)
	}
	bytes := magnitude.FillBytes(make([]byte, magnitude.BitLen()/8+1))
	for i := 0; i < len(bytes) && x.Sign() < 0; i++ {
		bytes[i] = ^bytes[i]
	}
	return string(bytes)
}

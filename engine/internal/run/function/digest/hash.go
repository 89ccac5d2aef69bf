package digest

import (
	"context"
	"encoding/binary"
	"math"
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
	rest := vec.Raw(data)
	for ; len(rest) >= 4; rest = rest[4:] {
		h = murmurStep(h, binary.LittleEndian.Uint32(rest))
	}
	for _, b := range rest {
		h = murmurStep(h, uint32(int8(b)))
	}
	h ^= uint32(len(data))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func murmurStep(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func murmur3(data string, seed int32) int32 { return int32(Murmur3(data, uint32(seed))) }

func xxHash64(data string, seed int64) int64 {
	var d xxhash.Digest
	d.ResetWithSeed(uint64(seed))
	_, _ = d.WriteString(data) // it never fails
	return int64(d.Sum64())
}

// hasher hashes values by feeding each one's bytes, with the hash so far as the seed, to a function.
type hasher[H int32 | int64] struct {
	mix     func(data string, seed H) H
	scratch [16]byte // for the bytes of a number
	words   []int64
}

func hashDef[H int32 | int64](
	name string, t *types.Type, mix func(string, H) H, doc string, examples fn.Examples,
) *fn.Def {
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
		Impl: func(*plan.Call) fn.Body {
			h := &hasher[H]{mix: mix}
			return fn.Body{Loop: h.loop}
		},
	}
}

func (h *hasher[H]) loop(in fn.Input, out *vec.Vector) error {
	const seed = 42
	hashes := vec.Values[H](out)
	for row := range hashes {
		hashes[row] = seed
	}
	for _, arg := range in.Args {
		h.column(in.Context, arg, hashes)
	}
	return nil
}

func (h *hasher[H]) column(ctx context.Context, v *vec.Vector, hashes []H) {
	if !vec.IsWhole(v.Type) {
		for row := 0; row < len(hashes) && ctx.Err() == nil; row++ {
			hashes[row] = h.value(v, row, hashes[row])
		}
		return
	}
	size := max(vec.Width(v.Type), 4)
	for row, word := range vec.Words(v, &h.words) {
		if !v.IsNull(row) {
			hashes[row] = h.word(uint64(word), size, hashes[row])
		}
	}
}

func (h *hasher[H]) word(x uint64, size int, seed H) H {
	binary.LittleEndian.PutUint64(h.scratch[:], x)
	return h.mix(vec.Borrow(h.scratch[:size]), seed)
}

func (h *hasher[H]) value(v *vec.Vector, row int, seed H) H {
	switch t := v.Type; {
	case v.IsNull(row):
	case vec.IsText(t):
		seed = h.mix(v.Str(row), seed)
	case t.Kind == types.StructKind:
		for _, kid := range v.Kids {
			seed = h.value(kid, row, seed)
		}
	case t.Kind == types.ArrayKind:
		list := vec.Values[vec.Span](v)[row]
		for offset := range list.Len {
			seed = h.value(v.Kids[0], int(list.Off+offset), seed)
		}
	default:
		seed = h.scalar(v, row, seed)
	}
	return seed
}

func (h *hasher[H]) scalar(v *vec.Vector, row int, seed H) H {
	const floatNaN, doubleNaN = 0x7fc00000, 0x7ff8000000000000
	switch t := v.Type; {
	case t.Kind == types.FloatKind:
		x := vec.Values[float32](v)[row]
		if math.IsNaN(float64(x)) {
			return h.word(floatNaN, 4, seed)
		}
		return h.word(uint64(math.Float32bits(x+0)), 4, seed) // adding zero makes -0.0 positive
	case t.Kind == types.DoubleKind:
		x := vec.Values[float64](v)[row]
		if math.IsNaN(x) {
			return h.word(doubleNaN, 8, seed)
		}
		return h.word(math.Float64bits(x+0), 8, seed)
	case t.Kind == types.DecimalKind && t.Precision <= decimal.MaxInt64Digits:
		return h.word(v.Decimal(row).Lo, 8, seed)
	case t.Kind == types.DecimalKind:
		return h.mix(h.twosComplement(v.Decimal(row)), seed)
	case t.Kind == types.CalendarIntervalKind:
		x := vec.Values[datetime.Interval](v)[row]
		return h.word(uint64(x.Months), 4, h.word(uint64(x.Days), 4, h.word(uint64(x.Micros), 8, seed)))
	default:
		return h.word(uint64(cast.IntegerAt(v, row)), max(v.Width(), 4), seed)
	}
}

// twosComplement returns the fewest big-endian bytes that hold x and its sign.
func (h *hasher[H]) twosComplement(x decimal.Int128) string {
	binary.BigEndian.PutUint64(h.scratch[:], uint64(x.Hi))
	binary.BigEndian.PutUint64(h.scratch[8:], x.Lo)
	bytes := h.scratch[:]
	for len(bytes) > 1 && int8(bytes[0]) == int8(bytes[1])>>7 {
		bytes = bytes[1:]
	}
	return vec.Borrow(bytes)
}

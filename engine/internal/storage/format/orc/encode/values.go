package encode

import (
	"bytes"
	"encoding/binary"
	"slices"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

// Whether integers have signs.
const signed, unsigned = true, false

// addValues encodes a flat vector that has no NULLs.
func (e *stripeEncoder) addValues(c *column, v *vec.Vector) {
	switch c.stored.Kind {
	case meta.Boolean:
		flags := vec.Values[bool](v)
		e.addBooleans(c, meta.Data, flags)
		c.count(func(t *tally, from, to int) {
			t.Trues = int64(bytes.Count(stream.BytesOf(flags[from:to]), []byte{1}))
		})
	case meta.Byte:
		e.addStream(c, meta.Data, 1, func(dst []byte, from, to int) []byte {
			return stream.AppendBytes(dst, vec.Values[byte](v)[from:to])
		})
		c.boundWords(vec.Words(v, new([]int64)))
	case meta.Float:
		addFloats(e, c, vec.Values[float32](v))
	case meta.Double:
		addFloats(e, c, vec.Values[float64](v))
	case meta.Decimal:
		e.addDecimals(c, v)
	case meta.String, meta.Binary:
		e.addTexts(c, v)
	case meta.Timestamp:
		e.addTimestamps(c, vec.Values[int64](v))
	case meta.List, meta.Map:
		e.addLists(c, v)
	case meta.Struct:
		for _, field := range v.Kids {
			e.add(field, c.cuts)
		}
	default:
		words := vec.Words(v, new([]int64))
		e.addIntegers(c, meta.Data, words, signed)
		c.boundWords(words)
	}
}

func addFloats[T float32 | float64](e *stripeEncoder, c *column, values []T) {
	e.addStream(c, meta.Data, 0, func(dst []byte, from, to int) []byte {
		return append(dst, stream.BytesOf(values[from:to])...)
	})
	c.count(func(t *tally, from, to int) {
		t.Min, t.Max = float64(slices.Min(values[from:to])), float64(slices.Max(values[from:to]))
		for _, value := range values[from:to] {
			t.Sum += float64(value)
		}
	})
}

// addDecimals gives every value the scale of its type, so that a reader has nothing to multiply.
func (e *stripeEncoder) addDecimals(c *column, v *vec.Vector) {
	if v.Wide {
		wide := vec.Values[decimal.Int128](v)
		e.addStream(c, meta.Data, 0, each(wide, stream.AppendWideVarint))
		c.count(func(t *tally, from, to int) {
			t.Min = slices.MinFunc(wide[from:to], decimal.Int128.Cmp)
			t.Max = slices.MaxFunc(wide[from:to], decimal.Int128.Cmp)
		})
	} else {
		narrow := vec.Values[int64](v)
		e.addStream(c, meta.Data, 0, each(narrow, binary.AppendVarint))
		c.count(func(t *tally, from, to int) {
			least, greatest := vec.RangeOf(narrow[from:to], nil)
			t.Min, t.Max = decimal.FromInt64(least), decimal.FromInt64(greatest)
		})
	}
	e.addIntegers(c, meta.Secondary, slices.Repeat([]int64{c.stored.Scale}, v.Len()), signed)
}

func each[T any](values []T, appendValue func([]byte, T) []byte) appender {
	return func(dst []byte, from, to int) []byte {
		for _, value := range values[from:to] {
			dst = appendValue(dst, value)
		}
		return dst
	}
}

func (e *stripeEncoder) addLists(c *column, v *vec.Vector) {
	spans := vec.Values[vec.Span](v)
	e.addIntegers(c, meta.Length, lengthsOf(spans), unsigned)
	members := []int32{}
	cuts := []int{0}
	for from, to := range c.groups() {
		for _, span := range spans[from:to] {
			for member := range span.Len {
				members = append(members, int32(span.Off+member))
			}
		}
		cuts = append(cuts, len(members))
	}
	for _, part := range v.Kids {
		e.add(new(vec.Vector).Gather(part, members), cuts)
	}
}

func lengthsOf(spans []vec.Span) []int64 {
	lengths := make([]int64, len(spans))
	for i, span := range spans {
		lengths[i] = int64(span.Len)
	}
	return lengths
}

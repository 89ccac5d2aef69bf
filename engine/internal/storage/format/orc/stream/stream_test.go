package stream

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/storage/format/blockcodec"
	"matchbook/engine/internal/storage/store"
)

// smallChunks has runs straddle them.
var smallChunks = Compression{Codec: &blockcodec.Snappy, BlockSize: 100}

func locate(t testing.TB, c Compression, content []byte) Location {
	stored, _, err := c.Pack(content, OfBytes)
	if err != nil {
		t.Fatal(err)
	}
	return Location{File: bytes.NewReader(stored), Compression: c, Range: store.Range{End: int64(len(stored))}}
}

// inUnevenPieces returns n values of a decoder.
func inUnevenPieces[T any](t *testing.T, next func(int) ([]T, error), n int) (all []T) {
	t.Helper()
	for piece := 1; len(all) < n; piece = piece*7%1000 + 1 {
		values, err := next(min(piece, n-len(all)))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, values...)
	}
	return all
}

func TestEachKindOfRun(t *testing.T) {
	for name, c := range map[string]struct {
		isVersion2 bool
		encoded    string
		want       []int64
	}{
		"steps":          {false, "\x01\xfe\x14", []int64{20, 18, 16, 14}},
		"literals":       {false, "\xfe\x05\x80\x01", []int64{5, 128}},
		"a short repeat": {true, "\x09\x01\x02", []int64{258, 258, 258, 258}},
		"three bits":     {true, "\x44\x02\xa7\x80", []int64{5, 1, 7}},
		"falling deltas": {true, "\xc2\x03\x14\x03\xd0", []int64{20, 18, 15, 14}},
		// Offsets of 2 bits from -5, and at a gap of 2 a patch of 3 bits.
		"a patched base": {true, "\x82\x03\x02\x21\x85\x1b\xa8", []int64{-5, -4, 17, -2}},
	} {
		var d Integers[int64]
		d.Open(locate(t, Compression{}, []byte(c.encoded)), false, c.isVersion2)
		if got, err := d.Next(len(c.want)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
		if _, err := d.Next(1); err == nil {
			t.Errorf("%s has a value too many", name)
		}
	}
}

// numbersOf returns stretches that are random, constant, even and ascending.
func numbersOf(width int) (values []int64) {
	random := func() int64 { return int64(rand.Uint64()) >> (64 - width) }
	for range 700 {
		values = append(values, random())
	}
	ascending := slices.Sorted(slices.Values(values))
	values = slices.Concat(values, slices.Repeat([]int64{random()}, 1100), ascending, ascending)
	for i := range int64(1100) {
		values = append(values, i*3)
	}
	return values
}

func TestIntegersOfEveryWidth(t *testing.T) {
	for width := 1; width <= 64; width++ {
		want := numbersOf(width)
		isSigned := width%2 == 0
		at := locate(t, smallChunks, AppendIntegers(nil, want, isSigned))
		var wide Integers[int64]
		var narrow Integers[int32]
		wide.Open(at, isSigned, true)
		narrow.Open(at, isSigned, true)
		if !slices.Equal(inUnevenPieces(t, wide.Next, len(want)), want) {
			t.Errorf("%d bits differ", width)
		}
		if !slices.EqualFunc(inUnevenPieces(t, narrow.Next, len(want)), want, func(a int32, b int64) bool {
			return a == int32(b)
		}) {
			t.Errorf("%d bits differ as int32", width)
		}
	}
}

// plainly runs f without vector instructions.
func plainly(f func()) {
	defer func(was bool) { available = was }(available)
	available = false
	f()
}

// shortRuns returns ten thousand of every kind but the patched, with random content.
func shortRuns() (encoded []byte, count int) {
	random := func(n int) []byte {
		content := make([]byte, n)
		for i := range content {
			content[i] = byte(rand.Uint32())
		}
		return content
	}
	for range 10_000 {
		n, size, code := 3+rand.N(8), 1+rand.N(8), byte(rand.N(32))
		switch rand.N(3) {
		case 0:
			encoded = append(append(encoded, byte((size-1)<<3|(n-3))), random(size)...)
		case 1:
			n = 1 + rand.N(1<<rand.N(10))
			encoded = append(appendHeader(encoded, direct, code, n), random((n*int(widths[code])+7)/8)...)
		default:
			n = 1 + rand.N(1<<rand.N(10))
			encoded = binary.AppendUvarint(appendHeader(encoded, delta, 0, n), rand.N[uint64](200))
			encoded = binary.AppendVarint(encoded, rand.N[int64](2))
		}
		count += n
	}
	return encoded, count
}

func TestVectorsDecodeAsPlainLoopsDo(t *testing.T) {
	encoded, count := shortRuns()
	for _, isSigned := range []bool{false, true} {
		decode := func() ([]int64, []int32) {
			var wide Integers[int64]
			var narrow Integers[int32]
			wide.Open(locate(t, smallChunks, encoded), isSigned, true)
			narrow.Open(locate(t, Compression{}, encoded), isSigned, true)
			return inUnevenPieces(t, wide.Next, count), inUnevenPieces(t, narrow.Next, count)
		}
		wide, narrow := decode()
		plainly(func() {
			if wantWide, wantNarrow := decode(); !slices.Equal(wide, wantWide) || !slices.Equal(narrow, wantNarrow) {
				t.Errorf("they differ, with signs %t", isSigned)
			}
		})
	}
	plainly(func() { TestVarints(t) })
}

func TestBooleans(t *testing.T) {
	want := make([]bool, 5003)
	for i := range want {
		want[i] = i > 3000 || i%5 == 1 && i%7 != 0
	}
	if first := PackBooleans(want)[0]; first != 0b01000010 {
		t.Errorf("the first byte is %08b", first)
	}
	var d Booleans
	d.Open(locate(t, smallChunks, AppendBytes(nil, PackBooleans(want))))
	if !slices.Equal(inUnevenPieces(t, d.Next, len(want)), want) {
		t.Error("they differ")
	}
}

func TestVarints(t *testing.T) {
	for width := 1; width <= 64; width++ {
		want := numbersOf(width)
		var encoded []byte
		for _, value := range want {
			encoded = binary.AppendVarint(encoded, value)
		}
		var d Varints
		d.Open(locate(t, smallChunks, encoded))
		if err := d.Skip(9); err != nil {
			t.Fatal(err)
		}
		got := inUnevenPieces(t, func(n int) ([]int64, error) {
			narrow, wide := make([]int64, n), make([]decimal.Int128, n)
			magnitude, err := d.Narrow(narrow)
			if magnitude >= 0 && max(slices.Max(narrow), -slices.Min(narrow)) > magnitude {
				t.Errorf("%d bits pass %d", width, magnitude)
			}
			if magnitude >= 0 || err != nil || width <= 56 {
				return narrow, err
			}
			err = d.Wide(wide)
			for i, x := range wide {
				narrow[i] = int64(x.Lo)
			}
			return narrow, err
		}, len(want)-9)
		if !slices.Equal(got, want[9:]) {
			t.Errorf("%d bits differ", width)
		}
	}
}

func TestWideVarints(t *testing.T) {
	for _, want := range []decimal.Int128{
		{}, decimal.FromInt64(math.MinInt64), decimal.Pow10(20), decimal.Pow10(38), decimal.Pow10(38).Neg(),
	} {
		encoded := AppendWideVarint(nil, want)
		if got, size := decodeWideVarint(encoded); got != want || size != len(encoded) {
			t.Errorf("%v gives %v", want, got)
		}
	}
}

// FuzzStreams finds a panic, which the engine would take for damage, and so hide.
func FuzzStreams(f *testing.F) {
	f.Add(AppendIntegers(nil, numbersOf(11)[600:2000], true))
	f.Add([]byte("\x82\x03\x02\x21\x85\x1b\xa8\xc2\x03\x14\x03\xd0\xfe\x05\x80\x01"))
	f.Fuzz(func(t *testing.T, content []byte) {
		at := Location{File: bytes.NewReader(content), Range: store.Range{End: int64(len(content))}}
		for _, at.Compression = range []Compression{{}, smallChunks} {
			var integers Integers[int32]
			var booleans Booleans
			var varints Varints
			for _, isVersion2 := range []bool{false, true} {
				integers.Open(at, true, isVersion2)
				if integers.Skip(maxRun*len(content)*smallChunks.BlockSize+1) == nil {
					t.Error("there are more integers than the bytes can hold")
				}
			}
			booleans.Open(at)
			varints.Open(at)
			_ = booleans.Skip(5000)
			_, _ = varints.Narrow(make([]int64, 70))
			_ = varints.Wide(make([]decimal.Int128, 70))
		}
	})
}

func BenchmarkVectors(b *testing.B) {
	runs, count := shortRuns()
	var digits []byte
	for range count {
		digits = binary.AppendVarint(digits, rand.N[int64](1e7))
	}
	var integers Integers[int32]
	var varints Varints
	ofRuns, ofDigits, out := locate(b, Compression{}, runs), locate(b, Compression{}, digits), make([]int64, 2048)
	for name, decode := range map[string]func(){
		"runs": func() {
			integers.Open(ofRuns, true, true)
			_ = integers.Skip(count)
		},
		"varints": func() {
			varints.Open(ofDigits)
			for range count / len(out) {
				_, _ = varints.Narrow(out)
			}
		},
	} {
		loop := func(b *testing.B) {
			for b.Loop() {
				decode()
			}
		}
		b.Run(name, loop)
		plainly(func() { b.Run(name+" plainly", loop) })
	}
}

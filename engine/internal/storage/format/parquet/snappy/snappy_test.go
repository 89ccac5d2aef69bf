package snappy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	library "github.com/klauspost/compress/snappy"
)

func samples() map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the quick brown foxes jump over lazy dogs while seven wizards box and vex a grumpy sphinx")
	var prices, keys, times, text, lines, noise []byte
	for i := range 100_000 {
		prices = binary.LittleEndian.AppendUint64(prices, random.Uint64N(10_000_000))
		keys = binary.LittleEndian.AppendUint64(keys, uint64(i/4))
		times = binary.LittleEndian.AppendUint64(times, 1<<50+uint64(i)<<(i/10_000*3)+random.Uint64N(200))
		text = append(append(text, words[random.IntN(len(words))]...), ' ')
		noise = append(noise, byte(random.Uint32()))
		if i%10 == 0 {
			lines = append(lines, noise[random.IntN(len(noise)):][:1]...)
			lines = append(lines, noise[max(0, len(noise)-1-random.IntN(120)):]...)
		}
	}
	return map[string][]byte{
		"prices": prices,
		"keys":   keys,
		"times":  times,
		"text":   text,
		"lines":  lines,
		"noise":  noise,
		"zeros":  make([]byte, 50_000),
		"empty":  nil,
	}
}

func FuzzDecodeAgreesWithTheLibrary(f *testing.F) {
	for _, sample := range samples() {
		block := library.Encode(nil, sample[:min(len(sample), 5000)])
		f.Add(block)
		f.Add(block[:len(block)/2])
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := library.DecodedLen(block)
		if err != nil || size > 1<<20 {
			return
		}
		want, wantErr := library.DecodeStrict(nil, block)
		got := make([]byte, size)
		err = Decode(got, block)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Errorf("got %d bytes and %v, want %d and %v", len(got), err, len(want), wantErr)
		}
	})
}

type memoryFile struct{ bytes.Buffer }

func (f *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(p, offset)
}

func TestDecodingToAFileReachesBackAnyDistance(t *testing.T) {
	for name, sample := range samples() {
		want := bytes.Repeat(sample, 12)
		var got memoryFile
		err := DecodeTo(&got, bufio.NewReader(bytes.NewReader(library.Encode(nil, want))))
		if err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s: got %d bytes and %v, want %d", name, got.Len(), err, len(want))
		}
	}
}

func TestDecodeAgreesWithTheLibraryOnWholeAndDamagedBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, sample := range samples() {
		for damage := range 30 {
			block := EncodeNumbers(make([]byte, MaxEncodedLen(len(sample))), sample)
			if damage%2 == 1 {
				block = s2.EncodeSnappyBetter(nil, sample)
			}
			if damage > 1 && len(block) > 5 {
				block[5+random.IntN(len(block)-5)] = byte(random.Uint32())
			}
			want, wantErr := library.DecodeStrict(nil, block)
			room := bytes.Repeat([]byte{0xee}, len(sample)+2*overrun)
			got := room[overrun:][:len(sample)]
			err := Decode(got, block)
			if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v and the same bytes", name, err, wantErr)
			}
			margins := slices.Concat(room[:overrun], room[overrun+len(got):])
			if bytes.Count(margins, []byte{0xee}) < len(margins) {
				t.Fatalf("%s: wrote outside the output", name)
			}
		}
	}
}

// overrun is more than any loop writes at once.
const overrun = 256

func BenchmarkDecode(b *testing.B) {
	for name, sample := range samples() {
		block, out := library.Encode(nil, sample), make([]byte, len(sample))
		decoders := map[string]func(dst, src []byte) error{"ours": Decode, "library": decodeByLibrary}
		for decoder, decode := range decoders {
			b.Run(name+"/"+decoder, func(b *testing.B) {
				b.SetBytes(int64(len(sample)))
				for b.Loop() {
					if err := decode(out, block); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

package bytescan

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestBothWaysMatchTheBytesOfTheSet(t *testing.T) {
	const alphabet = ",a-\xac\x00\"\r\n\\"
	random := rand.New(rand.NewPCG(1, 2))
	sets := map[string]Set{",": One(','), "\x00-": Two(0, '-'), "\"\r\n\\": Four('"', '\r', '\n', '\\')}
	for members, set := range sets {
		for text := ""; len(text) < 140; text += alphabet[random.IntN(len(alphabet)):][:1] {
			for at := range len(text) + 1 {
				var want uint64
				for i := at; i < min(at+BlockBytes, len(text)); i++ {
					if strings.IndexByte(members, text[i]) >= 0 {
						want |= 1 << (i - at)
					}
				}
				chosen, generic := set.Matches(text, at), set.matchesGeneric(text, at)
				if chosen != want || generic != want {
					t.Fatalf("%q from %d: got %b and %b, want %b", text, at, chosen, generic, want)
				}
			}
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	text := strings.Repeat("plain text ", 10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Four(',', '"', '\r', '\n').Index(text)
	}
}

package jsonl

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestPlainObjectsEndWhereAnyDo(t *testing.T) {
	pieces := []string{"{", "{", "}", `"`, `"a}'"`, `"a text that goes on for a while {"`, ": 12345678, ", " ", " "}
	pieces = append(append(append(pieces, pieces...), pieces...), `\`, "'")
	random := rand.New(rand.NewPCG(1, 2))
	ended := 0
	for range 20_000 {
		text := ",{"
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		got, isPlain := plainObjectEnd(text, 1)
		if want := anyObjectEnd(text, 1); isPlain && got != want {
			t.Fatalf("%s ends at %d, want %d", text, got, want)
		}
		if isPlain && got > 64 {
			ended++
		}
	}
	if ended < 100 {
		t.Errorf("only %d long objects were plain", ended)
	}
}

func BenchmarkObjectEnd(b *testing.B) {
	text := ",\n{" + strings.Repeat(`"place":{"name":"Oslo","height":23},`, 8) + `"n":1}`
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		objectEnd(text)
	}
}

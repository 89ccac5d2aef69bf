package digest

import (
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"testing"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

func randomMessages(n int, length func() int) *vec.Vector {
	source := rand.NewChaCha8([32]byte{})
	messages := vec.New(types.Binary)
	for range n {
		message := make([]byte, length())
		_, _ = source.Read(message)
		messages.AppendValue(string(message))
	}
	return messages
}

func TestMD5OfManyRowsIsThatOfEach(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 15, 16, 17, 8000} {
		messages := randomMessages(n, func() int { return r.IntN(600) })
		out := vec.New(types.String).Reset(n)
		if err := md5Loop(fn.Input{Args: []*vec.Vector{messages}, Len: n, Context: t.Context()}, out); err != nil {
			t.Fatal(err)
		}
		for i := range n {
			if want := fmt.Sprintf("%x", md5.Sum([]byte(messages.Str(i)))); out.Str(i) != want {
				t.Fatalf("row %d, of %d bytes, gives %s; want %s", i, len(messages.Str(i)), out.Str(i), want)
			}
		}
	}
}

func BenchmarkMD5(b *testing.B) {
	messages := randomMessages(vec.BatchSize, func() int { return 40 + rand.IntN(60) })
	digests := make([]byte, vec.BatchSize*md5Digits)
	for name, rows := range map[string]func(*vec.Vector, int, int, []byte){"lanes": md5Rows, "plain": md5OneByOne} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rows(messages, 0, vec.BatchSize, digests)
			}
		})
	}
}

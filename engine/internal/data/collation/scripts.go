package collation

import (
	"cmp"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/unicode/rangetable"
)

// scriptOrder moves some scripts before all others, which package collate cannot do.
// It ranks each primary weight of a key.
type scriptOrder struct {
	ranks   map[string]byte // of the weights of those scripts' letters
	letters string          // the least weight of a letter: punctuation and digits stay in front
}

const (
	rankOfSigns = 1
	rankOfRest  = 255
)

func newScriptOrder(collator *collate.Collator, scripts []string) scriptOrder {
	var buffer collate.Buffer
	weightOf := func(r rune) string {
		buffer.Reset()
		return string(firstWeight(collator.KeyFromString(&buffer, string(r))))
	}
	o := scriptOrder{ranks: map[string]byte{}, letters: weightOf('a')}
	for i, script := range scripts {
		rangetable.Visit(unicode.Scripts[script], func(r rune) {
			if weight := weightOf(r); weight >= o.letters && o.ranks[weight] == 0 {
				o.ranks[weight] = byte(rankOfSigns + 1 + i)
			}
		})
	}
	return o
}

// firstWeight returns a key's first primary weight, or nothing at their end, which two zeros mark.
// A weight has two bytes, or three if its top bit is set.
func firstWeight(key []byte) []byte {
	if len(key) < 2 || key[0]|key[1] == 0 {
		return nil
	}
	return key[:2+key[0]>>7]
}

// apply returns a key with a rank before each primary weight.
func (o scriptOrder) apply(key []byte) []byte {
	ranked := make([]byte, 0, len(key)*3/2)
	for weight := firstWeight(key); weight != nil; weight = firstWeight(key) {
		rank := cmp.Or(o.ranks[string(weight)], rankOfRest)
		if string(weight) < o.letters {
			rank = rankOfSigns
		}
		ranked = append(append(ranked, rank), weight...)
		key = key[len(weight):]
	}
	return append(ranked, key...)
}

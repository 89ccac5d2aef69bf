package encode

import (
	"maps"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

func (e *stripeEncoder) addTexts(c *column, v *vec.Vector) {
	spans := vec.Values[vec.Span](v)
	c.count(func(t *tally, from, to int) {
		for _, span := range spans[from:to] {
			t.Bytes += int64(span.Len)
		}
	})
	if c.stored.Kind == meta.String {
		if entries, codes := dictionaryOf(v); entries != nil {
			e.addDictionary(c, entries, codes)
			return
		}
		c.count(func(t *tally, from, to int) {
			least, greatest := v.Str(from), v.Str(from)
			for _, span := range spans[from:to] {
				least, greatest = min(least, v.Text(span)), max(greatest, v.Text(span))
			}
			t.setTexts(least, greatest)
		})
	}
	e.addStream(c, meta.Data, 0, each(spans, func(dst []byte, span vec.Span) []byte {
		return append(dst, v.Text(span)...)
	}))
	e.addIntegers(c, meta.Length, lengthsOf(spans), unsigned)
}

func (e *stripeEncoder) addDictionary(c *column, entries []string, codes []int64) {
	c.encoding = meta.Encoding{IsDictionary: true, DictionarySize: int64(len(entries))}
	e.addIntegers(c, meta.Data, codes, unsigned)
	var content []byte
	lengths := make([]int64, len(entries))
	for i, entry := range entries {
		content = append(content, entry...)
		lengths[i] = int64(len(entry))
	}
	e.store(c, meta.Length, stream.AppendIntegers(nil, lengths, unsigned))
	e.store(c, meta.DictionaryData, content)
	c.count(func(t *tally, from, to int) {
		least, greatest := vec.RangeOf(codes[from:to], nil)
		t.setTexts(entries[least], entries[greatest])
	})
}

// dictionaryOf returns the different strings of v in order, and the place of each row's among them.
// It returns nothing if they repeat too little for that to pay.
func dictionaryOf(v *vec.Vector) (entries []string, codes []int64) {
	const sample = 8192 // of which nearly all differ only if there are far more strings than a dictionary may have
	arrivals := map[string]int64{}
	codes = make([]int64, v.Len())
	for row, span := range vec.Values[vec.Span](v) {
		arrival, isKnown := arrivals[v.Text(span)]
		if !isKnown {
			arrival = int64(len(arrivals))
			arrivals[v.Text(span)] = arrival
		}
		codes[row] = arrival
		if len(arrivals) > v.Len()/2 || row == sample && len(arrivals) > sample-sample/16 {
			return nil, nil
		}
	}

	entries = slices.Sorted(maps.Keys(arrivals))
	places := make([]int64, len(entries))
	for place, entry := range entries {
		places[arrivals[entry]] = int64(place)
	}
	for row, arrival := range codes {
		codes[row] = places[arrival]
	}
	return entries, codes
}

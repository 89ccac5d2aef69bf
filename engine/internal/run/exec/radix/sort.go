// Package radix finds the order of rows by a stable radix sort, most significant word first.
package radix

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// sorter finds the stable order of rows. It sorts by one word of one key at a time, and then
// sorts each run of ties by the next word.
type sorter struct {
	ctx     context.Context
	keys    []sortKey
	entries []sortEntry
	spare   []sortEntry // as long as entries
}

type sortKey struct {
	*plan.SortOrder
	values *vec.Vector
	words  []int64 // nil unless the values are numbers that fit a word
}

type sortEntry struct {
	word uint64
	row  int32
}

// sortTask is a run of entries that are equal before the given key, or before the given byte of it.
type sortTask struct{ from, to, key, offset int }

// BytesPerRow is the memory that sorting needs beside the rows.
const BytesPerRow = 44

func newSorter(ctx context.Context, order []*plan.SortOrder, values []*vec.Vector, n int) *sorter {
	s := &sorter{ctx: ctx, entries: vec.Make[sortEntry](n, n), spare: vec.Make[sortEntry](n, n)}
	for i, v := range values {
		key := sortKey{SortOrder: order[i], values: v}
		if (vec.IsWhole(v.Type) || v.Type.IsNumeric()) && !v.Wide {
			key.words = vec.Words(v, new([]int64))
		}
		s.keys = append(s.keys, key)
	}
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	return s
}

// Sort returns the numbers of n rows in the order of their values. It is of no use once ctx is cancelled.
func Sort(ctx context.Context, order []*plan.SortOrder, values []*vec.Vector, n int) []int32 {
	s := newSorter(ctx, order, values, n)
	s.finish(sortTask{to: n})
	return s.rows()
}

// Workers share a sort.
type Workers struct {
	Count int
	Run   func(tasks int, task func(i int) error) error // side by side
}

// Sort is the package's Sort, with all the workers.
func (w Workers) Sort(ctx context.Context, order []*plan.SortOrder, values []*vec.Vector, n int) ([]int32, error) {
	s := newSorter(ctx, order, values, n)

	// Take the largest runs apart here until there are enough for the workers to share.
	var tasks []sortTask
	var divide func(sortTask)
	divide = func(t sortTask) {
		if w.Count > 1 && t.to-t.from > max(n/w.Count, 1<<14) {
			s.refine(t, divide)
		} else {
			tasks = append(tasks, t)
		}
	}
	divide(sortTask{to: n})

	shares := min(len(tasks), 16*w.Count)
	err := w.Run(shares, func(share int) error {
		for _, t := range tasks[share*len(tasks)/shares : (share+1)*len(tasks)/shares] {
			s.finish(t)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.rows(), ctx.Err()
}

func (s *sorter) rows() []int32 {
	rows := make([]int32, len(s.entries))
	for i, entry := range s.entries {
		rows[i] = entry.row
	}
	return rows
}

func (s *sorter) finish(t sortTask) { s.refine(t, s.finish) }

// loaded is the offset of a task whose entries hold their words already.
const loaded = 1 << 30

// refine makes progress on a task, and passes the runs that are left to then.
func (s *sorter) refine(t sortTask, then func(sortTask)) {
	if t.to-t.from < 2 || t.key == len(s.keys) || t.to-t.from > 1024 && s.ctx.Err() != nil {
		return
	}
	key := &s.keys[t.key]
	if t.offset == 0 && key.values.Nulls != nil {
		t = s.setNullsApart(t, then)
	}

	entries := s.entries[t.from:t.to]
	if t.offset&loaded == 0 && !key.load(entries, t.offset) {
		s.compareWhole(t, then)
		return
	}
	t.offset |= loaded
	if len(entries) > smallRun && s.distribute(t, then) {
		return
	}
	if len(entries) <= smallRun {
		insertionSort(entries)
	}
	s.ties(t, then, func(a, b sortEntry) bool { return a.word == b.word })
}

// setNullsApart moves a run's NULLs to their end, and returns the rest.
func (s *sorter) setNullsApart(t sortTask, then func(sortTask)) sortTask {
	key, entries := &s.keys[t.key], s.entries[t.from:t.to]
	first, second := entries[:0], s.spare[t.from:t.from]
	for _, entry := range entries {
		if key.values.Nulls[entry.row] == key.NullsFirst {
			first = append(first, entry)
		} else {
			second = append(second, entry)
		}
	}
	copy(entries[len(first):], second)

	nulls := sortTask{t.from, t.to, t.key + 1, 0}
	border := t.from + len(first)
	if key.NullsFirst {
		nulls.to, t.from = border, border
	} else {
		nulls.from, t.to = border, border
	}
	then(nulls)
	return t
}

// textStep is how many bytes of text one word holds. Its last byte says how many of them
// there are, or that more follow.
const textStep = 7

// load gives entries their words, if the key has any.
func (k *sortKey) load(entries []sortEntry, offset int) bool {
	flip := -uint64(vec.Bit(k.Descending))
	switch v := k.values; {
	case k.words != nil:
		for i := range entries {
			entries[i].word = uint64(k.words[entries[i].row]) ^ 1<<63 ^ flip
		}
	case vec.IsText(v.Type) && v.Type.Collation == "" && offset < maxTextOffset:
		spans := vec.Values[vec.Span](v)
		for i := range entries {
			var word [8]byte
			rest := v.Text(spans[entries[i].row])[offset:]
			copy(word[:], rest)
			word[textStep] = byte(min(len(rest), textStep+1))
			entries[i].word = binary.BigEndian.Uint64(word[:]) ^ flip
		}
	default:
		return false
	}
	return true
}

// maxTextOffset bounds the recursion over long common prefixes.
const maxTextOffset = 32 * textStep

// ties passes on each run of equal entries, to be sorted by what comes next.
func (s *sorter) ties(t sortTask, then func(sortTask), equal func(a, b sortEntry) bool) {
	key := &s.keys[t.key]
	isText := key.words == nil && t.offset&loaded != 0
	flip := -byte(vec.Bit(key.Descending))
	var to int
	for from := t.from; from < t.to; from = to {
		to = from + 1
		for to < t.to && equal(s.entries[from], s.entries[to]) {
			to++
		}

		next := sortTask{from, to, t.key + 1, 0}
		if isText && byte(s.entries[from].word)^flip > textStep { // more of the text follows
			next.key = t.key
			next.offset = t.offset&^loaded + textStep
		}
		if to-from > 1 && next.key < len(s.keys) {
			then(next)
		}
	}
}

func (s *sorter) compareWhole(t sortTask, then func(sortTask)) {
	key := &s.keys[t.key]
	compare := vec.Comparer(key.values, key.values)
	sign := 1 - 2*vec.Bit(key.Descending)
	calls := 0
	slices.SortFunc(s.entries[t.from:t.to], func(a, b sortEntry) int {
		// After an interrupt, entries that all compare equal end the sort quickly.
		calls++
		if calls&1023 == 0 && s.ctx.Err() != nil {
			calls--
			return 0
		}
		if order := compare(int(a.row), int(b.row)); order != 0 {
			return sign * order
		}
		return int(a.row - b.row)
	})
	s.ties(t, then, func(a, b sortEntry) bool { return compare(int(a.row), int(b.row)) == 0 })
}

const smallRun = 48

// distribute is one pass of a radix sort, over the highest bits in which the words differ. It
// reports whether any do.
func (s *sorter) distribute(t sortTask, then func(sortTask)) bool {
	entries, spare := s.entries[t.from:t.to], s.spare[t.from:t.to]
	least, greatest := entries[0].word, entries[0].word
	for _, entry := range entries {
		least, greatest = min(least, entry.word), max(greatest, entry.word)
	}
	if least == greatest {
		return false
	}

	shift := max(bits.Len64(greatest-least)-8, 0)
	var ends [257]int
	for _, entry := range entries {
		ends[1+int(byte((entry.word-least)>>shift))]++
	}
	for i := range 256 {
		ends[i+1] += ends[i]
	}

	for _, entry := range entries {
		bucket := byte((entry.word - least) >> shift)
		spare[ends[bucket]] = entry
		ends[bucket]++
	}
	copy(entries, spare)

	from := 0
	for _, to := range ends[:256] {
		if to-from > 1 {
			then(sortTask{t.from + from, t.from + to, t.key, t.offset})
		}
		from = to
	}
	return true
}

func insertionSort(entries []sortEntry) {
	for i, entry := range entries {
		for ; i > 0 && entries[i-1].word > entry.word; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = entry
	}
}

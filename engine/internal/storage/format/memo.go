package format

import lru "github.com/hashicorp/golang-lru/v2"

const memoEntries = 4096

// Memo remembers what was learned from files, such as their footers, until they change.
type Memo[T any] struct{ entries *lru.Cache[string, T] }

// NewMemo returns an empty memo.
func NewMemo[T any]() Memo[T] {
	entries, _ := lru.New[string, T](memoEntries) // fails only for a size below one
	return Memo[T]{entries}
}

// Get returns what learn gave for this version of f and these settings, calling it if need be.
func (m Memo[T]) Get(f File, settings string, learn func() (T, error)) (T, error) {
	key := f.Identity() + "\x00" + settings
	if known, ok := m.entries.Get(key); ok {
		return known, nil
	}
	learned, err := learn()
	if err == nil {
		m.entries.Add(key, learned)
	}
	return learned, err
}

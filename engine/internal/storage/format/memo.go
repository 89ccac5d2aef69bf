package format

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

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
	if known, ok := f.learned.recall(m.entries, settings).(T); ok {
		return known, nil
	}
	key := f.Identity() + "\x00" + settings
	learned, known := m.entries.Get(key)
	if !known {
		var err error
		learned, err = learn()
		if err != nil {
			return learned, err
		}
		m.entries.Add(key, learned)
	}
	f.learned.keep(m.entries, settings, learned)
	return learned, nil
}

// Read is Get for what is parsed from the file's own bytes, such as its footer.
func (m Memo[T]) Read(ctx context.Context, f File, parse func(*Content) (T, error)) (T, error) {
	return m.Get(f, "", func() (parsed T, err error) {
		defer f.Recover(&err)
		content, err := f.Open(ctx)
		if err != nil {
			return parsed, err
		}
		defer content.Close()
		return parse(content)
	})
}

// Remembering returns f as a file that keeps, for as long as it is in use, the latest thing that a Memo has learned
// of it. So what inference learns still serves the scan where there are more files than a Memo has room for.
func (f File) Remembering() File {
	f.learned = new(lesson)
	return f
}

// lesson is one entry of a Memo. A nil lesson keeps nothing.
type lesson struct {
	lock     sync.Mutex
	memo     any
	settings string
	value    any
}

func (l *lesson) recall(memo any, settings string) any {
	if l == nil {
		return nil
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.memo != memo || l.settings != settings {
		return nil
	}
	return l.value
}

func (l *lesson) keep(memo any, settings string, value any) {
	if l == nil {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.memo, l.settings, l.value = memo, settings, value
}

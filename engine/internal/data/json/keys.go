package json

import "strings"

// Keys holds a reader's note on each key that it has met. Objects mostly have their keys in the order of those
// before them, so it first tries the key that followed the last time, which costs less than hashing.
type Keys[T any] struct {
	byName map[string]*keyNote[T]
	last   *keyNote[T]
}

type keyNote[T any] struct {
	name      string
	successor *keyNote[T]
	note      T
}

// Note returns the note on a key, which is blank unless the key is known.
func (k *Keys[T]) Note(name string) (note *T, known bool) {
	if k.last != nil && k.last.successor != nil && k.last.successor.name == name {
		k.last = k.last.successor
		return &k.last.note, true
	}

	found, known := k.byName[name]
	if !known {
		if k.byName == nil {
			k.byName = map[string]*keyNote[T]{}
		}
		found = &keyNote[T]{name: strings.Clone(name)}
		k.byName[found.name] = found
	}
	if k.last != nil {
		k.last.successor = found
	}
	k.last = found
	return &found.note, known
}

const maxKeys = 1 << 14

// Trim forgets all keys if there are many, as when they are data rather than names.
func (k *Keys[T]) Trim() {
	if len(k.byName) > maxKeys {
		*k = Keys[T]{}
	}
}

package grouping

import "matchbook/engine/internal/data/vec"

// KeyViews serves the keys of a table that takes no more rows. Text that several groups share comes in a dictionary,
// so that whatever follows works once for each value. Each worker needs its own.
type KeyViews struct {
	table        *Table
	dictionaries []*vec.Vector // by key; nil where it stays flat
	out          vec.Batch
}

// Views returns a reader of t's keys.
func (t *Table) Views() *KeyViews {
	v := &KeyViews{table: t, dictionaries: make([]*vec.Vector, len(t.fields))}
	for k, f := range t.fields {
		key := t.Keys.Cols[k]
		if len(t.words) == 0 || !isPlainText(key.Type) {
			continue
		}
		if values := f.interner.values; values.Len() > 0 && 2*values.Len() <= t.Len() {
			v.dictionaries[k] = vec.New(key.Type).Alias(values)
		}
	}
	return v
}

// Slice returns the keys of the groups [from, to), which are valid until the next call.
func (v *KeyViews) Slice(from, to int) *vec.Batch {
	t := v.table
	for k, key := range v.out.Slice(t.Keys, from, to).Cols {
		if v.dictionaries[k] == nil {
			continue
		}
		place, nulls := t.fields[k].value, key.Nulls
		codes := key.ResetDict(v.dictionaries[k], to-from)
		for i := range codes {
			id := int32(t.words[(from+i)*t.width+place.word] >> place.shift)
			codes[i] = max(id-1, 0)
		}
		key.Nulls = nulls
	}
	return &v.out
}

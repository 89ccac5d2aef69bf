package catalog

import (
	"maps"
	"slices"
	"strings"
	"weak"

	"matchbook/engine/internal/data/mem"
)

// Results are the rows of earlier statements, under names such as _7 and _.
type Results struct {
	// Account is charged for their memory, and has the file into which they spill.
	Account *mem.Account

	byName   map[string]*Table
	inMemory []heldResult // oldest first
}

// heldResult is weak, because a result that has lost its names lives on for as long as a view reads it.
type heldResult struct {
	table weak.Pointer[Table]
	bytes int64
}

// Get returns the result of that name, or nil.
func (r *Results) Get(name string) *Table { return r.byName[strings.ToLower(name)] }

// Names returns the names of all results, in order.
func (r *Results) Names() []string { return slices.Sorted(maps.Keys(r.byName)) }

// Forget takes a name from its result.
func (r *Results) Forget(name string) { delete(r.byName, strings.ToLower(name)) }

// Clear forgets them all, and frees their memory and their file.
func (r *Results) Clear() {
	r.Account.Close()
	r.byName = nil
	r.inMemory = nil
}

// Keep gives a result its names.
func (r *Results) Keep(t *Table, names ...string) {
	if r.byName == nil {
		r.byName = map[string]*Table{}
	}
	for _, name := range names {
		r.byName[strings.ToLower(name)] = t
	}
	if t.Rows != nil && len(names) > 0 {
		r.Hold(t)
	}
}

// Hold charges for the rows of a result, and lets them spill, for as long as anything refers to it.
func (r *Results) Hold(t *Table) {
	held := heldResult{weak.Make(t), t.Rows.Bytes()}
	r.inMemory = append(r.inMemory, held)
	r.Account.Charge(held.bytes)
}

// Lend gives a name to a result until restore is called. Views that are defined meanwhile keep it.
func (r *Results) Lend(t *Table, name string) (restore func()) {
	if r.byName == nil {
		r.byName = map[string]*Table{}
	}
	key := strings.ToLower(name)
	previous := r.byName[key]
	r.byName[key] = t
	return func() {
		switch {
		case r.byName[key] != t:
		case previous == nil:
			delete(r.byName, key)
		default:
			r.byName[key] = previous
		}
	}
}

// Fit spills the oldest results until the rest hold no more than budget bytes. After an error, no rows are lost.
func (r *Results) Fit(budget int64) error {
	r.inMemory = slices.DeleteFunc(r.inMemory, func(held heldResult) bool {
		isGone := held.table.Value() == nil
		if isGone {
			r.Account.Charge(-held.bytes)
		}
		return isGone
	})
	for ; r.Account.Held() > budget; r.inMemory = r.inMemory[1:] {
		oldest := r.inMemory[0]
		if t := oldest.table.Value(); t != nil {
			rows, err := t.Rows.Spilled(r.Account)
			if err != nil {
				return err
			}
			t.Rows = rows
		}
		r.Account.Charge(-oldest.bytes)
	}
	return nil
}

package collection

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// withUniqueKeys refuses the maps of impl that have a NULL key. One key twice is an error too, unless the last wins.
func withUniqueKeys(impl fn.Impl) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		if c.Env.LastKeyWins {
			return impl.Then(new(keyMerger).merge)
		}
		return impl.Then(new(keySet).checkKeys)
	})
}

func nullKey() error { return sqlerr.New("NULL_MAP_KEY", "A map's key cannot be NULL.") }

func (s *keySet) checkKeys(maps *vec.Vector) error {
	keys := maps.Kids[0]
	s.over(keys)
	for row, entries := range vec.Values[vec.Span](maps) {
		s.reset(int(entries.Len))
		for entry := int(entries.Off); entry < int(entries.Off+entries.Len) && !maps.IsNull(row); entry++ {
			if keys.IsNull(entry) {
				return nullKey()
			}
			if !s.add(int32(entry)) {
				key := cast.Text(keys.Get(entry), keys.Type, plan.Env{Zone: time.UTC})
				return sqlerr.New("DUPLICATED_MAP_KEY", "The map has the key %s twice.", key)
			}
		}
	}
	return nil
}

// keyMerger leaves each key of a map where it first stands, with the last value that it was given.
type keyMerger struct {
	seen   keySet
	kept   [2][]int32 // the entries whose keys stay, and those whose values do
	places []int      // in kept, by the first entry of each key
	halves [2]vec.Vector
}

func (m *keyMerger) merge(maps *vec.Vector) error {
	keys := maps.Kids[0]
	m.seen.over(keys)
	m.places = vec.Resize(m.places, keys.Len())
	m.kept = [2][]int32{m.kept[0][:0], m.kept[1][:0]}
	spans := vec.Values[vec.Span](maps)
	for row, entries := range spans {
		first := len(m.kept[0])
		if !maps.IsNull(row) {
			if err := m.keep(keys, entries); err != nil {
				return err
			}
		}
		spans[row] = vec.Span{Off: uint32(first), Len: uint32(len(m.kept[0]) - first)}
	}
	for half, kid := range maps.Kids {
		m.halves[half].ResetAs(kid.Type, 0).Append(kid, m.kept[half])
		kid.Alias(&m.halves[half])
	}
	return nil
}

// keep adds the entries of one map.
func (m *keyMerger) keep(keys *vec.Vector, entries vec.Span) error {
	m.seen.reset(int(entries.Len))
	for offset := range entries.Len {
		entry := int32(entries.Off + offset)
		if keys.IsNull(int(entry)) {
			return nullKey()
		}
		if earlier, isRepeated := m.seen.lookup(&m.seen.own, entry); isRepeated {
			m.kept[1][m.places[earlier]] = entry
			continue
		}
		m.seen.add(entry)
		m.places[entry] = len(m.kept[0])
		m.kept = [2][]int32{append(m.kept[0], entry), append(m.kept[1], entry)}
	}
	return nil
}

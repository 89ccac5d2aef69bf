package translate

import (
	"cmp"
	"fmt"
	"maps"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/session/query"
)

// usualLevel is what df.cache() asks for. Every pin is kept so, whatever level it reports.
var usualLevel = &pb.StorageLevel{Disk: true, Memory: true, Deserialized: true, Replication: 1}

// pinned returns the entry of the cache that has a relation's rows, or nil, with the relation's plans.
func (t *Translator) pinned(r *pb.Relation) (_ *cache.Entry, parsed, analyzed plan.Node, err error) {
	parsed, err = t.Relation(r)
	if err != nil {
		return nil, nil, nil, err
	}
	analyzed, err = t.scope.NewExecution(parsed).Analyzed()
	if err != nil {
		return nil, nil, nil, err
	}
	return t.scope.Cache.Holding(analyzed), parsed, analyzed, nil
}

// Persist pins the rows of a relation, which are computed at their first use.
func (t *Translator) Persist(r *pb.Relation, level *pb.StorageLevel) error {
	entry, parsed, analyzed, err := t.pinned(r)
	if entry != nil || err != nil {
		return err
	}
	h := t.holdings
	h.pins++
	entry = t.scope.Cache.Add([]string{fmt.Sprint("DataFrame ", h.pins)}, analyzed)
	entry.Query = parsed
	if entry.IsVolatile() && idOf(r) != 0 {
		h.volatile[idOf(r)] = entry
	}
	h.noteLevel(t.scope, entry, level)
	return nil
}

// noteLevel also forgets the entries that have been released since it was last called.
func (h *Holdings) noteLevel(scope *query.Scope, entry *cache.Entry, level *pb.StorageLevel) {
	h.levels[entry] = level
	current := map[*cache.Entry]bool{}
	for _, e := range scope.Cache.Entries() {
		current[e] = true
	}
	maps.DeleteFunc(h.levels, func(e *cache.Entry, _ *pb.StorageLevel) bool { return !current[e] })
	maps.DeleteFunc(h.volatile, func(_ plan.FrameID, e *cache.Entry) bool { return !current[e] })
}

// pinnedAs returns the Pinned of a plan.DataFrame.
func (h *Holdings) pinnedAs(scope *query.Scope, id plan.FrameID) []string {
	if entry := h.volatile[id]; entry != nil && scope.Cache.Find(entry.Name) == entry {
		return entry.Name
	}
	return nil
}

// Unpersist releases the rows of a relation, if they are pinned.
func (t *Translator) Unpersist(r *pb.Relation) error {
	entry, _, _, err := t.pinned(r)
	if entry != nil {
		t.scope.Cache.Remove(entry.Name)
	}
	return err
}

// StorageLevel returns the level at which a relation was pinned, or else the one that stands for none.
func (t *Translator) StorageLevel(r *pb.Relation) (*pb.StorageLevel, error) {
	entry, _, _, err := t.pinned(r)
	if entry == nil {
		return &pb.StorageLevel{Replication: 1}, err
	}
	return cmp.Or(t.holdings.levels[entry], usualLevel), nil
}

package collection

import (
	"math/bits"

	"matchbook/engine/internal/data/vec"
)

// keySet remembers members of one row's lists, and takes those as equal that GROUP BY would put together.
type keySet struct {
	own   keys
	slots []int32 // members plus one, by linear probing
	shift uint
}

// keys is the members of some lists, as they are looked up in a set.
type keys struct {
	hashes  []uint64
	compare func(known, sought int) int
}

// over prepares k for the given members, to be sought among the known ones.
func (k *keys) over(known, sought *vec.Vector) {
	k.hashes = vec.Hash([]*vec.Vector{sought}, sought.Len(), k.hashes)
	k.compare = vec.Comparer(known, sought)
}

// over begins a batch whose lists have the given members.
func (s *keySet) over(members *vec.Vector) { s.own.over(members, members) }

// reset empties the set, and makes room for so many members.
func (s *keySet) reset(size int) {
	width := uint(bits.Len(uint(2*size) | 8))
	s.shift = 64 - width
	s.slots = vec.Resize(s.slots, 1<<width)
	clear(s.slots)
}

// slot returns the one that holds a member's equal, or else the free one where it belongs.
func (s *keySet) slot(of *keys, member int32) *int32 {
	hash := of.hashes[member]
	for at := int(hash >> s.shift); ; at = (at + 1) & (len(s.slots) - 1) {
		known := int(s.slots[at]) - 1
		if known < 0 || s.own.hashes[known] == hash && of.compare(known, int(member)) == 0 {
			return &s.slots[at]
		}
	}
}

// lookup returns the member of the set that equals one of other keys.
func (s *keySet) lookup(of *keys, member int32) (known int32, ok bool) {
	known = *s.slot(of, member) - 1
	return known, known >= 0
}

func (s *keySet) has(member int32) bool { return *s.slot(&s.own, member) != 0 }

// add reports whether a member's value is new.
func (s *keySet) add(member int32) bool {
	slot := s.slot(&s.own, member)
	if *slot != 0 {
		return false
	}
	*slot = member + 1
	return true
}

// fill makes the set that of one list.
func (s *keySet) fill(list vec.Span) {
	s.reset(int(list.Len))
	for offset := range list.Len {
		s.add(int32(list.Off + offset))
	}
}

// trimmed returns lists, or a copy if most of their Kids belong to other rows, so that all can be hashed at once.
func trimmed(buffer, lists *vec.Vector) *vec.Vector {
	if lists.Kids[0].Len() <= 2*countMembers(lists)+vec.BatchSize {
		return lists
	}
	buffer.ResetAs(lists.Type, 0).Append(lists, nil)
	return buffer
}

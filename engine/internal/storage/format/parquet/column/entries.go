package column

import (
	"bytes"

	"matchbook/engine/internal/data/vec"
)

// entries is the levels of one leaf over a run of rows. They also describe each node above the leaf,
// of which there is an item wherever the list around the node has an element.
type entries struct {
	repetition []byte // nil if the leaf lies in no list
	definition []byte
}

func (e entries) len() int { return len(e.definition) }

func (e entries) slice(from, to int) entries {
	return entries{e.repetition[from:to], e.definition[from:to]}
}

func (e *entries) add(more entries) {
	e.repetition = append(vec.Reserve(e.repetition, more.len()), more.repetition...)
	e.definition = append(vec.Reserve(e.definition, more.len()), more.definition...)
}

func count(levels []byte, level byte) int { return bytes.Count(levels, []byte{level}) }

// hasNull reports whether some item of a node is NULL.
func (e entries) hasNull(node levels) bool {
	for level := node.placed; level < node.present; level++ {
		if bytes.IndexByte(e.definition, level) >= 0 {
			return true
		}
	}
	return false
}

// items returns the definition level of each item of a node, in the memory of old.
func (e entries) items(node levels, old []byte) []byte {
	if e.repetition == nil {
		return append(old[:0], e.definition...)
	}
	items := vec.Resize(old, e.len())
	n := 0
	for i, definition := range e.definition {
		items[n] = definition
		n += vec.Bit(e.repetition[i] <= node.lists) & vec.Bit(definition >= node.placed)
	}
	return items[:n]
}

// offsets returns where the elements of each item of a list start, and then their number, in the memory of old.
func (e entries) offsets(list levels, old []uint32) []uint32 {
	offsets := vec.Resize(old, e.len()+1)
	repetition := e.repetition[:e.len()]
	n, elements := 0, 0
	for i, definition := range e.definition {
		offsets[n] = uint32(elements)
		n += vec.Bit(repetition[i] <= list.lists) & vec.Bit(definition >= list.placed)
		elements += vec.Bit(repetition[i] <= list.lists+1) & vec.Bit(definition > list.present)
	}
	offsets[n] = uint32(elements)
	return offsets[:n+1]
}

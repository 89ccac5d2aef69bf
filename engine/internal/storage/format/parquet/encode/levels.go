package encode

import (
	"math"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// entries is what the leaves below a field have in common. A leaf has an entry for each of its values, and
// one for each NULL or empty list above it. Fields without NULLs hand their entries down as they are.
type entries struct {
	count int
	// repetition says at which list each entry continues, with 0 for a new row. It is nil outside of lists.
	repetition []uint16
	// definition says how far down each entry is defined, or that it is present. It is nil if all are present.
	definition []uint16
	// rows is where the present entries lie in the field's vector. It is nil if they are its first count rows.
	rows []int32

	maxRepetition, maxDefinition uint16
}

// present is the definition level of an entry that has met no NULL and no empty list so far.
const present = math.MaxUint16

func (in entries) presentRows() []int32 {
	if in.rows == nil {
		return vec.Identity(in.count)
	}
	return in.rows
}

// optional encodes the leaves of a field that may be NULL.
func (e *encoder) optional(t *types.Type, v *vec.Vector, in entries) error {
	if v.Type.Kind == types.NullKind {
		v = new(vec.Vector).ResetNull(t, v.Len())
	}
	if v.Nulls != nil {
		in = e.dropNulls(in, v.Nulls)
	}
	in.maxDefinition++
	return e.required(t, v, in)
}

// required encodes the leaves of a field whose present entries all have a value.
func (e *encoder) required(t *types.Type, v *vec.Vector, in entries) error {
	v = new(vec.Vector).Flatten(v)
	switch t.Kind {
	case types.StructKind:
		for i, field := range t.Fields {
			if err := e.optional(field.Type, v.Kids[i], in); err != nil {
				return err
			}
		}
		return nil
	case types.ArrayKind:
		return e.optional(t.Elem, v.Kids[0], e.enterLists(in, vec.Values[vec.Span](v)))
	case types.MapKind:
		members := e.enterLists(in, vec.Values[vec.Span](v))
		if err := e.required(t.Key, v.Kids[0], members); err != nil {
			return err
		}
		return e.optional(t.Elem, v.Kids[1], members)
	case types.VariantKind:
		return e.variants(v, in)
	default:
		return e.chunk(in, e.valuesOf(t, v, in))
	}
}

// variants encodes the two halves of each value as a leaf each.
func (e *encoder) variants(v *vec.Vector, in entries) error {
	rows := in.presentRows()
	whole := vec.Values[vec.Span](v)
	keys, data := e.spans.take(len(rows)), e.spans.take(len(rows))
	for i, row := range rows {
		s := whole[row]
		metadata, value := variant.Open(v.Text(s)).Parts()
		keys[i] = vec.Span{Off: s.Off, Len: uint32(len(metadata))}
		data[i] = vec.Span{Off: s.Off + keys[i].Len, Len: uint32(len(value))}
	}

	if err := e.chunk(in, texts{v.Heap, keys}); err != nil {
		return err
	}
	return e.chunk(in, texts{v.Heap, data})
}

// dropNulls ends the entries whose rows are NULL.
func (e *encoder) dropNulls(in entries, nulls []bool) entries {
	rows := in.presentRows()
	definition := e.levels.take(in.count)
	kept := e.rows.take(len(rows))
	levelIf := [2]uint16{present, in.maxDefinition} // by whether the row is NULL
	n, next := 0, 0
	for i := range definition {
		if in.definition != nil && in.definition[i] != present {
			definition[i] = in.definition[i]
			continue
		}
		row := rows[next]
		next++
		isNull := vec.Bit(nulls[row])
		definition[i] = levelIf[isNull&1]
		kept[n] = row
		n += 1 - isNull
	}

	if n < len(rows) {
		in.definition = definition
		in.rows = kept[:n]
	}
	return in
}

// enterLists returns an entry for each member of the present lists, and for each other entry.
func (e *encoder) enterLists(in entries, lists []vec.Span) entries {
	rows := in.presentRows()
	members, empty := 0, 0
	for _, row := range rows {
		members += int(lists[row].Len)
		empty += vec.Bit(lists[row].Len == 0)
	}
	count := in.count - len(rows) + empty + members
	out := entries{
		count:         count,
		repetition:    e.levels.take(count),
		definition:    e.levels.take(count),
		rows:          e.rows.take(members),
		maxRepetition: in.maxRepetition + 1,
		maxDefinition: in.maxDefinition + 1,
	}
	fill(out.repetition, out.maxRepetition)
	fill(out.definition, present)

	at, member, next := 0, 0, 0
	for i := range in.count {
		out.repetition[at] = 0
		if in.repetition != nil {
			out.repetition[at] = in.repetition[i]
		}
		if in.definition != nil && in.definition[i] != present {
			out.definition[at] = in.definition[i]
			at++
			continue
		}

		list := lists[rows[next]]
		next++
		if list.Len == 0 {
			out.definition[at] = in.maxDefinition
		}
		for row := list.Off; row < list.Off+list.Len; row++ {
			out.rows[member] = int32(row)
			member++
		}
		at += max(1, int(list.Len))
	}

	if members == count {
		out.definition = nil
	}
	return out
}

// endOfPage returns the entry and the value at which a page ends, given where it starts and how many values fit.
// A row stays within one page, which some readers count on.
func (in entries) endOfPage(entry, value, fitting int) (endEntry, endValue int) {
	limit := value + fitting
	if in.definition == nil {
		entry += fitting
		value = limit
	}
	for ; entry < in.count; entry++ {
		isPresent := in.definition == nil || in.definition[entry] == present
		if value >= limit && isPresent && (in.repetition == nil || in.repetition[entry] == 0) {
			break
		}
		value += vec.Bit(isPresent)
	}
	return entry, value
}

func fill[T any](s []T, value T) {
	if len(s) > 0 {
		s[0] = value
	}
	for n := 1; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

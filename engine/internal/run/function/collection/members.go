package collection

import (
	"errors"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// A member is an element of an array or an entry of a map, known by its row in the Kids of the lists.

func countMembers(lists *vec.Vector) (total int) {
	for row, list := range vec.Values[vec.Span](lists) {
		total += int(list.Len) * vec.Bit(!lists.IsNull(row))
	}
	return total
}

// appendMembers appends those of one list.
func appendMembers(members []int32, list vec.Span) []int32 {
	members = vec.Reserve(members, int(list.Len))
	for offset := range list.Len {
		members = append(members, int32(list.Off+offset))
	}
	return members
}

// appendCopies appends a member so many times. That of -1 stands for NULL.
func appendCopies(members []int32, member int32, n int) []int32 {
	members = vec.Reserve(members, max(n, 0))
	for range n {
		members = append(members, member)
	}
	return members
}

// memberBytes is about what a member takes while a batch of lists is built: its row, and its element in a view.
const memberBytes = 16

// admit returns an error unless a list of the given length can be added to the members of a batch.
func admit(in *fn.Input, members, length int) error {
	if length > fn.MaxElements {
		return fn.ErrTooManyElements
	}
	return in.Admit((members + length) * memberBytes)
}

// listBuilder makes each row of a result the list of the members that a function appends for it.
type listBuilder struct{ members []int32 }

// build leaves out the rows that are NULL in out, and makes NULL those for which list returns fn.ErrNull.
func (b *listBuilder) build(in *fn.Input, out *vec.Vector, list func(members []int32, row int) ([]int32, error)) error {
	b.members = vec.Resize(b.members, 0)
	lists := vec.Values[vec.Span](out)
	for row := range lists {
		if out.IsNull(row) {
			continue
		}
		first := len(b.members)
		longer, err := list(b.members, row)
		if errors.Is(err, fn.ErrNull) {
			out.SetNull(row)
			continue
		}
		if err != nil {
			return err
		}
		if err := admit(in, first, len(longer)-first); err != nil {
			return err
		}
		b.members = longer
		lists[row] = vec.Span{Off: uint32(first), Len: uint32(len(longer) - first)}
	}
	return nil
}

// finder returns the offset of the first element of a list that equals the given row of sought, or -1.
func finder(elements, sought *vec.Vector) func(list vec.Span, row int) int {
	if elements.Nulls == nil && elements.Type.Kind == types.StringKind && elements.Type.Collation == "" {
		return textFinder(elements, sought)
	}
	compare := vec.Comparer(elements, sought)
	return func(list vec.Span, row int) int {
		for offset := range int(list.Len) {
			if compare(int(list.Off)+offset, row) == 0 {
				return offset
			}
		}
		return -1
	}
}

func textFinder(elements, sought *vec.Vector) func(list vec.Span, row int) int {
	texts, wanted := vec.Values[vec.Span](elements), vec.Values[vec.Span](sought)
	return func(list vec.Span, row int) int {
		text := sought.Text(wanted[row])
		for offset, element := range texts[list.Off:][:list.Len] {
			if int(element.Len) == len(text) && elements.Text(element) == text {
				return offset
			}
		}
		return -1
	}
}

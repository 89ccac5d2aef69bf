package generator

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// addRows makes room for the n rows that one row generates, and returns their columns and the first one's position.
func addRows(out *vec.Vector, row, n int) (columns []*vec.Vector, first int) {
	structs := out.Kids[0]
	first = structs.Extend(n)
	vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(first), Len: uint32(n)}
	return structs.Kids, first
}

func jsonTuple(*plan.Call) fn.RowSetter {
	scanner := json.Scanner{Syntax: json.Hive}
	var text []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		object := json.Missing
		if !args[0].IsNull(row) {
			object, _, _ = scanner.Scan(args[0].Str(row))
		}

		columns, at := addRows(out, row, 1)
		for i, keys := range args[1:] {
			found := json.Missing
			if object.Kind() == json.Object && !keys.IsNull(row) {
				found = lastMember(object, keys.Str(row))
			}
			if found.Kind() == json.Null {
				columns[i].SetNull(at)
				continue
			}
			text = found.AppendUnquoted(text[:0])
			columns[i].SetStr(at, vec.Borrow(text))
		}
		return nil
	}
}

// lastMember returns an object's last value for a key that is not null.
func lastMember(object json.Value, key string) json.Value {
	found := json.Missing
	for member := range object.Members() {
		if member.Key() == key && member.Kind() != json.Null {
			found = member
		}
	}
	return found
}

func variantMembers(*plan.Call) fn.RowSetter {
	var stored []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		v := variant.Open(args[0].Str(row))
		if !v.IsObject() && !v.IsArray() {
			return nil
		}

		columns, first := addRows(out, row, v.Len())
		positions, keys, values := columns[0], columns[1], columns[2]
		for i := range v.Len() {
			vec.Values[int32](positions)[first+i] = int32(i)
			if v.IsObject() {
				keys.SetStr(first+i, v.Key(i))
			} else {
				keys.SetNull(first + i)
			}
			stored = v.Member(i).AppendStored(stored[:0])
			values.SetStr(first+i, vec.Borrow(stored))
		}
		return nil
	}
}

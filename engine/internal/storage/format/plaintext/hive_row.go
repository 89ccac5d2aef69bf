package plaintext

import "matchbook/engine/types"

// Row reads one record that is not in a file. It is clean unless a field is missing or does not fit its column.
func (h *Hive) Row(record string, columns []types.Field) (row []any, clean bool) {
	fields := h.split(record, 0)
	row = make([]any, len(columns))
	clean = len(fields) >= len(columns)
	for i, column := range columns {
		row[i] = h.member(fields, i, column.Type, 1)
		clean = clean && (row[i] != nil || fields[i] == h.null || fields[i] == "")
	}
	return row, clean
}

package plaintext

import "matchbook/engine/types"

// Row reads one record of a stream, in any spelling that CAST takes.
// It is clean unless a field is missing or does not fit its column.
func (h *Hive) Row(record string, columns []types.Field) (row []any, clean bool) {
	fields := h.fields(record, len(columns))
	row = make([]any, len(columns))
	clean = len(fields) >= len(columns)
	for i, column := range columns {
		row[i] = fieldReader{h, h.cast}.member(fields, i, column.Type, 1)
		clean = clean && (row[i] != nil || fields[i] == h.null || fields[i] == "")
	}
	return row, clean
}

package write

import (
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// checkUncast reports an error unless a Delta table takes a DataFrame's columns as they are.
func checkUncast(m *table.Metadata, layout *plan.Layout, given []types.Field) error {
	widens := strings.EqualFold(m.Properties["delta.enableTypeWidening"], "true")
	find := types.FieldFinder(given)
	for _, column := range layout.Columns {
		at := find(column.Name)
		if at >= 0 && !fitsUncast(given[at].Type, coerce.Unbounded(column.Type), widens) {
			return sqlerr.New("DELTA_FAILED_TO_MERGE_FIELDS", "`%s` is %s in %s, and %s in the DataFrame.",
				column.Name, column.Type.SQL(), layout.Name, given[at].Type.SQL()).
				WithHint("Cast the column, or overwrite the table with the option overwriteSchema.")
		}
	}

	findStored := types.Finder(layout.Columns, func(c plan.StoredColumn) string { return c.Name })
	for _, column := range given {
		if findStored(column.Name) < 0 {
			return sqlerr.New("DELTA_METADATA_MISMATCH", "%s has no column `%s`.", layout.Name, column.Name).
				WithHint("The option mergeSchema adds columns to the table, and overwriteSchema replaces them.")
		}
	}
	for _, name := range m.PartitionedBy {
		if find(name) < 0 && layout.Columns[findStored(name)].Generated == nil {
			return sqlerr.New("DELTA_PARTITION_COLUMN_NOT_FOUND",
				"%s is partitioned by `%s`, which the DataFrame lacks.", layout.Name, name)
		}
	}
	return nil
}

// fitsUncast leaves it to the analyzer to refuse a field that has no place.
func fitsUncast(from, to *types.Type, widens bool) bool {
	switch {
	case from.Kind == types.NullKind:
		return true
	case from.Kind != to.Kind || !to.IsNested():
		isSmallInteger := from.IsIntegral() && to.IsIntegral() && to.Kind != types.LongKind
		isWidening := (widens || isSmallInteger) && to.Kind != types.StringKind && coerce.Lossless(from, to)
		return isWidening || coerce.Unbounded(from).Equal(to)
	case to.Kind == types.MapKind:
		return fitsUncast(from.Key, to.Key, widens) && fitsUncast(from.Elem, to.Elem, widens)
	case to.Kind == types.ArrayKind:
		return fitsUncast(from.Elem, to.Elem, widens)
	}
	find := types.FieldFinder(to.Fields)
	for _, field := range from.Fields {
		if at := find(field.Name); at >= 0 && !fitsUncast(field.Type, to.Fields[at].Type, widens) {
			return false
		}
	}
	return true
}

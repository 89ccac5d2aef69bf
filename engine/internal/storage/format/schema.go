package format

import (
	"slices"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// FieldMatcher is types.FieldFinder for the i-th of other fields, among which a name may repeat.
func FieldMatcher(fields []types.Field) func(i int, name string) int {
	find := types.FieldFinder(fields)
	return func(i int, name string) int {
		if i < len(fields) && fields[i].Name == name {
			return i
		}
		return find(name)
	}
}

// Widening returns a type for the values of two that differ and are not nested alike, or nil.
type Widening func(a, b *types.Type) *types.Type

// MergeSchemas adds the columns of f to those of earlier files, matching them and their fields by name.
func MergeSchemas(f File, earlier, own []types.Field, wider Widening) ([]types.Field, error) {
	merged := slices.Clone(earlier)
	match := FieldMatcher(earlier)
	for i, field := range own {
		at := match(i, field.Name)
		if at < 0 {
			merged = append(merged, field)
			continue
		}
		t, err := mergeTypes(f, field.Name, merged[at].Type, field.Type, wider)
		if err != nil {
			return nil, err
		}
		merged[at].Type = t
	}
	return merged, nil
}

func mergeTypes(f File, name string, earlier, own *types.Type, wider Widening) (_ *types.Type, err error) {
	merged := *earlier
	alike := earlier.Kind == own.Kind
	switch {
	case earlier.Equal(own), own.Kind == types.NullKind:
		return earlier, nil
	case earlier.Kind == types.NullKind:
		return own, nil
	case alike && own.Kind == types.StructKind:
		merged.Fields, err = MergeSchemas(f, earlier.Fields, own.Fields, wider)
	case alike && own.Kind == types.ArrayKind, alike && own.Kind == types.MapKind && earlier.Key.Equal(own.Key):
		merged.Elem, err = mergeTypes(f, name, earlier.Elem, own.Elem, wider)
	case wider(earlier, own) != nil:
		return wider(earlier, own), nil
	default:
		err = sqlerr.New("CANNOT_MERGE_SCHEMAS",
			"`%s` is %s in %s, but %s in an earlier file.", name, own.SQL(), f.Path, earlier.SQL())
	}
	return &merged, err
}

// WiderDecimal is the only Widening that Spark makes.
func WiderDecimal(a, b *types.Type) *types.Type {
	if a.Kind != types.DecimalKind || b.Kind != types.DecimalKind || a.Scale != b.Scale {
		return nil
	}
	return types.Decimal(max(a.Precision, b.Precision), a.Scale)
}

// InferColumns returns those of the first file that has any, or if it merges those of all.
func InferColumns(
	job Job, all []File, merges bool, columnsOf func(File) ([]types.Field, error),
) ([]types.Field, error) {
	own := make([][]types.Field, len(all))
	failures := make([]error, len(all))
	err := job.Each(all, func(i int) error {
		own[i], failures[i] = columnsOf(all[i])
		return nil
	})
	var schema []types.Field
	for i := 0; i < len(all) && err == nil; i++ {
		switch {
		case len(schema) > 0 && !merges: // opening it says what is wrong, if anything
			AdviseOnLoss(job, all[i], schema, own[i])
		case failures[i] != nil:
			err = failures[i]
		default:
			schema, err = MergeSchemas(all[i], schema, own[i], WiderDecimal)
		}
	}
	return schema, err
}

// AdviseOnLoss warns if f has a column, or a field of one, for which the table has no place.
func AdviseOnLoss(job Job, f File, table, own []types.Field) {
	if name := LostField(table, own); name != "" {
		job.Advise("lost column", "%s has the column `%s`, which the first file lacks, so it is left out. "+
			"The option mergeSchema true keeps it.", f.Path, name)
	}
}

// LostField returns a column of a file, or a field of one, for which a table has no place, or "".
func LostField(table, own []types.Field) string {
	match := FieldMatcher(table)
	for i, field := range own {
		at := match(i, field.Name)
		if at < 0 {
			return field.Name
		}
		kept, stored := table[at].Type, field.Type
		for kept != nil && stored != nil && kept.Elem != nil {
			kept, stored = kept.Elem, stored.Elem
		}
		if kept == nil || stored == nil || kept.Kind != types.StructKind {
			continue
		}
		if inner := LostField(kept.Fields, stored.Fields); inner != "" {
			return field.Name + "." + inner
		}
	}
	return ""
}

// TruncateOption lets timestamps in nanoseconds lose their last three digits.
const TruncateOption = "truncateNanoseconds"

// LostNanoseconds returns the error for a column that has a time finer than Spark's types can hold.
func LostNanoseconds(path, column string) error {
	return sqlerr.New("FAILED_READ_FILE.NO_HINT",
		"The column `%s` of %s has nanoseconds, and Spark's types end at the microsecond.", column, path).
		WithHint("To drop those digits, write read_files(path, %s => true).", TruncateOption)
}

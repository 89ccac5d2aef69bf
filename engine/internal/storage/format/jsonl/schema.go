package jsonl

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// inferred is what objects have shown of their columns: by Spark's rules, or for FROM 'path' as a shape.
type inferred struct {
	row   *types.Type    // nil until there is an object
	cover codec.Inferred // of row
	shape shape
	// ordered is set if a line has an export's mark, and declared if that lists the columns.
	ordered  bool
	declared []*types.Type
}

func (in *inferred) noteMark(line string) {
	marked, declared := readMark(line)
	in.ordered = in.ordered || marked
	if declared != nil {
		in.declared = append(in.declared, declared)
	}
}

// agreedColumns returns the columns that every file declares alike, or nil.
func agreedColumns(inferences []*inference) []types.Field {
	differs := func(t *types.Type) bool { return !t.Equal(inferences[0].declared[0]) }
	for _, s := range inferences {
		if s.declared == nil || slices.ContainsFunc(s.declared, differs) {
			return nil
		}
	}
	return slices.Clone(inferences[0].declared[0].Fields)
}

func (f *Format) add(to *inferred, object json.Value) {
	if f.detecting {
		f.addValue(&to.shape, object)
		return
	}
	if to.row == nil || !to.cover.Covers(&f.JSON, object) {
		f.mergeRow(to, f.JSON.Infer(object))
	}
}

func (f *Format) merge(to, other *inferred) {
	f.mergeShape(&to.shape, &other.shape)
	to.ordered = to.ordered || other.ordered
	to.declared = append(to.declared, other.declared...)
	if other.row != nil {
		f.mergeRow(to, other.row)
	}
}

func (f *Format) mergeRow(to *inferred, row *types.Type) {
	switch {
	case to.row == nil:
		to.row = codec.MergeInferred(types.Struct(), row)
	case to.row.Equal(row):
	case f.Env.CaseSensitive:
		to.row = codec.MergeInferred(to.row, row)
	default:
		to.row = codec.MergeInferred(to.row, respelled(to.row, row))
	}
	to.cover = codec.Inferred{Type: to.row}
}

// Infer returns the keys of all objects.
func (f *Format) Infer(all []format.File) ([]types.Field, error) {
	perFile, err := format.Learn(f.job, all, f.inferenceOf)
	if err != nil {
		return nil, err
	}
	var whole inferred
	for i, file := range all {
		s := perFile[i]
		if key := s.shape.repeated; key != "" {
			return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "An object in %s has the key `%s` twice.", file.Path, key).
				WithHint("If the two differ in letter case, SET spark.sql.caseSensitive = true.")
		}
		f.merge(&whole, &s.inferred)
		if s.malformed != nil && !f.policy.Chosen && !f.multiLine {
			f.job.Advise("layout",
				"%s is not a whole JSON object. If objects span lines, add the option multiLine true.", s.malformed)
		}
	}
	fields := f.fieldsOf(&whole.shape)
	if whole.row != nil {
		fields = append(fields, whole.row.Fields...)
	}
	row := cmp.Or(f.Settled(types.Struct(fields...)), types.Struct())
	if f.detecting && whole.ordered {
		return f.withUndeclared(agreedColumns(perFile), row.Fields), nil
	}
	return sorted(row).Fields, nil
}

// withUndeclared adds the columns of lines that were appended to an export.
func (f *Format) withUndeclared(declared, found []types.Field) []types.Field {
	known := map[string]bool{}
	for _, column := range declared {
		known[f.Key(column.Name)] = true
	}
	isKnown := func(column types.Field) bool { return known[f.Key(column.Name)] }
	return append(declared, slices.DeleteFunc(found, isKnown)...)
}

// respelled returns b with the names of a wherever Spark takes two structs for one:
// they differ in nothing but letter case and the width of numbers.
func respelled(a, b *types.Type) *types.Type {
	switch {
	case a.Kind != b.Kind:
		return b
	case a.Kind == types.ArrayKind:
		return types.Array(respelled(a.Elem, b.Elem), true)
	case a.Kind != types.StructKind || !slices.EqualFunc(a.Fields, b.Fields, areAlike):
		return b
	}
	fields := slices.Clone(a.Fields)
	for i := range fields {
		fields[i].Type = respelled(a.Fields[i].Type, b.Fields[i].Type)
	}
	return types.Struct(fields...)
}

func areAlike(a, b types.Field) bool {
	unknown := a.Type.Kind == types.NullKind || b.Type.Kind == types.NullKind
	areNumbers := a.Type.IsNumeric() && b.Type.IsNumeric()
	return strings.EqualFold(a.Name, b.Name) && (unknown || a.Type.Kind == b.Type.Kind || areNumbers)
}

func byName(a, b types.Field) int { return strings.Compare(a.Name, b.Name) }

// sorted returns t with the fields of each struct in order of name.
func sorted(t *types.Type) *types.Type {
	switch t.Kind {
	case types.ArrayKind:
		return types.Array(sorted(t.Elem), true)
	case types.StructKind:
		fields := slices.SortedFunc(slices.Values(t.Fields), byName)
		for i := range fields {
			fields[i].Type = sorted(fields[i].Type)
		}
		return types.Struct(fields...)
	default:
		return t
	}
}

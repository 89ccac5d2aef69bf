// Package partition rules out manifests and files by their partitions.
//
// Partitioning is hidden: a query tests columns, and a partition holds transforms of them. So a filter is
// projected onto each spec, which gives one that a partition passes if any of its rows could pass the original.
package partition

import (
	"math"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

// Filter is a test of the partitions of one spec.
type Filter struct {
	projected source.Predicate // whose columns are the spec's fields
	results   []*metadata.Type // the types of those that it tests
}

// Project returns the Filter for a predicate on the columns of a schema.
func Project(p source.Predicate, schema *metadata.Schema, spec *metadata.Spec) Filter {
	f := Filter{results: make([]*metadata.Type, len(spec.Fields))}
	f.projected = p.Rewrite(func(test source.Predicate) source.Predicate {
		tested := fieldAt(schema.Fields[test.Column], test.Path)
		all := source.Always
		for i, field := range spec.Fields {
			result := field.Transform.ResultType(tested.Type)
			if field.SourceID != tested.ID || result == nil || field.Transform.Name == metadata.Void {
				continue
			}
			f.results[i] = result
			all.Terms = append(all.Terms, projection{field.Transform, tested.Type, i}.of(test))
		}
		return all
	})
	return f
}

func fieldAt(f *metadata.Field, path []string) *metadata.Field {
	for _, name := range path {
		f = f.Type.Parts[types.FindField(f.Type.SQL.Fields, name)]
	}
	return f
}

// ExcludesManifest reports whether no partition in a manifest passes.
func (f Filter) ExcludesManifest(m *manifest.Manifest) bool {
	return len(m.Partitions) == len(f.results) && f.projected.Excludes(func(i int) source.Summary {
		return m.Partitions[i].Summarize(f.results[i])
	})
}

// Excludes reports whether a file's partition does not pass.
func (f Filter) Excludes(file *manifest.File) bool {
	return f.projected.Excludes(func(i int) source.Summary {
		value, ok := f.results[i].Box(file.Partition[i])
		if !ok {
			return source.Summary{}
		}
		return source.Constant(f.results[i].SQL, value)
	})
}

// projection turns tests of a column into tests of one partition field.
type projection struct {
	transform metadata.Transform
	from      *metadata.Type
	field     int
}

func (p projection) of(test source.Predicate) source.Predicate {
	test.Column, test.Path = p.field, nil
	switch {
	case p.transform.Name == metadata.Identity, test.Op == source.IsNull, test.Op == source.IsNotNull:
		return test
	case test.Op == source.In:
		return p.in(test.Values...)
	case test.Min != nil && test.Min == test.Max:
		return p.in(test.Min)
	case p.transform.Name == metadata.Truncate:
		return p.truncatedRange(test)
	case countsTime(p.transform):
		return p.timeRange(test)
	default:
		return source.Predicate{Op: source.IsNotNull, Column: p.field}
	}
}

func (p projection) apply(value any) any { return apply(p.transform, p.from, value) }

func (p projection) in(values ...any) source.Predicate {
	results := slice.Map(values, p.apply)
	if slices.Contains(results, nil) {
		return source.Always
	}
	if countsTime(p.transform) {
		results = append(results, slice.Map(results, asEarlyWriters)...)
	}
	return source.Predicate{Op: source.In, Column: p.field, Values: results}
}

// asEarlyWriters returns a count of time as Iceberg had it until version 0.10, which rounded up before 1970.
func asEarlyWriters(count any) any {
	if n, ok := count.(int32); ok && n < 0 {
		return n + 1
	}
	return count
}

func (p projection) timeRange(test source.Predicate) source.Predicate {
	if test.Exclusive {
		test.Min, test.Max = shifted(test.Min, 1), shifted(test.Max, -1)
	}
	least, greatest := p.apply(test.Min), asEarlyWriters(p.apply(test.Max))
	return source.Predicate{Op: source.Between, Column: p.field, Min: least, Max: greatest}
}

// shifted moves a date or a timestamp by its least unit. That overflows only at the end of a range that is empty.
func shifted(value any, by int32) any {
	switch value := value.(type) {
	case int32:
		return value + by
	case int64:
		return value + int64(by)
	default:
		return nil
	}
}

// truncatedRange keeps the upper end as it is, since truncating makes no value greater. The exceptions are the
// very least whole numbers, which overflow into a partition of their own.
func (p projection) truncatedRange(test source.Predicate) source.Predicate {
	below := source.Predicate{Op: source.Between, Column: p.field, Max: test.Max, Exclusive: test.Exclusive}
	above := source.Predicate{Op: source.Between, Column: p.field, Min: p.apply(test.Min)}
	overflows := above.Min != nil && vec.CompareValues(p.from.SQL, above.Min, test.Min) > 0
	if overflows {
		above.Min = nil
	}
	within := source.Predicate{Op: source.And, Terms: []source.Predicate{above, below}}

	least, isWhole := leastNumbers[p.from.SQL.Kind]
	if !isWhole || above.Min != nil {
		return within
	}
	return source.Predicate{Op: source.Or, Terms: []source.Predicate{within, p.in(least)}}
}

var leastNumbers = map[types.Kind]any{types.IntKind: int32(math.MinInt32), types.LongKind: int64(math.MinInt64)}

package partition

import (
	"math"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
)

func transformOf(t *testing.T, text string) (transform metadata.Transform) {
	if err := transform.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return transform
}

func TestTransforms(t *testing.T) {
	const allBuckets = "bucket[2147483647]" // which leaves the hash, without its sign
	for _, c := range []struct {
		transform, from string
		value, want     any
	}{
		{allBuckets, "int", int32(34), int32(2017239379)},
		{allBuckets, "long", int64(34), int32(2017239379)},
		{allBuckets, "decimal(4,2)", decimal.FromInt64(1420), int32(-500754589 & math.MaxInt32)},
		{allBuckets, "string", "iceberg", int32(1210000089)},
		{allBuckets, "uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", int32(1488055340)},
		{"truncate[10]", "int", int32(-1), int32(-10)},
		{"truncate[50]", "decimal(4,2)", decimal.FromInt64(-1065), decimal.FromInt64(-1100)},
		{"truncate[2]", "string", "żółw", "żó"},
		{"truncate[2]", "binary", "żółw", "ż"},
		{"year", "date", int32(-1), int32(-1)},
		{"month", "date", int32(31), int32(1)},
		{"day", "timestamp", int64(-1), int32(-1)},
		{"hour", "timestamptz", int64(2*microsPerHour - 1), int32(1)},
		{"bucket[0]", "int", int32(1), nil},
		{"day", "long", int64(1), nil},
	} {
		if got := apply(transformOf(t, c.transform), metadata.Primitive(c.from), c.value); got != c.want {
			t.Errorf("%s of the %s %v is %v, want %v", c.transform, c.from, c.value, got, c.want)
		}
	}
}

// testsOf returns every test of one column by some values.
func testsOf(values []any) []source.Predicate {
	tests := []source.Predicate{{Op: source.IsNull}, {Op: source.IsNotNull}}
	for _, a := range values {
		for _, b := range values {
			tests = append(tests,
				source.Predicate{Op: source.Between, Min: a, Max: b},
				source.Predicate{Op: source.Between, Min: a, Max: b, Exclusive: true})
			if a != nil && b != nil {
				tests = append(tests, source.Predicate{Op: source.In, Values: []any{a, b}})
			}
		}
	}
	return tests
}

func TestNoWantedRowIsRuledOut(t *testing.T) {
	const day = hoursPerDay * microsPerHour
	valuesOf := map[string][]any{
		"int":  {int32(math.MinInt32), int32(math.MinInt32 + 9), int32(-10), int32(-1), int32(0), int32(math.MaxInt32)},
		"long": {int64(math.MinInt64), int64(-11), int64(9), int64(10), int64(math.MaxInt64)},
		"date": {int32(-366), int32(-365), int32(-1), int32(0), int32(30), int32(31), int32(365)},
		"timestamptz": {
			int64(-day - 1), int64(-day), int64(-1), int64(0), int64(1), int64(microsPerHour),
			int64(day - 1), int64(day),
		},
		"decimal(9,2)": {decimal.FromInt64(-129), decimal.FromInt64(-1), decimal.FromInt64(10), decimal.FromInt64(128)},
		"string":       {"", "a", "ab", "abcdefghijkl", "b", "ſ", "ſa"},
	}
	transforms := []string{"identity", "bucket[3]", "truncate[1]", "truncate[10]", "year", "month", "day", "hour"}
	for from, values := range valuesOf {
		values = append(values, nil)
		for _, name := range transforms {
			p := projection{transform: transformOf(t, name), from: metadata.Primitive(from)}
			if p.apply(values[0]) != nil {
				checkProjection(t, p, values)
			}
		}
	}
}

func checkProjection(t *testing.T, p projection, values []any) {
	excludes := func(test source.Predicate, of *metadata.Type, value any) bool {
		return test.Excludes(func(int) source.Summary { return source.Constant(of.SQL, value) })
	}
	for _, test := range testsOf(values) {
		for _, value := range values {
			if !excludes(test, p.from, value) && excludes(p.of(test), p.transform.ResultType(p.from), p.apply(value)) {
				t.Errorf("%v of %s: %+v rules out %v", p.transform, p.from.Name, test, value)
			}
		}
	}
}

package aggregate

import (
	"context"
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/hll"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var countDefs = []*fn.Def{
	{
		Name:      "count",
		Doc:       "The number of rows in which no argument is NULL. count(*) counts every row.",
		Args:      fn.Args(fn.Repeated(fn.Any)),
		Result:    fn.Returns(types.Long),
		Null:      plan.NeverNull,
		Aggregate: counting(countRows),
		Examples: fn.Examples{
			"SELECT count(*), count(x), count(DISTINCT x) FROM VALUES (4), (4), (NULL) t(x)": "3\t2\t1",
		},
	},
	{
		Name:   "count_if",
		Doc:    "The number of rows in which a condition is true.",
		Args:   fn.Args(types.Boolean),
		Result: fn.Returns(types.Long),
		Null:   plan.NeverNull,
		Aggregate: counting(func(counts []int64, groups []int32, args []*vec.Vector) {
			for i, holds := range vec.Values[bool](args[0]) {
				counts[groups[i]] += int64(vec.Bit(holds))
			}
		}),
		Examples: fn.Examples{"SELECT count_if(id > 6) FROM range(10)": "3"},
	},
	{
		Name:      "regr_count",
		Doc:       "The number of pairs (y, x) in which neither is NULL.",
		Args:      fn.Args(fn.Numeric, fn.Numeric),
		Result:    fn.Returns(types.Long),
		Null:      plan.NeverNull,
		Aggregate: counting(countRows),
		Examples:  fn.Examples{"SELECT regr_count(y, x) FROM VALUES (1, 5), (NULL, 6) t(y, x)": "1"},
	},
	{
		Name: "approx_count_distinct",
		Doc: "An estimate, by HyperLogLog, of the number of different values. " +
			"The second argument is its relative standard error.",
		Args:     fn.Args(fn.Any, fn.Optional(fn.Constant(types.Double))),
		Prepare:  prepareSketch,
		Result:   fn.Returns(types.Long),
		Null:     plan.NeverNull,
		Spelling: fn.Leading(1),
		Aggregate: &fn.Aggregate{
			New: func(c *plan.AggCall) fn.Accumulator { return &sketches{bits: int(constantArg(c, 1).(int32))} },
		},
		Examples: fn.Examples{"SELECT approx_count_distinct(id % 4) FROM range(100)": "4"},
	},
}

func counting(add func(counts []int64, groups []int32, args []*vec.Vector)) *fn.Aggregate {
	return folded(folding[int64]{
		add:    add,
		merge:  func(into *int64, from int64) { *into += from },
		result: func(count *int64, out *vec.Vector, row int) error { return set(out, row, *count, true) },
	})
}

func countRows(counts []int64, groups []int32, _ []*vec.Vector) {
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	for _, group := range groups {
		counts[group]++
	}
}

// prepareSketch makes the arguments the value, the bits of a register's number and the value's hash.
func prepareSketch(s *fn.Site) error {
	relativeError := 0.05
	if len(s.Args) > 1 {
		relativeError, _ = s.Value(1).(float64)
	}
	size := math.Ceil(2 * math.Log2(1.106/relativeError))
	if valid := size >= 4 && size <= 24; !valid {
		return sqlerr.New("_LEGACY_ERROR_TEMP_3202", "The relative error must lie between 0.0003 and 0.39.")
	}
	s.Args = []plan.Expr{s.Args[0], fn.Int(int32(size)), s.Call("xxhash64", s.Args[0])}
	return nil
}

// sketches is a HyperLogLog for each group.
type sketches struct {
	bits      int
	registers []byte
	nonNull   nullFilter
}

func (s *sketches) of(group int32) hll.Sketch { return s.registers[int(group)<<s.bits:][:1<<s.bits] }
func (s *sketches) Grow(n int)                { s.registers = grow(s.registers, n<<s.bits) }
func (s *sketches) Bytes() int64              { return int64(cap(s.registers)) }

func (s *sketches) Update(groups []int32, args []*vec.Vector) error {
	groups, args = s.nonNull.only(groups, args[2:], args[:1])
	for i, hash := range vec.Values[uint64](args[0]) {
		s.of(groups[i]).Add(hash)
	}
	return nil
}

func (s *sketches) State(groups []int32, out *vec.Batch) {
	*out = vec.Batch{Cols: []*vec.Vector{vec.New(types.Binary).Reset(len(groups))}, Len: len(groups)}
	for i, group := range groups {
		out.Cols[0].SetStr(i, vec.Borrow(s.of(group)))
	}
}

func (s *sketches) Merge(groups []int32, state []*vec.Vector) error {
	for i, group := range groups {
		s.of(group).Merge(state[0].Str(i))
	}
	return nil
}

func (s *sketches) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	for i, group := range groups {
		vec.Values[int64](out)[i] = int64(math.Round(s.of(group).Estimate()))
	}
	return nil
}

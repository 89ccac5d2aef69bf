package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// samples has, for each type that a loop treats in a way of its own, values at its edges and NULL.
var samples = map[*types.Type][]any{
	types.Byte:   {nil, int8(-128), int8(-1), int8(0), int8(127)},
	types.Int:    {nil, int32(math.MinInt32), int32(-1), int32(0), int32(1), int32(math.MaxInt32)},
	types.Long:   {nil, int64(math.MinInt64), int64(math.MinInt64 + 1), int64(0), int64(math.MaxInt64)},
	types.Double: {nil, math.Inf(-1), -1.5, math.Copysign(0, -1), 0.0, math.Inf(1), math.NaN()},
	types.Date:   {nil, int32(-1), int32(0), int32(20000)},
	types.String: {nil, "", "a", "A", "ab", "é"},

	types.Collated("UTF8_LCASE"): {nil, "", "a", "A", "ab"},
	types.Decimal(9, 2):          {nil, decimal.FromInt64(-5), decimal.FromInt64(0), decimal.FromInt64(5)},
	types.Decimal(38, 2):         {nil, decimal.Pow10(30).Neg(), decimal.FromInt64(5), decimal.Pow10(30)},
}

var operators = []plan.Op{plan.Eq, plan.EqNullSafe, plan.Lt, plan.Le, plan.Gt, plan.Ge}

// compareBoxed is the plain way to compare.
func compareBoxed(op plan.Op, t *types.Type, a, b any) any {
	if op != plan.EqNullSafe && (a == nil || b == nil) {
		return nil
	}
	order := vec.CompareValues(t, a, b)
	return map[plan.Op]bool{
		plan.Eq: order == 0, plan.EqNullSafe: order == 0,
		plan.Lt: order < 0, plan.Le: order <= 0, plan.Gt: order > 0, plan.Ge: order >= 0,
	}[op]
}

// batchOf returns a column of n values that are drawn from the given ones.
func batchOf(t *types.Type, values []any, n int) (*plan.Attribute, *vec.Batch) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([][]any, n)
	for i := range rows {
		rows[i] = []any{values[random.IntN(len(values))]}
	}
	return &plan.Attribute{Name: "x", ID: 1, T: t}, vec.BatchOf([]*types.Type{t}, rows)
}

func wantAnswers(t *testing.T, e plan.Expr, x *plan.Attribute, b *vec.Batch, plain func(value any) any) {
	t.Helper()
	program := Compile(t.Context(), []plan.Expr{e}, []*plan.Attribute{x})
	for range 2 { // the second round finds a dictionary's answers at hand
		out, err := program.Eval(b, nil)
		if err != nil {
			t.Fatalf("%s: %v", plan.Text(e), err)
		}
		for i := range b.Len {
			value := b.Cols[0].Get(i)
			if got, want := out.Cols[0].Get(i), plain(value); got != want {
				t.Fatalf("%s of the %s %v is %v, want %v", plan.Text(e), x.T, value, got, want)
			}
		}
	}
}

func TestComparisonsAgreeWithBoxedValues(t *testing.T) {
	for dataType, values := range samples {
		x, b := batchOf(dataType, values, 50)
		for _, op := range operators {
			for _, constant := range values {
				e := &plan.Compare{Op: op, Left: x, Right: plan.Lit(constant, dataType)}
				wantAnswers(t, e, x, b, func(value any) any { return compareBoxed(op, dataType, value, constant) })
			}
		}
	}
}

func TestAListAgreesWithItsComparisons(t *testing.T) {
	for dataType, values := range samples {
		x, b := batchOf(dataType, values, 50)
		for _, members := range [][]any{values[1:3], values[:3], slices.Repeat(values[2:4], shortList)} {
			in := &plan.In{Value: x}
			for _, member := range members {
				in.List = append(in.List, plan.Lit(member, dataType))
			}
			wantAnswers(t, in, x, b, func(value any) any {
				var found any = false
				for _, member := range members {
					switch compareBoxed(plan.Eq, dataType, value, member) {
					case true:
						return true
					case nil:
						found = nil
					}
				}
				return found
			})
		}
	}
}

func TestAFilterOfTwoBoundsKeepsTheRowsBetweenThem(t *testing.T) {
	for dataType, values := range samples {
		x, b := batchOf(dataType, values, 50)
		var bounds []*plan.Compare
		for _, op := range operators {
			for _, constant := range values {
				bounds = append(bounds, &plan.Compare{Op: op, Left: x, Right: plan.Lit(constant, dataType)})
			}
		}
		for _, first := range bounds {
			for _, second := range bounds {
				wantBetween(t, x, b, first, second)
			}
		}
	}
}

func wantBetween(t *testing.T, x *plan.Attribute, b *vec.Batch, first, second *plan.Compare) {
	t.Helper()
	fails := func(bound *plan.Compare, row int32) bool {
		return compareBoxed(bound.Op, x.T, b.Cols[0].Get(int(row)), bound.Right.(*plan.Literal).Value) != true
	}
	condition := &plan.And{Left: first, Right: second}
	filter := CompileFilter(t.Context(), condition, []*plan.Attribute{x})
	for _, rows := range [][]int32{nil, {1, 2, 3, 5, 8, 13, 21, 34, 49}} {
		want := slices.Clone(selection{batch: b, rows: rows}.listed())
		want = slices.DeleteFunc(want, func(row int32) bool { return fails(first, row) || fails(second, row) })
		if got, err := filter.Select(b, rows); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s over %s keeps %v, %v; want %v", plan.Text(condition), x.T, got, err, want)
		}
	}
}

// rowByRow evaluates an expression of one column as a constant, which takes no short cut.
func rowByRow(t *testing.T, x *plan.Attribute, build func(plan.Expr) plan.Expr) func(any) any {
	return func(value any) any {
		answer, err := Constant(t.Context(), build(plan.Lit(value, x.T)))
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func castTo(t *types.Type, mode plan.Mode) func(plan.Expr) plan.Expr {
	return func(e plan.Expr) plan.Expr {
		return &plan.Cast{Child: e, To: t, Env: plan.Env{Mode: mode, Zone: time.UTC}}
	}
}

func TestADictionaryGivesTheAnswersOfItsRows(t *testing.T) {
	entries := vec.BatchOf([]*types.Type{types.String}, [][]any{{"1"}, {"22"}, {"no number"}}).Cols[0]
	x := &plan.Attribute{Name: "x", ID: 1, T: types.String}
	for _, withNulls := range []bool{false, true} {
		column := new(vec.Vector)
		copy(column.ResetDict(entries, 5), []int32{1, 0, 0, 1, 1}) // no row has the entry that ANSI mode refuses
		if withNulls {
			column.SetNull(2)
		}
		for _, build := range []func(plan.Expr) plan.Expr{
			castTo(types.Int, plan.ANSI),
			castTo(types.Int, plan.Try),
			func(e plan.Expr) plan.Expr { return castTo(types.String, plan.Try)(castTo(types.Boolean, plan.Try)(e)) },
			func(e plan.Expr) plan.Expr { return &plan.Coalesce{Args: []plan.Expr{e, plan.Lit("none", x.T)}} },
			func(e plan.Expr) plan.Expr { return &plan.IsNull{Child: e} },
		} {
			wantAnswers(t, build(x), x, &vec.Batch{Cols: []*vec.Vector{column}, Len: 5}, rowByRow(t, x, build))
		}
	}
}

func TestADictionaryOfDatesGivesTheAnswersOfItsRows(t *testing.T) {
	build := castTo(types.String, plan.ANSI)
	x := &plan.Attribute{Name: "x", ID: 1, T: types.Date}
	program := Compile(t.Context(), []plan.Expr{build(x)}, []*plan.Attribute{x})
	plain := rowByRow(t, x, build)

	// One program meets dates that fit its dictionary, that make it grow, and that no dictionary can hold.
	for _, days := range [][]any{
		{int32(100), int32(101), nil},
		{int32(100), int32(-900)},
		{int32(3000), int32(-2000), nil},
		{nil},
		{int32(0), int32(maxDays)},
		{int32(math.MaxInt32), int32(math.MinInt32)},
		{int32(7)},
	} {
		_, b := batchOf(types.Date, days, vec.BatchSize)
		out, err := program.Eval(b, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i := range b.Len {
			if got, want := out.Cols[0].Get(i), plain(b.Cols[0].Get(i)); got != want {
				t.Fatalf("among %v, got %v, want %v", days, got, want)
			}
		}
	}
}

package function_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var numberTypes = []*types.Type{
	types.Int, types.Long, types.Double, types.Decimal(9, 2), types.Decimal(18, 0), types.Decimal(38, 6),
}

// drawValue returns NULL, or a value on either side of what a fast path takes. Other types keep the given value.
func drawValue(r *rand.Rand, t *types.Type, given any) any {
	oneOf := func(values ...any) any { return values[r.IntN(len(values))] }
	if r.IntN(6) == 0 {
		return nil
	}
	switch t.Kind {
	case types.IntKind:
		return int32(r.IntN(21) - 10)
	case types.LongKind:
		return oneOf(r.Int64N(21)-10, r.Int64N(21)-10, int64(1)<<61, int64(math.MinInt64), int64(math.MaxInt64))
	case types.DoubleKind:
		return oneOf(0.0, -2.5, 0.125, 7.0, 1e15, math.NaN(), math.Inf(-1))
	case types.DecimalKind:
		largest := decimal.Pow10(1 + r.IntN(t.Precision)).Sub(decimal.FromInt64(1))
		return oneOf(decimal.FromInt64(r.Int64N(11)-5), largest, largest.Neg())
	case types.StringKind:
		return oneOf(given, given, given, "", "a", "Ab c", "é😀a", "12", "more than thirty-two bytes of plain text")
	case types.DateKind:
		return r.Int32N(800) - 400
	default:
		return given
	}
}

// withNumbersAs returns the example with another type for each of its columns of numbers.
func (l *lifted) withNumbersAs(t *types.Type) *lifted {
	retyped := *l
	retyped.columns = slices.Clone(l.columns)
	for i, column := range l.columns {
		if column.T.IsNumeric() {
			retyped.columns[i] = plan.Edit(column, func(column *plan.Attribute) { column.T = t })
			retyped.expr = replaced(retyped.expr, column, retyped.columns[i])
		}
	}
	return &retyped
}

func (l *lifted) drawRows(r *rand.Rand, n int) [][]any {
	rows := make([][]any, n)
	for i := range rows {
		for c, column := range l.columns {
			rows[i] = append(rows[i], drawValue(r, column.T, l.values[c]))
		}
	}
	return rows
}

// isCastToACount finds where a large number might be the length of a string.
func isCastToACount(e plan.Expr) bool {
	cast, ok := e.(*plan.Cast)
	return ok && !cast.Explicit && cast.To.IsIntegral() && cast.Child.Type().Kind == types.DecimalKind
}

// A loop chooses its path by the whole batch, so a row's answer must not depend on its neighbours or their form.
func TestARowHasOneAnswerInEveryBatch(t *testing.T) {
	for i, def := range function.All() {
		r := rand.New(rand.NewPCG(*seed, uint64(i)))
		for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
			if isQuery(example) {
				continue
			}
			t.Run(def.Name, func(t *testing.T) {
				l := lift(t, def, example)
				for _, numberType := range numberTypes {
					retyped := l.withNumbersAs(numberType)
					if e, err := resolve(t, retyped.expr); err == nil && !tree.Any(e, isCastToACount) {
						retyped.check(retyped.drawRows(r, 4**trials))
					}
				}
			})
		}
	}
}

func widened(flat *vec.Batch) *vec.Batch {
	b := flat.Clone()
	for _, column := range b.Cols {
		if column.Type.Kind == types.DecimalKind {
			column.Widen()
		}
	}
	return b
}

// bindAggregate returns a call of an aggregate over columns, or nil if it does not take their types.
func bindAggregate(t *testing.T, def *fn.Def, columns []*plan.Attribute, constants ...plan.Expr) *plan.AggCall {
	site := fn.Site{
		Binder: function.Binder(t.Context(), plan.Env{}),
		Name:   def.Name,
		Args:   append(plan.Exprs(columns), constants...),
	}
	e, err := site.Bind(def)
	if err != nil {
		return nil
	}
	call, _ := tree.Find[*plan.AggCall](e)
	return call
}

// aggregateOf feeds batches to a call, with their rows in groups by turns, and spells its answers or its error.
func aggregateOf(t *testing.T, call *plan.AggCall, columns []*plan.Attribute, groups int, input []*vec.Batch) string {
	accumulator := fn.Of(call.Call).Aggregate.New(call)
	accumulator.Grow(groups)
	arguments := eval.CompileFlat(t.Context(), call.Call.Args, columns)
	row := 0
	for _, b := range input {
		groupOf := make([]int32, b.Len)
		for i := range groupOf {
			groupOf[i] = int32((row + i) % groups)
		}
		row += b.Len
		args, err := arguments.Eval(b, nil)
		if err != nil {
			return err.Error()
		}
		if err := accumulator.Update(groupOf, args.Cols); err != nil {
			return err.Error()
		}
	}

	out := vec.New(call.Type()).Reset(groups)
	if err := accumulator.Result(t.Context(), vec.Identity(groups), out); err != nil {
		return err.Error()
	}
	var answers []any
	for group := range groups {
		answers = append(answers, out.Get(group))
	}
	return fmt.Sprint(answers)
}

func TestAnAggregateHasOneAnswerHoweverItsRowsArrive(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	tried := map[string]bool{}
	for _, def := range function.All() {
		if def.Aggregate == nil || def.Aggregate.New == nil {
			continue
		}
		for _, dataType := range append(numberTypes, types.Date) {
			l := lifted{values: make([]any, 2)}
			l.columns = []*plan.Attribute{{ID: 1, T: dataType, Null: true}, {ID: 2, T: dataType, Null: true}}
			for _, call := range []*plan.AggCall{
				bindAggregate(t, def, l.columns[:1]),
				bindAggregate(t, def, l.columns[:1], plan.Lit(0.3, types.Double)),
				bindAggregate(t, def, l.columns),
			} {
				for trial := 0; call != nil && trial < *trials; trial++ {
					wantOneAnswer(t, call, l.columns, 1+trial%3, l.drawRows(r, 1+r.IntN(20)))
					tried[def.Name] = true
				}
			}
		}
	}

	for _, name := range []string{"sum", "avg", "max", "min_by", "percentile", "corr"} {
		if !tried[name] {
			t.Errorf("%s took none of the arguments", name)
		}
	}
}

func wantOneAnswer(t *testing.T, call *plan.AggCall, columns []*plan.Attribute, groups int, rows [][]any) {
	t.Helper()
	var singleRows []*vec.Batch
	for row := range slices.Chunk(rows, 1) {
		singleRows = append(singleRows, widened(vec.BatchOf(plan.Types(columns), row)))
	}
	want := aggregateOf(t, call, columns, groups, singleRows)
	got := aggregateOf(t, call, columns, groups, []*vec.Batch{vec.BatchOf(plan.Types(columns), rows)})
	if got != want {
		t.Errorf("%s of %v in %d groups: got %s, and a row at a time %s", plan.Text(call), rows, groups, got, want)
	}
}

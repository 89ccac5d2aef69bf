package function_test

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/types"
)

// BenchmarkFunctions times each example of each function, with columns in place of its data.
func BenchmarkFunctions(b *testing.B) {
	for _, def := range function.All() {
		for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
			if isQuery(example) {
				continue
			}
			b.Run(def.Name, func(b *testing.B) {
				_, call := parseExample(b, def, example)
				liftArguments(b, call, dataArguments(b, call)).withoutImplicitCasts().measure(b)
			})
		}
	}
}

// BenchmarkCasts times each cast among the common types.
func BenchmarkCasts(b *testing.B) {
	samples := []struct {
		t    *types.Type
		text string
	}{
		{types.Boolean, "true"}, {types.Short, "120"}, {types.Int, "4200"}, {types.Long, "42000"},
		{types.Float, "42.5"}, {types.Double, "907.61"}, {types.Decimal(12, 2), "907.61"},
		{types.Decimal(38, 18), "907.61"}, {types.Date, "2024-07-04"}, {types.Timestamp, "2024-07-04 09:30:15.25"},
		{types.TimestampNTZ, "2024-07-04 09:30:15"}, {types.String, ""},
	}
	for _, from := range samples {
		for _, to := range samples {
			text := from.text
			if from.t == types.String {
				text = to.text
			}
			b.Run(from.t.SQL()+"_to_"+to.t.SQL(), func(b *testing.B) {
				value, _ := cast.Value(text, types.String, from.t, plan.Env{Zone: time.UTC})
				column := &plan.Attribute{ID: 1, T: from.t, Null: true}
				expr := &plan.Cast{Child: column, To: to.t, Explicit: true, Env: plan.Env{Zone: time.UTC}}
				l := lifted{TB: b, expr: expr, columns: []*plan.Attribute{column}, values: []any{value}}
				l.measure(b)
			})
		}
	}
}

// dataArguments tells a call's data from its settings, such as a pattern or a count, which users write as literals.
// The data is the longest argument, and the others of its type unless that is text.
func dataArguments(b *testing.B, call plan.Expr) []plan.Expr {
	var longest plan.Expr
	typeOf := map[plan.Expr]*types.Type{}
	for _, arg := range call.Children() {
		resolved, err := resolve(b, arg)
		if err != nil {
			continue
		}
		typeOf[arg] = resolved.Type()
		if longest == nil || len(plan.SQL(arg)) > len(plan.SQL(longest)) {
			longest = arg
		}
	}
	return slices.DeleteFunc(slices.Clone(call.Children()), func(arg plan.Expr) bool {
		t := typeOf[arg]
		isData := arg == longest || t != nil && !vec.IsText(t) && t.Kind == typeOf[longest].Kind
		return !isData
	})
}

// withoutImplicitCasts gives each column the type that the function takes, so that no cast is timed with it.
func (l *lifted) withoutImplicitCasts() *lifted {
	resolved, err := resolve(l, l.expr)
	if err != nil {
		l.Skip(err)
	}
	tree.Walk(resolved, func(e plan.Expr) bool {
		c, ok := e.(*plan.Cast)
		if !ok || c.Explicit {
			return true
		}
		i := slices.IndexFunc(l.columns, func(column *plan.Attribute) bool { return c.Child == column })
		if i >= 0 {
			retyped := plan.Edit(l.columns[i], func(column *plan.Attribute) { column.T = c.To })
			l.values[i], _ = cast.Value(l.values[i], c.Child.Type(), c.To, c.Env)
			l.expr = replaced(l.expr, l.columns[i], retyped)
			l.columns[i] = retyped
		}
		return true
	})
	return l
}

// vary returns a value that is like the example's.
func vary(r *rand.Rand, value any, t *types.Type) any {
	switch v := value.(type) {
	case bool:
		return r.IntN(2) == 0
	case int32:
		return v + r.Int32N(max(v/8, 4))
	case int64:
		if t.IsDatetime() {
			return v + r.Int64N(400*datetime.Day)
		}
		return v + r.Int64N(max(v/8, 4))
	case float64:
		return v * float64(500+r.IntN(500)) / 1000
	case decimal.Int128:
		return v.Sub(decimal.FromInt64(r.Int64N(10) * int64(v.Sign())))
	case string:
		return varyText(r, v, t)
	default:
		return value
	}
}

// varyText changes digits, and lengthens text that has none to the size of a field in a log.
func varyText(r *rand.Rand, text string, t *types.Type) string {
	switch {
	case t.Kind == types.VariantKind:
		return text
	case !strings.ContainsAny(text, "0123456789"):
		return strings.Repeat(text, 1+r.IntN(1+48/(len(text)+1)))
	}
	return strings.Map(func(c rune) rune {
		if c >= '2' && c <= '9' {
			return '1' + r.Int32N(c-'0')
		}
		return c
	}, text)
}

// variedBatch draws rows like the example's. A row that is refused, or gives NULL, yields to the example's own.
func (l *lifted) variedBatch(expr plan.Expr) *vec.Batch {
	r := rand.New(rand.NewPCG(1, 2))
	program := eval.Compile(l.Context(), []plan.Expr{expr}, l.columns)
	rows := make([][]any, vec.BatchSize)
	for i := range rows {
		for c, column := range l.columns {
			rows[i] = append(rows[i], vary(r, l.values[c], column.T))
		}
		out, err := program.Eval(vec.BatchOf(plan.Types(l.columns), rows[i:i+1]), nil)
		if err != nil || out.Cols[0].IsNull(0) {
			rows[i] = l.values
		}
	}
	return vec.BatchOf(plan.Types(l.columns), rows)
}

// measure reports the time and the allocations of one row.
func (l *lifted) measure(b *testing.B) {
	expr, err := resolve(b, l.expr)
	if err != nil {
		b.Skip(err)
	}
	batch := l.variedBatch(expr)
	program := eval.Compile(b.Context(), []plan.Expr{expr}, l.columns)
	if _, err := program.Eval(batch, nil); err != nil {
		b.Skip(err)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if _, err := program.Eval(batch, nil); err != nil {
			b.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)

	rows := float64(b.N * batch.Len)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.Elapsed())/rows, "ns/row")
	b.ReportMetric(float64(after.Mallocs-before.Mallocs)/rows, "allocs/row")
}

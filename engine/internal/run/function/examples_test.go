package function_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/storage/source"
)

func isQuery(example string) bool { return strings.HasPrefix(example, "SELECT") }

// answer returns what a fresh session prints for a query, or the error that it raises.
func answer(t *testing.T, query string) string {
	t.Helper()
	s, err := engine.NewSession(map[string]string{"spark.sql.session.timeZone": "UTC"})
	if err != nil {
		t.Fatal(err)
	}
	result, err := s.Execute(t.Context(), backend.Request{SQL: query})
	if err != nil {
		return err.Error()
	}
	return result.TSV()
}

func TestExamples(t *testing.T) {
	for _, def := range function.All() {
		if def.Doc == "" || len(def.Examples) == 0 {
			t.Errorf("%s lacks help or an example", def.Name)
		}
		for example, want := range def.Examples {
			if !isQuery(example) {
				example = "SELECT " + example
			}
			if got := answer(t, example); got != want {
				t.Errorf("%s\n got %s\nwant %s", example, got, want)
			}
		}
	}
}

// Examples fold to constants, so each runs again with the arguments of its function in columns.
// Every row must give what the same arguments give as constants.
func TestExamplesOverColumns(t *testing.T) {
	for _, def := range function.All() {
		for example := range def.Examples {
			if isQuery(example) {
				continue
			}
			t.Run(def.Name, func(t *testing.T) {
				l := lift(t, def, example)
				l.check(l.rows())
			})
		}
	}
}

// lifted is an example in which columns stand for every argument that need not be a constant.
type lifted struct {
	testing.TB
	expr    plan.Expr // unresolved, but for the columns
	columns []*plan.Attribute
	values  []any
}

type noNames struct{ analyzer.Catalog }

func (noNames) Routine([]string) (*analyzer.Routine, error) { return nil, nil }
func (noNames) Variable([]string) *analyzer.Variable        { return nil }

func resolve(t testing.TB, e plan.Expr) (plan.Expr, error) {
	c := &rule.Ctx{Context: t.Context(), IDs: new(plan.IDs), Env: plan.Env{ANSI: true, Zone: time.UTC}}
	return analyzer.Expr(c, noNames{}, analyzer.Options{}, e)
}

func replaced(in, old, replacement plan.Expr) plan.Expr {
	return tree.Replace(in, func(e plan.Expr) (plan.Expr, bool) { return replacement, e == old })
}

// parseExample returns an example, and the call of def within it.
func parseExample(t testing.TB, def *fn.Def, example string) (parsed, call plan.Expr) {
	parsed, err := parser.Parser{}.Expression(example)
	if err != nil {
		t.Fatal(err)
	}

	call = parsed
	tree.Walk(parsed, func(e plan.Expr) bool {
		if c, ok := e.(*plan.UnresolvedCall); ok && slices.Contains(def.Names(), strings.ToLower(c.Name[0])) {
			call = c
		}
		return true
	})
	return parsed, call
}

func lift(t testing.TB, def *fn.Def, example string) *lifted {
	parsed, call := parseExample(t, def, example)
	return liftArguments(t, parsed, call.Children())
}

func liftArguments(t testing.TB, parsed plan.Expr, args []plan.Expr) *lifted {
	l := &lifted{TB: t, expr: parsed}
	for i, arg := range args {
		resolved, err := resolve(t, arg)
		if _, named := arg.(*plan.Alias); err != nil || named || !plan.Deterministic(resolved) {
			continue
		}
		value, err := eval.Constant(t.Context(), resolved)
		column := &plan.Attribute{
			ID: plan.ID(1000 + i), Name: fmt.Sprint("col", i+1), T: fn.Nullable(resolved.Type()), Null: true,
		}
		if _, refusal := resolve(t, replaced(l.expr, arg, column)); err == nil && refusal == nil {
			l.expr = replaced(l.expr, arg, column)
			l.columns = append(l.columns, column)
			l.values = append(l.values, value)
		}
	}
	return l
}

// rows returns the example's arguments, between each of the ways to make one of them NULL.
func (l *lifted) rows() [][]any {
	rows := [][]any{l.values}
	for i := range l.values {
		withNull := slices.Clone(l.values)
		withNull[i] = nil
		rows = append(rows, withNull, l.values)
	}
	return rows
}

// form presents a flat batch in another way, and says which of its rows the result has, in order.
type form func(flat *vec.Batch) (b *vec.Batch, selection, rows []int32)

var forms = map[string]form{
	"flat": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) { return flat, nil, vec.Identity(flat.Len) },
	"selected": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) {
		later := vec.Identity(flat.Len)[flat.Len/2:]
		return flat, later, later
	},
	"none selected": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) { return flat, []int32{}, nil },
	"sliced": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) {
		return new(vec.Batch).Slice(flat, flat.Len/2, flat.Len), nil, vec.Identity(flat.Len)[flat.Len/2:]
	},
	"constant": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) {
		b := &vec.Batch{Len: 3}
		for _, column := range flat.Cols {
			b.Cols = append(b.Cols, new(vec.Vector).Repeat(column, 0, b.Len))
		}
		return b, nil, make([]int32, b.Len)
	},
	"dictionary": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) {
		b := flat.Clone()
		for i, column := range flat.Cols {
			if vec.IsText(column.Type) {
				b.Cols[i] = asDictionary(column)
			}
		}
		return b, nil, vec.Identity(b.Len)
	},
	"wide": func(flat *vec.Batch) (*vec.Batch, []int32, []int32) {
		return widened(flat), nil, vec.Identity(flat.Len)
	},
}

func asDictionary(flat *vec.Vector) *vec.Vector {
	var texts []string
	entries := vec.New(flat.Type)
	coded := new(vec.Vector)
	codes := coded.ResetDict(entries, flat.Len())
	for i := range codes {
		text, _ := flat.Get(i).(string)
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
			entries.AppendValue(text)
		}
		codes[i] = int32(slices.Index(texts, text))
	}
	coded.AddNulls(flat)
	return coded
}

// check evaluates rows in every form, apart from those that are an error as constants.
func (l *lifted) check(candidates [][]any) {
	expr, err := resolve(l.TB, l.expr)
	if err != nil {
		l.Fatal(err)
	}
	if !plan.Deterministic(expr) {
		l.Skip("random")
	}

	var rows [][]any
	var want []any
	for _, row := range candidates {
		constants := map[plan.ID]plan.Expr{}
		for i, column := range l.columns {
			constants[column.ID] = plan.Lit(row[i], column.T)
		}
		if value, err := eval.Constant(l.Context(), plan.Substitute(expr, constants)); err == nil {
			rows = append(rows, row)
			want = append(want, value)
		}
	}
	if len(rows) == 0 {
		return
	}

	// One program meets every form, each time with the buffers of those before.
	program := eval.Compile(l.Context(), []plan.Expr{expr}, l.columns)
	for _, name := range slices.Repeat(slices.Sorted(maps.Keys(forms)), 2) {
		batch, selection, expected := forms[name](vec.BatchOf(plan.Types(l.columns), rows))
		out, err := program.Eval(batch, selection)
		if err != nil {
			l.Fatalf("%s, %s: %v", plan.SQL(expr), name, err)
		}
		for i, row := range expected {
			got := out.Cols[0].Get(i)
			if fmt.Sprint(got) != fmt.Sprint(want[row]) || got == nil && !expr.Nullable() {
				l.Errorf("%s, %s, of %v: got %v, want %v", plan.SQL(expr), name, rows[row], got, want[row])
			}
			if plan.TraitsOf(expr).Strict && isOfColumns(expr) && slices.Contains(rows[row], nil) && got != nil {
				l.Errorf("%s claims to be strict, but gives %v for %v", plan.SQL(expr), got, rows[row])
			}
		}
	}
}

func isOfColumns(call plan.Expr) bool {
	return !slices.ContainsFunc(call.Children(), func(arg plan.Expr) bool { return len(arg.Children()) > 0 })
}

func (noNames) Report([]string, bool) (*source.Memory, error) { return nil, nil }

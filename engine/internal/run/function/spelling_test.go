package function_test

import (
	"testing"

	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

func withoutText(e plan.Expr) plan.Expr {
	if call, ok := e.(*plan.UnresolvedCall); ok {
		return plan.Edit(call, func(call *plan.UnresolvedCall) { call.Origin = plan.Origin{} })
	}
	return e
}

func TestAColumnIsNamedAfterThePlanAndNotItsText(t *testing.T) {
	for sql, want := range map[string]string{
		"-(1)":           "(- 1)",
		"negative(1)":    "negative(1)",
		"`negative`(1)":  "negative(1)",
		"-negative(1)":   "(- negative(1))",
		"(1, 2)":         "named_struct(col1, 1, col2, 2)",
		"struct(1, 2)":   "struct(1, 2)",
		"(struct(1, 2))": "struct(1, 2)",

		"DATE '2024-07-04' - INTERVAL 2 DAY": "date_add(DATE '2024-07-04', " +
			"(- extractansiintervaldays(INTERVAL '2' DAY)))",
	} {
		parsed, err := parser.Parser{}.Expression(sql)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range []plan.Expr{parsed, tree.Up(parsed, withoutText)} {
			resolved, err := resolve(t, e)
			if err != nil {
				t.Fatal(err)
			}
			if got := plan.NameStyle.Write(resolved); got != want {
				t.Errorf("%s is named %s, want %s", sql, got, want)
			}
		}
	}
}

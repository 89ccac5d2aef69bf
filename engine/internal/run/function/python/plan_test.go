package python_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/canonical"
	"matchbook/engine/internal/run/function/python"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
	"matchbook/engine/types"
)

type fixture struct {
	*testing.T
	session *session.Session
	workers *python.Workers
}

func open(t *testing.T) fixture {
	workers := python.NewWorkers(python.Settings{Processes: 2, SafeCasts: true, BinaryAsBytes: true})
	t.Cleanup(workers.Close)
	return fixture{t, sqltest.Open(t, sqltest.Default), workers}
}

func (f fixture) register(u python.UDF) {
	f.Helper()
	def, err := f.workers.Define(u)
	if err == nil {
		err = f.session.Begin(f.Context()).RegisterFunction(def, u.Returns)
	}
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) answer(sql string) string {
	f.Helper()
	return strings.Join(sqltest.Answer(f.T, f.session, sql), "\n")
}

func (f fixture) answers(sql, want string) {
	f.Helper()
	if got := f.answer(sql); got != want {
		f.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (f fixture) fails(sql, class, part string) {
	f.Helper()
	_, err := f.session.Execute(f.Context(), backend.Request{SQL: sql})
	if !errors.Is(err, &sqlerr.Error{Class: class}) || !strings.Contains(err.Error(), part) {
		f.Errorf("%s gives %v, want %s with %q", sql, err, class, part)
	}
}

// withoutPython is a session in which any row that reaches a UDF is an error.
func withoutPython(t *testing.T) fixture {
	t.Setenv("PYSPARK_PYTHON", "no-such-python")
	f := open(t)
	f.register(unpicklable("Plus", "a"))
	return f
}

func unpicklable(name, command string) python.UDF {
	return python.UDF{Name: name, Command: []byte(command), EvalType: 100, Returns: types.Long, Deterministic: true}
}

func TestCallsAreEqualOnlyForTheSameUDF(t *testing.T) {
	f := withoutPython(t)
	one := plan.Lit(int32(1), types.Int)
	analyzed := func(u python.UDF, arg plan.Expr) plan.Node {
		def, err := f.workers.Define(u)
		if err != nil {
			t.Fatal(err)
		}
		call := &plan.UnresolvedCall{Name: []string{u.Name}, Given: def, Args: []plan.Expr{arg}}
		query := &plan.Project{List: []plan.Expr{call}, Child: &plan.OneRowRelation{}}
		root, err := f.session.Begin(t.Context()).NewExecution(query).Analyzed()
		if err != nil {
			t.Fatal(err)
		}
		return root
	}
	first := analyzed(unpicklable("abs", "a"), one)
	vectorized := unpicklable("abs", "a")
	vectorized.EvalType = 200
	for i, other := range []plan.Node{
		analyzed(unpicklable("abs", "a"), one),
		analyzed(unpicklable("abs", "b"), one),
		analyzed(vectorized, one),
		analyzed(unpicklable("abs", "a"), &plan.NamedArg{Name: "x", Value: one}),
	} {
		a, b := first.Exprs()[0], other.Exprs()[0]
		got := []bool{plan.Equal(a, b), plan.Key(a) == plan.Key(b), canonical.Key(first) == canonical.Key(other)}
		if slices.Contains(got, i != 0) {
			t.Errorf("call %d: Equal, Key and the cache's key agree as %v", i, got)
		}
	}
}

func TestARegisteredUDFIsATemporaryFunction(t *testing.T) {
	f := withoutPython(t)
	f.answers("SHOW USER FUNCTIONS", "plus")
	f.answers("CREATE TEMPORARY VIEW v AS SELECT plus(1), PLUS(1, b => 2), plus()", "")
	f.answers("SHOW COLUMNS IN v", "Plus(1)\nPlus(1, b => 2)\nPlus()")
	f.fails("CREATE VIEW stored AS SELECT plus(1) AS x", "INVALID_TEMP_OBJ_REFERENCE", "plus")
	f.fails("CREATE FUNCTION stored() RETURN plus(1)", "INVALID_TEMP_OBJ_REFERENCE", "plus")
	f.fails("SELECT plus(a => 1, 2)", "UNEXPECTED_POSITIONAL_ARGUMENT", "Plus")
	f.fails("SELECT plus(a => 1, a => 2)", "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", "Plus")
	f.fails("SELECT plus(1) OVER ()", "UNSUPPORTED_EXPR_FOR_WINDOW", "")
	f.fails("SELECT transform(array(1), plus(x -> x))", "INVALID_LAMBDA_FUNCTION_CALL", "")
	f.fails("SELECT * FROM plus(1)", "NOT_A_TABLE_FUNCTION", "")
	f.fails("VALUES (plus(1))", "INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "")
	f.fails("SELECT 1 LIMIT int(plus(1))", "INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "")
	f.answers("DROP TEMPORARY FUNCTION plus", "")
	f.fails("SELECT plus(1)", "UNRESOLVED_ROUTINE", "")
}

func TestAUDFStaysOutOfPartitionPruning(t *testing.T) {
	f := withoutPython(t)
	f.answers("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM range(4)", "")
	got := f.answer("EXPLAIN SELECT id FROM t WHERE p = 1 AND plus(p) > 0")
	_, filters, _ := strings.Cut(got, "PartitionFilters: ")
	if !strings.Contains(filters, "= 1") || strings.Contains(filters, "Plus") {
		t.Error(got)
	}
}

func TestPythonIsNeededOnlyForARow(t *testing.T) {
	f := withoutPython(t)
	f.answers("SELECT plus(id) FROM range(3) WHERE id > 5", "")
	f.answers("SELECT CASE WHEN id > 5 THEN plus(id) END FROM range(1)", "NULL")
	f.fails("SELECT plus(1)", "PYTHON_WORKER_FAILED", "there is no program `no-such-python`")
	f.workers.Close()
	f.fails("SELECT plus(1)", "INVALID_HANDLE.SESSION_CLOSED", "")
}

func TestOtherKindsAreRefused(t *testing.T) {
	const mapInPandas = 205
	_, err := open(t).workers.Define(python.UDF{EvalType: mapInPandas, Returns: types.Long})
	if !errors.Is(err, &sqlerr.Error{Class: sqlerr.NotImplementedClass}) {
		t.Error(err)
	}
}

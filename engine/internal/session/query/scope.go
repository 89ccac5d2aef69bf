// Package query takes one query through the pipeline, from its parsed plan to its rows.
package query

import (
	"context"
	"slices"
	"time"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Scope is one statement in progress.
type Scope struct {
	*State
	*Notices
	Context   context.Context
	Variables *variable.Frame

	began    time.Time
	rewrites []rewrite
}

// Begin starts a statement.
func (s *State) Begin(ctx context.Context) *Scope {
	s.Settings.Refresh()
	s.Catalog.FollowDefault(s.Settings.DefaultCatalog)
	s.Memory.Configure(s.Settings.MemoryLimit, s.Settings.SpillDir, s.Tuning.AlwaysSpill)
	return &Scope{State: s, Notices: new(Notices), Context: ctx, Variables: s.SessionVariables, began: time.Now()}
}

// Within starts a statement inside this one, which sees the given variables.
func (s *Scope) Within(variables *variable.Frame) *Scope {
	inner := s.Begin(s.Context)
	inner.Variables = variables
	inner.Notices = s.Notices
	return inner
}

// Env returns what analysis binds into the statement's expressions.
func (s *Scope) Env() plan.Env {
	env := plan.Env{
		ANSI:             s.Settings.ANSI,
		Zone:             s.Settings.Zone,
		CaseSensitive:    s.Settings.CaseSensitive,
		LastKeyWins:      s.Settings.LastKeyWins,
		LegacyTime:       s.Settings.LegacyTime,
		WritesNullFields: !s.Settings.IgnoreNullFields,
		Now:              s.began.UnixMicro(),
		Catalog:          s.Catalog.Current.Catalog,
		Database:         s.Catalog.Current.Database,
	}
	env.Mode = env.SessionMode()
	return env
}

// Parser returns a parser that reads the statement's variables and time zone.
func (s *Scope) Parser() parser.Parser {
	return parser.Parser{Context: s.Context, Zone: s.Settings.Zone, Constant: s.constantString}
}

func (s *Scope) constantString(e plan.Expr) (string, error) {
	e, err := s.Resolve(e)
	switch {
	case err != nil:
		return "", err
	case !plan.Foldable(e):
		return "", sqlerr.New("NOT_A_CONSTANT_STRING.NOT_CONSTANT", "Only a constant string fits here.")
	case e.Type().Kind != types.StringKind:
		return "", sqlerr.New("NOT_A_CONSTANT_STRING.WRONG_TYPE",
			"Only a string fits here, and this is %s.", e.Type().SQL())
	}
	value, err := eval.Constant(s.Context, e)
	if err == nil && value == nil {
		err = sqlerr.New("NOT_A_CONSTANT_STRING.NULL", "The string here cannot be NULL.")
	}
	text, _ := value.(string)
	return text, err
}

// Resolve analyzes an expression that stands outside any query.
func (s *Scope) Resolve(e plan.Expr) (plan.Expr, error) {
	return analyzer.Expr(s.rules(), s.names(newUses()), s.analyzerOptions(), e)
}

// Value computes an unresolved expression that stands outside any query, and may have subqueries.
func (s *Scope) Value(e plan.Expr) (*plan.Literal, error) {
	selection := &plan.Project{List: []plan.Expr{&plan.Alias{Child: e, Name: "value"}}, Child: &plan.OneRowRelation{}}
	x := s.NewExecution(selection)
	rows, err := x.Rows(1)
	if err != nil {
		return nil, err
	}
	analyzed, _ := x.Analyzed() // which has just run
	value := plan.Lit(nil, analyzed.Output()[0].T)
	if len(rows) > 0 {
		value.Value = rows[0][0]
	}
	return value, nil
}

// ValueOf computes an expression that is stored as SQL, as a value of type t.
func (s *Scope) ValueOf(sql string, t *types.Type) (any, error) {
	e, err := s.Parser().Expression(sql)
	if err != nil {
		return nil, err
	}
	value, err := s.Value(&plan.Cast{Child: e, To: t})
	if err != nil {
		return nil, err
	}
	return value.Value, nil
}

func (s *Scope) rules() *rule.Ctx {
	excluded := map[string]bool{}
	for _, name := range slices.Concat(s.Settings.ExcludedRules, s.Tuning.Excluded) {
		excluded[name] = true
	}
	return &rule.Ctx{Context: s.Context, IDs: new(plan.IDs), Env: s.Env(), Excluded: excluded, Strict: s.Tuning.Strict}
}

func (s *Scope) analyzerOptions() analyzer.Options {
	return analyzer.Options{
		MaxRecursionLevels: s.Settings.RecursionLevelLimit,
		MaxPivotValues:     s.Settings.MaxPivotValues,
		MaxTransposeValues: s.Settings.MaxTransposeValues,
		MaxRecursionRows:   s.Settings.RecursionRowLimit,
		Warn:               s.Warn,
		FirstRows:          s.firstRows,
	}
}

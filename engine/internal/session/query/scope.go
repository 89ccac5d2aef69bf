// Package query takes one query through the pipeline, from its parsed plan to its rows.
package query

import (
	"context"
	"slices"
	"sync"
	"time"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// State is what lasts from one statement to the next.
type State struct {
	Settings *conf.Settings
	Catalog  *catalog.Catalog
	Cache    *cache.Cache
	Memory   *mem.Pool
	Tuning   Tuning
}

// Tuning changes how queries run, and never what they answer. Tests vary it.
type Tuning struct {
	BatchSize   int      // 0 for the usual one
	AlwaysSpill bool     // leaves no room for what can spill
	Strict      bool     // validates the plan after every rule
	Excluded    []string // rules to leave out, beyond those in the settings
	// Overestimate, if set, multiplies the rows expected of a stored table, so that a small one is planned as if large.
	Overestimate float64
}

type overestimated struct {
	source.Table
	factor float64
}

func (t overestimated) Stats() source.Stats {
	stats := t.Table.Stats()
	stats.Rows, stats.Bytes = stats.Rows*t.factor, stats.Bytes*t.factor
	return stats
}

// Scope is one statement in progress.
type Scope struct {
	*State
	Context   context.Context
	Variables *catalog.Frame

	began    time.Time
	remarks  *remarks
	rewrites []rewrite
}

// remarks are what the user is told of a statement, and of those inside it.
type remarks struct {
	warnings, pinned []string
	warning          sync.Mutex // scans warn from their workers
}

// Begin starts a statement.
func (s *State) Begin(ctx context.Context) *Scope {
	s.Memory.Configure(s.Settings.MemoryLimit, s.Settings.SpillDir, s.Tuning.AlwaysSpill)
	return &Scope{State: s, Context: ctx, Variables: s.Catalog.Variables, began: time.Now(), remarks: new(remarks)}
}

// Within starts a statement inside this one, which sees the given variables.
func (s *Scope) Within(variables *catalog.Frame) *Scope {
	inner := s.Begin(s.Context)
	inner.Variables, inner.remarks = variables, s.remarks
	return inner
}

// Warn tells the user something, once.
func (s *Scope) Warn(message string) {
	s.remarks.warning.Lock()
	defer s.remarks.warning.Unlock()
	if !slices.Contains(s.remarks.warnings, message) {
		s.remarks.warnings = append(s.remarks.warnings, message)
	}
}

// Warnings returns what the user is to be told.
func (s *Scope) Warnings() []string { return s.remarks.warnings }

// NotePinned records that the statement reads the pinned rows of a name.
func (s *Scope) NotePinned(name string) {
	if !slices.Contains(s.remarks.pinned, name) {
		s.remarks.pinned = append(s.remarks.pinned, name)
	}
}

// PinnedRead returns the names of the pinned rows that the statement has read.
func (s *Scope) PinnedRead() []string { return s.remarks.pinned }

// Env returns what analysis binds into the statement's expressions.
func (s *Scope) Env() plan.Env {
	env := plan.Env{
		ANSI: s.Settings.ANSI, Zone: s.Settings.Zone, CaseSensitive: s.Settings.CaseSensitive,
		Now: s.began.UnixMicro(), Database: s.Catalog.Current,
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
		return "", sqlerr.New("NOT_A_CONSTANT_STRING.WRONG_TYPE", "Only a string fits here, and this is %s.", e.Type().SQL())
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
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	t := analyzed.Output()[0].T
	if project, ok := analyzed.(*plan.Project); ok && isPlain(project) {
		value, err := eval.Constant(s.Context, plan.Unalias(project.List[0]))
		return plan.Lit(value, t), err
	}
	rows, err := x.Rows(1)
	if len(rows) == 0 {
		return plan.Lit(nil, t), err
	}
	return plan.Lit(rows[0][0], t), err
}

// isPlain reports whether a Project needs no planning, which spares a script's loops most of their work.
func isPlain(p *plan.Project) bool {
	_, alone := p.Child.(*plan.OneRowRelation)
	return alone && !tree.Has[*plan.Subquery](p.List[0]) && plan.Foldable(p.List[0])
}

func (s *Scope) rules() *rule.Ctx {
	excluded := map[string]bool{}
	for _, name := range slices.Concat(s.Settings.ExcludedRules, s.Tuning.Excluded) {
		excluded[name] = true
	}
	return &rule.Ctx{Context: s.Context, IDs: new(plan.IDs), Env: s.Env(), Excluded: excluded, Strict: s.Tuning.Strict}
}

func (s *Scope) analyzerOptions() analyzer.Options {
	return analyzer.Options{MaxRecursionLevels: s.Settings.RecursionLevelLimit, MaxRecursionRows: s.Settings.RecursionRowLimit}
}

package command

import (
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// script is a BEGIN ... END in progress. Its result is that of its last query.
type script struct {
	Runner
	last *outcome.Outcome
}

// jump is LEAVE or ITERATE on its way out to the block or loop with its label.
type jump struct{ *statement.Jump }

func (j jump) Error() string { return "no block or loop is labelled " + j.Label }

// jumpsTo reports whether err is a jump to label, and if so whether it is an ITERATE.
func jumpsTo(label string, err error) (arrived, iterate bool) {
	j, ok := errors.AsType[jump](err)
	arrived = ok && j.Label == label
	return arrived, arrived && j.Iterate
}

func (r Runner) script(b *statement.Block) (*outcome.Outcome, error) {
	// The parser keeps this scope, and builds the script's later steps with its variables.
	outer := r.Variables
	defer func() { r.Variables = outer }()
	s := &script{Runner: r, last: &outcome.Outcome{Confirmation: "Ran the script"}}
	s.Preview = false
	err := s.block(b)
	return s.last, err
}

// within runs body with a new frame of variables.
func (s *script) within(label string, body func() error) error {
	outer := s.Variables
	s.Variables = outer.Enter(label)
	defer func() { s.Variables = outer }()
	return body()
}

func (s *script) block(b *statement.Block) error {
	err := s.within(b.Label, func() error {
		err := s.steps(b.Body)
		if handler := handlerFor(b.Handlers, err); handler != nil {
			return s.step(handler.Body)
		}
		return err
	})
	if arrived, _ := jumpsTo(b.Label, err); arrived {
		return nil
	}
	return err
}

// handlerFor returns the most specific handler of a failure, or nil. An interrupt has none, and nor has
// a feature that Matchbook lacks: there Spark would have gone on, so to handle it would give another answer.
func handlerFor(handlers []statement.Handler, err error) *statement.Handler {
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || failure.Class == sqlerr.CancelledClass || failure.Class == sqlerr.NotImplementedClass {
		return nil
	}
	general, _, _ := strings.Cut(failure.Class, ".")
	state := failure.State()
	for _, handles := range []func(statement.Handler) bool{
		func(h statement.Handler) bool { return slices.Contains(h.Classes, failure.Class) },
		func(h statement.Handler) bool { return slices.Contains(h.Classes, general) },
		func(h statement.Handler) bool { return slices.Contains(h.States, state) },
		func(h statement.Handler) bool { return h.NotFound && strings.HasPrefix(state, "02") },
		func(h statement.Handler) bool { return h.AnyException && !strings.HasPrefix(state, "XX") },
	} {
		if i := slices.IndexFunc(handlers, handles); i >= 0 {
			return &handlers[i]
		}
	}
	return nil
}

func (s *script) steps(body []statement.Statement) error {
	for _, step := range body {
		if err := s.Context.Err(); err != nil {
			return err
		}
		if err := s.step(step); err != nil {
			return err
		}
	}
	return s.Context.Err()
}

func (s *script) step(step statement.Statement) error {
	switch step := step.(type) {
	case *statement.Block:
		return s.block(step)
	case *statement.If:
		return s.branch(step)
	case *statement.Loop:
		return s.loop(step)
	case *statement.For:
		return s.forEach(step)
	case *statement.Jump:
		return jump{step}
	default:
		return sqlerr.At(s.simple(step.(*statement.Step)), step.Span())
	}
}

func (s *script) simple(step *statement.Step) error {
	built, err := step.Build()
	if err != nil {
		return err
	}
	result, err := Runner{Scope: s.Within(s.Variables), depth: s.depth}.Run(built)
	if err == nil && result.IsQuery {
		s.last = result
	}
	return err
}

// holds evaluates a condition, which NULL does not meet. An absent one gives fallback.
func (s *script) holds(condition statement.Deferred[plan.Expr], fallback bool) (bool, error) {
	if condition == nil {
		return fallback, nil
	}
	e, err := condition()
	if err != nil {
		return false, err
	}
	value, err := s.Within(s.Variables).Value(e)
	if err != nil {
		return false, err
	}
	if value.T.Kind != types.BooleanKind && value.T.Kind != types.NullKind {
		return false, sqlerr.New("INVALID_BOOLEAN_STATEMENT", "A condition must be BOOLEAN, not %s.", value.T.SQL()).
			At(e.Span())
	}
	met, _ := value.Value.(bool)
	return met, nil
}

func (s *script) branch(step *statement.If) error {
	for _, branch := range step.Branches {
		met, err := s.holds(branch.Condition, true)
		if err != nil {
			return err
		}
		if met {
			return s.steps(branch.Body)
		}
	}
	return s.steps(step.Else)
}

// round runs a loop's body once, and reports whether the loop goes on.
func (s *script) round(label string, body []statement.Statement) (again bool, err error) {
	err = s.steps(body)
	if arrived, iterate := jumpsTo(label, err); arrived {
		return iterate, nil
	}
	return err == nil, err
}

func (s *script) loop(step *statement.Loop) error {
	for {
		if met, err := s.holds(step.While, true); !met {
			return err
		}
		if again, err := s.round(step.Label, step.Body); !again {
			return err
		}
		if met, err := s.holds(step.Until, false); met || err != nil {
			return err
		}
	}
}

func (s *script) forEach(step *statement.For) error {
	parsed, err := step.Query()
	if err != nil {
		return err
	}
	account := s.Memory.Open()
	defer account.Close()
	rows, err := s.Within(s.Variables).NewExecution(parsed).Collect(account, query.Never)
	if err != nil {
		return err
	}
	return s.within(step.Variable, func() error {
		for _, batch := range rows.Batches() {
			for row := range batch.Len {
				for c, column := range rows.Schema() {
					value := batch.Cols[c].Get(row)
					s.Variables.Declare(column.Name, variable.Variable{Type: column.Type, Value: value})
				}
				if again, err := s.round(step.Label, step.Body); !again {
					return err
				}
			}
		}
		return nil
	})
}

package command

import (
	"reflect"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/explain"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// ExplainText gives the tokens or the parse tree of a text.
func (r Runner) ExplainText(q backend.Question) (*backend.Explanation, error) {
	text, err := r.Settings.Expand(q.SQL)
	if err != nil {
		return nil, err
	}
	text = r.Settings.RedactedPlan(secret.InSQL(text))
	if q.Tokens {
		return &backend.Explanation{Tokens: syntax.TokensOf(text)}, nil
	}
	tree, err := syntax.TreeOf(r.Context, text)
	return &backend.Explanation{Syntax: tree}, err
}

// Explain compiles a statement. It runs only a query, and only if asked to. A command stands above its query, if it has one.
func (r Runner) Explain(s statement.Statement, q backend.Question) (*backend.Explanation, error) {
	_, isQuery := s.(*statement.Query)
	if q.Run && !isQuery {
		return nil, sqlerr.New("EXPLAIN_ANALYZE_NEEDS_QUERY", "Only a query can be run to be measured, since a command would change something.").
			WithHint("Analyze the statement's SELECT alone.").At(s.Span())
	}
	e, err := r.explainQuery(queryOf(s), q)
	if err != nil || isQuery {
		return e, err
	}
	for i, p := range e.Plans {
		name := reflect.TypeOf(s).Elem().Name() + "Command"
		if p.Stage == backend.Physical {
			name = "Execute " + name
		}
		command := explain.Operator(name)
		if p.Root != nil {
			command.Children = []*backend.Node{p.Root}
		}
		e.Plans[i].Root = command
	}
	return e, nil
}

func (r Runner) explainQuery(parsed plan.Node, q backend.Question) (*backend.Explanation, error) {
	if parsed == nil {
		e := &backend.Explanation{}
		for stage := range q.Through + 1 {
			e.Plans = append(e.Plans, backend.Plan{Stage: stage})
		}
		return e, nil
	}
	return explain.Query(r.Scope, parsed, q)
}

func queryOf(s statement.Statement) plan.Node {
	switch s := s.(type) {
	case *statement.Query:
		return s.Plan
	case *statement.Insert:
		return s.Query
	case *statement.InsertDirectory:
		return s.Query
	case *statement.CreateTable:
		return s.Query
	case *statement.CreateView:
		return s.Query
	case *statement.CacheTable:
		return s.Query
	default:
		return nil
	}
}

func (r Runner) explain(s *statement.Explain) (*Outcome, error) {
	whole, err := r.Explain(s.Statement, backend.Question{Through: backend.Physical, Run: s.Mode == "ANALYZE"})
	if err != nil {
		return nil, err
	}
	text, shown := explain.Text(whole, s.Mode)
	outcome := column("plan", []string{text})
	outcome.Explanation = shown
	return outcome, nil
}

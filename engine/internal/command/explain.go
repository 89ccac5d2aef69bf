package command

import (
	"matchbook/engine/backend"
	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/maintain"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/explain"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// ExplainText gives the tokens or the parse tree of a text.
func ExplainText(scope *query.Scope, q backend.Question) (*backend.Explanation, error) {
	text, err := scope.Settings.Expand(q.SQL)
	if err != nil {
		return nil, err
	}
	text = scope.Settings.RedactedPlan(secret.InSQL(text))
	if q.Tokens {
		return &backend.Explanation{Tokens: syntax.TokensOf(text)}, nil
	}
	tree, err := syntax.TreeOf(scope.Context, text)
	return &backend.Explanation{Syntax: tree}, err
}

// Explain compiles a statement. It runs only a query, and only if asked to.
func Explain(scope *query.Scope, s statement.Statement, q backend.Question) (*backend.Explanation, error) {
	if _, isQuery := s.(*statement.Query); q.Run && !isQuery {
		return nil, sqlerr.New("EXPLAIN_ANALYZE_NEEDS_QUERY",
			"Only a query can be run to be measured, since a command would change something.").
			WithHint("Analyze the statement's SELECT alone.").At(s.Span())
	}
	parsed, err := planOf(scope, s)
	if err != nil {
		return nil, err
	}
	if parsed != nil {
		return explain.Query(scope, parsed, q)
	}

	var parts []*backend.Explanation
	for _, inner := range partsOf(s) {
		part, err := Explain(scope, inner, q)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return explainCommand(s, parts, q.Through), nil
}

// planOf returns the parsed plan that a statement runs as, or nil for a command that is no plan.
func planOf(scope *query.Scope, s statement.Statement) (plan.Node, error) {
	switch s := s.(type) {
	case *statement.Query:
		return s.Plan, nil
	case *statement.Insert:
		return write.InsertPlan(scope, s), nil
	case *statement.InsertDirectory:
		return write.DirectoryPlan(scope, s)
	case *statement.Delete, *statement.Update, *statement.Merge:
		return write.RowChangePlan(scope, s)
	case *statement.Optimize:
		return maintain.OptimizePlan(scope, s)
	case *statement.CopyInto:
		return maintain.CopyPlan(scope, s)
	case *statement.CreateTable:
		if s.Query != nil {
			return ddl.CreateTablePlan(scope, s)
		}
	}
	return nil, nil
}

// partsOf returns the statements inside a command.
func partsOf(s statement.Statement) []statement.Statement {
	switch s := s.(type) {
	case *statement.MultiInsert:
		return s.Inserts
	case *statement.CreateView:
		return []statement.Statement{&statement.Query{Plan: s.Query}}
	case *statement.CacheTable:
		if s.Query != nil {
			return []statement.Statement{&statement.Query{Plan: s.Query}}
		}
	}
	return nil
}

// explainCommand puts a command, at each stage, above the plans of its parts.
func explainCommand(s statement.Statement, parts []*backend.Explanation, last backend.Stage) *backend.Explanation {
	whole := &backend.Explanation{}
	for stage := range last + 1 {
		name := statement.KindOf(s) + "Command"
		if stage == backend.Physical {
			name = "Execute " + name
		}
		root := explain.Operator(name)
		for _, part := range parts {
			root.Children = append(root.Children, part.Plans[stage].Root)
		}
		whole.Plans = append(whole.Plans, backend.Plan{Stage: stage, Root: root})
	}
	for _, part := range parts {
		if len(part.SQL) > len(whole.SQL) { // each starts with the statement, and some go on with views
			whole.SQL = part.SQL
		}
		whole.Steps = append(whole.Steps, part.Steps...)
		whole.Pipelines = append(whole.Pipelines, part.Pipelines...)
	}
	return whole
}

func explainStatement(scope *query.Scope, s *statement.Explain) (*outcome.Outcome, error) {
	whole, err := Explain(scope, s.Statement, backend.Question{Through: backend.Physical, Run: s.Mode == "ANALYZE"})
	if err != nil {
		return nil, err
	}
	text, shown := explain.Text(whole, s.Mode)
	explained := outcome.Column("plan", []string{text})
	explained.Explanation = shown
	return explained, nil
}

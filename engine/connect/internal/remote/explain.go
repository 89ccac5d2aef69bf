package remote

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/client"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/plantext"
	"matchbook/engine/internal/explain"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Explain has Spark compile a statement, or the bare name of a table, and reads its text.
func (s *Session) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	st := readOrName(question.SQL)
	switch {
	case question.Tokens || question.Syntax:
		return nil, notOnSpark("its tokens and parse trees")
	case question.Trace:
		return nil, notOnSpark("the rules that it applies")
	case question.Without != nil:
		return nil, notOnSpark("which rules it can leave out").
			WithHint("SET spark.sql.optimizer.excludedRules to the full names of their classes, " +
				"or compare after %%connect local.")
	case question.Run:
		return s.analyze(ctx, st)
	case question.Codegen:
		return s.codegen(ctx, st)
	}

	mode := "EXTENDED"
	if question.Cost {
		mode = "COST"
	}
	plans, err := s.plans(ctx, mode, st, question.Through)
	return &backend.Explanation{Plans: plans, Costed: question.Cost}, err
}

func notOnSpark(what string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NotImplementedClass, "Spark does not tell a client %s.", what).
		WithHint("The embedded engine shows its own, after %%connect local.")
}

// plans returns a statement's plans up to a stage, or the error that kept Spark from reaching it.
func (s *Session) plans(ctx context.Context, mode string, st statement, through backend.Stage) ([]backend.Plan, error) {
	text, err := s.explainText(ctx, mode, st)
	if err != nil {
		return nil, err
	}
	plans := plantext.Plans(text)
	if last := slices.IndexFunc(plans, func(p backend.Plan) bool { return p.Stage == through }); last >= 0 {
		return plans[:last+1], nil
	}
	return nil, s.planningError(ctx, st, text)
}

func (s *Session) explainText(ctx context.Context, mode string, st statement) (string, error) {
	prefix := "EXPLAIN " + mode + " "
	explained := st
	explained.sql = prefix + st.sql
	relation, err := s.relationOf(ctx, explained)
	if err != nil {
		return "", err
	}
	result, err := s.collect(ctx, relation, false)
	if err != nil {
		e := *sqlerr.From(withDialectHint(err, st))
		if e.Span.Start >= len(prefix) {
			e.Span = sqlerr.Span{Text: st.sql, Start: e.Span.Start - len(prefix), End: e.Span.End - len(prefix)}
		}
		return "", &e
	}
	return result.TSV(), nil
}

// planningError recovers the error that EXPLAIN has given as text. Only a query can be analyzed again to get its place.
func (s *Session) planningError(ctx context.Context, st statement, text string) error {
	if st.isQuery() {
		if _, err := s.Query(ctx, st.sql); err != nil {
			return err
		}
	}
	return client.ErrorIn(text)
}

// codegen plans without adaptive execution, which writes no code until the query runs.
func (s *Session) codegen(ctx context.Context, st statement) (*backend.Explanation, error) {
	var text string
	err := s.withSetting(ctx, "spark.sql.adaptive.enabled", "false", func() (err error) {
		text, err = s.explainText(ctx, "CODEGEN", st)
		return err
	})
	if err == nil && !strings.HasPrefix(text, "Found ") {
		err = s.planningError(ctx, st, text)
	}
	return &backend.Explanation{Pipelines: plantext.Pipelines(text)}, err
}

// analyze runs a query, and returns the plan that adaptive execution ended with.
func (s *Session) analyze(ctx context.Context, st statement) (*backend.Explanation, error) {
	if !st.isQuery() {
		return nil, sqlerr.New("EXPLAIN_ANALYZE_NEEDS_QUERY",
			"Only a query can be run to be measured, since a command would change something.").
			WithHint("Analyze the statement's SELECT alone.")
	}

	plans, err := s.plans(ctx, "EXTENDED", st, backend.Physical)
	if err != nil {
		return nil, err
	}
	relation, err := s.relationOf(ctx, st)
	if err != nil {
		return nil, err
	}

	began := time.Now()
	o, err := s.stream(ctx, &pb.Plan{Root: relation}, nil)
	if err != nil {
		return nil, err
	}

	physical := &plans[len(plans)-1]
	physical.Root = measuredPlan(o.operators, physical.Root)
	run := &backend.Run{Rows: o.rows, Elapsed: time.Since(began), Engine: s.Name()}
	return &backend.Explanation{Plans: plans, Run: run}, nil
}

var explainMode = regexp.MustCompile(`(?is)^\s*EXPLAIN\s+(?:ANALYZE|FORMATTED)\b(.*)`)

// explainStatement adds the trees to Spark's text. EXPLAIN ANALYZE, which Spark lacks, is ours.
func (s *Session) explainStatement(ctx context.Context, st statement) (*backend.Result, error) {
	found := explainMode.FindStringSubmatch(st.sql)
	if found != nil && st.word(1) == "ANALYZE" && !slices.Contains(st.words, "COMPUTE") {
		e, err := s.analyze(ctx, read(found[1]))
		if err != nil {
			return nil, err
		}
		e.Plans = e.Plans[len(e.Plans)-1:]
		result := table([]types.Field{{Name: "plan", Type: types.String}}, [][]any{{explain.MeasuredText(e.Plans[0])}})
		result.Explanation = e
		return result, nil
	}

	result, err := s.command(ctx, st)
	if err != nil {
		return nil, err
	}

	text := result.TSV()
	if found != nil && st.word(1) == "FORMATTED" { // whose tree has only the operators' names
		text, err = s.explainText(ctx, "", read(found[1]))
		if err != nil {
			return nil, err
		}
	}
	if plans := plantext.Plans(text); len(plans) > 0 && plans[len(plans)-1].Stage == backend.Physical {
		result.Explanation = &backend.Explanation{Plans: plans, Costed: st.word(1) == "COST"}
	} else if pipelines := plantext.Pipelines(text); pipelines != nil {
		result.Explanation = &backend.Explanation{Pipelines: pipelines}
	}
	return result, nil
}

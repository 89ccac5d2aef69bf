package command

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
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
		command := &backend.Node{Text: reflect.TypeOf(s).Elem().Name() + "Command"}
		if p.Stage == backend.Physical {
			command.Text = "Execute " + command.Text
		}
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
	x := r.NewExplanation(parsed)
	if err := x.Exclude(q.Without); err != nil {
		return nil, err
	}
	if q.Run {
		return x.Analyze()
	}
	return x.Explain(q.Through)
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

// explain gives Spark's text, and with it just the parts of the explanation that the text shows.
func (r Runner) explain(s *statement.Explain) (*Outcome, error) {
	e, err := r.Explain(s.Statement, backend.Question{Through: backend.Physical, Run: s.Mode == "ANALYZE"})
	if err != nil {
		return nil, err
	}
	shown, physical := &backend.Explanation{Plans: e.Plans[backend.Physical:], Run: e.Run}, e.Plans[backend.Physical]
	text := section(physical, physical.Root.Draw(operatorText))
	switch s.Mode {
	case "EXTENDED":
		shown.Plans, text = e.Plans, logicalSections(e.Plans)+text
	case "COST":
		optimized := e.Plans[backend.Optimized]
		shown.Plans, shown.Costed, text = e.Plans[backend.Optimized:], true, section(optimized, optimized.Root.Draw(withStatistics))+text
	case "FORMATTED":
		text = formatted(physical)
	case "CODEGEN":
		shown.Plans, shown.Pipelines, text = nil, e.Pipelines, backend.ListPipelines(e.Pipelines)+"\n"
	case "ANALYZE":
		text = MeasuredText(physical)
	}
	outcome := column("plan", []string{strings.TrimSuffix(text, "\n")})
	outcome.Explanation = shown
	return outcome, nil
}

// MeasuredText returns a plan that has run, as EXPLAIN ANALYZE spells it.
func MeasuredText(physical backend.Plan) string {
	return section(physical, physical.Root.Draw(withMetrics))
}

func section(p backend.Plan, body string) string {
	return "== " + p.Stage.Title() + " ==\n" + body + "\n"
}

func logicalSections(plans []backend.Plan) string {
	var text strings.Builder
	for _, p := range plans[:backend.Physical] {
		body := p.Root.Draw(operatorText)
		if p.Stage == backend.Analyzed && p.Root.Columns != nil {
			body = strings.Join(p.Root.Columns, ", ") + "\n" + body
		}
		text.WriteString(section(p, body))
	}
	return text.String()
}

func operatorText(n *backend.Node) string { return n.Text }

func withStatistics(n *backend.Node) string {
	if n.Estimate == nil {
		return n.Text
	}
	return fmt.Sprintf("%s, Statistics(sizeInBytes=%s, rowCount=%.0f)", n.Text, humanize.IBytes(uint64(min(n.Estimate.Bytes, 1<<63))), n.Estimate.Rows)
}

func withMetrics(n *backend.Node) string {
	if n.Metrics == nil {
		return n.Text
	}
	var figures []string
	if n.Metrics.Rows != backend.Unknown {
		figures = append(figures, fmt.Sprint("rowCount=", n.Metrics.Rows))
	}
	if !n.Metrics.TimedAbove && n.Metrics.Time != backend.Unknown {
		figures = append(figures, "time="+n.Metrics.Time.String())
	}
	return fmt.Sprintf("%s, Metrics(%s)", n.Text, strings.Join(figures, ", "))
}

// formatted draws a plan with numbers for details, and then lists the details, inputs first.
func formatted(physical backend.Plan) string {
	var details []string
	numbers := map[*backend.Node]int{}
	physical.Root.Walk(func(n *backend.Node) {
		numbers[n] = len(details) + 1
		details = append(details, fmt.Sprintf("(%d) %s\nOutput [%d]: [%s]\nArguments: %s\n", numbers[n], n.Name(), len(n.Columns), strings.Join(n.Columns, ", "), n.Text))
	})
	outline := physical.Root.Draw(func(n *backend.Node) string { return fmt.Sprintf("%s (%d)", n.Name(), numbers[n]) })
	return section(physical, outline+"\n") + strings.Join(details, "\n") + "\n"
}

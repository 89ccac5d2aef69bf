package explain

import (
	"fmt"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
)

// outliner turns plans into plain data. Plans that share a subtree get outlines that do.
type outliner struct {
	explainer
	known      map[plan.Node]*backend.Node
	addDetails func(plan.Node, *backend.Node)
}

func (x explainer) newOutliner(addDetails func(plan.Node, *backend.Node)) outliner {
	return outliner{explainer: x, known: map[plan.Node]*backend.Node{}, addDetails: addDetails}
}

func (o outliner) of(n plan.Node) *backend.Node {
	if known := o.known[n]; known != nil {
		return known
	}
	out := line(plan.Parts(n))
	out.Subqueries = o.all(plan.InnerPlans(n))
	out.Children = o.all(n.Children())
	o.execution.Rules().Poll()
	o.addDetails(n, out)
	o.redact(out)
	o.known[n] = out
	return out
}

func (o outliner) all(plans []plan.Node) (outlines []*backend.Node) {
	for _, n := range plans {
		outlines = append(outlines, o.of(n))
	}
	return outlines
}

// redact hides what the settings call secret. Only the marks before the first secret still fit the text.
func (x explainer) redact(n *backend.Node) {
	redacted := x.scope.Settings.RedactedPlan
	if text := redacted(n.Text); text != n.Text {
		n.Marks = slice.Keep(n.Marks, func(m backend.Mark) bool { return strings.HasPrefix(text, n.Text[:m.End]) })
		n.Text = text
	}
	n.Caption = redacted(n.Caption)
	for i, column := range n.Columns {
		n.Columns[i] = redacted(column)
	}
}

// caption is empty where an operator's arguments start with what matters most.
func caption(n plan.Node, write *wording.Writer) string {
	switch n := physical.Operator(n).(type) {
	case *physical.Scan:
		return wording.Table(n.Name)
	case *physical.Join:
		return plan.Line(string(n.Kind), write.Condition(plan.Conjuncts(n.Cond)))
	case *physical.HashAggregate:
		if len(n.Groups) > 0 {
			return "by " + write.Keys(n.Groups)
		}
		return write.Keys(plan.Exprs(plan.AggregateCalls(n.Outputs)))
	case *plan.Window:
		if keys := n.Spec().Partition; len(keys) > 0 {
			return "by " + write.Keys(keys)
		}
		return "over all rows"
	case *physical.TakeOrdered:
		return fmt.Sprintf("the first %d", n.Limit)
	case *plan.Filter:
		return write.Condition(plan.Conjuncts(n.Cond))
	default:
		return ""
	}
}

var markKinds = map[plan.PartKind]backend.MarkKind{
	plan.PipelinePart:   backend.PipelineMark,
	plan.IDPart:         backend.IDMark,
	plan.UnresolvedPart: backend.UnresolvedMark,
}

// line returns an operator's text and its marks. The operator's name is the first word after its pipeline.
func line(parts []plan.Part) *backend.Node {
	var text strings.Builder
	var marks []backend.Mark
	isNamed := false
	for _, part := range parts {
		start := text.Len()
		text.WriteString(part.Text)
		if part.Kind != plan.PlainPart {
			marks = append(marks, backend.Mark{Kind: markKinds[part.Kind], Start: start, End: text.Len()})
		} else if !isNamed {
			end := text.Len()
			if length := strings.IndexAny(part.Text, " ("); length >= 0 {
				end = start + length
			}
			marks = append(marks, backend.Mark{Kind: backend.OperatorMark, Start: start, End: end})
			isNamed = true
		}
	}
	return &backend.Node{Text: text.String(), Marks: marks}
}

// Operator returns the outline of an operator that is no plan node, from a text that starts with its name.
func Operator(text string) *backend.Node { return line([]plan.Part{{Text: text}}) }

package findings

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/sqlerr"
)

// hints reports those that reach no join. They are mistakes, however small the query.
func (in *inspector) hints() {
	for _, unmatched := range in.execution.Rules().Trace.Unmatched {
		in.unmatchedHint(unmatched)
	}
	analyzed, _ := in.execution.Analyzed()
	in.hintsWithoutJoin(analyzed)
}

func (in *inspector) unmatchedHint(u rule.UnmatchedHint) {
	name := in.write.Name(strings.ToUpper(u.Hint.Name))
	f := Finding{OnSpark: true, Spans: []sqlerr.Span{u.Hint.Span()}}
	if u.Relation == "" {
		f.Title = "Unknown hint"
		f.Evidence = fmt.Sprintf("There is no hint `%s`, so it is ignored.", name)
		f.Advice = nearest(name, u.Candidates)
		in.report(f)
		return
	}

	relation := in.write.Name(u.Relation)
	candidates := slices.DeleteFunc(slices.Clone(u.Candidates), wording.IsGenerated)
	f.Title = "Hint matched nothing"
	f.Evidence = fmt.Sprintf("`%s(%s)` is ignored, as nothing in its FROM clause is called `%[2]s`.", name, relation)
	f.Advice = "A hint needs a table's alias if it has one, and does not see into views or subqueries."
	if len(candidates) > 0 {
		f.Advice += " " + nearest(relation, candidates)
	}
	in.report(f)
}

// nearest is the sentence with which an error would suggest a name.
func nearest(name string, candidates []string) string {
	return new(sqlerr.Error).Suggesting(name, candidates).Hint
}

// hintsWithoutJoin reports the join hints that have no join above them.
func (in *inspector) hintsWithoutJoin(n plan.Node) {
	switch n := n.(type) {
	case *plan.Join, *plan.LateralJoin, *plan.CTERelationDef, *plan.View:
		return // the last two may be joined wherever they are used
	case *plan.ResolvedHint:
		in.report(Finding{
			Title:    "Hint matched nothing",
			Evidence: hintName(n.Strategy) + " is ignored, as what it marks is no input of a join.",
			Advice:   "Put it in the SELECT that has the join, and name one side in it.",
			OnSpark:  true,
			Spans:    []sqlerr.Span{n.Span()},
		})
	}
	for _, input := range n.Children() {
		in.hintsWithoutJoin(input)
	}
}

// joinHints reports the hints that have reached a join which Spark cannot run as they ask.
func (in *inspector) joinHints(n plan.Node, join *physical.Join) {
	keys, _, _ := join.Keys()
	isInner := join.Kind == plan.Inner || join.Kind == plan.Cross
	for side, hint := range []plan.Strategy{join.LeftHint, join.RightHint} {
		f := Finding{Title: "Hint cannot be followed", OnSpark: true, Node: n}
		var reason string
		switch {
		case (hint == plan.Merge || hint == plan.ShuffleHash) && len(keys) == 0:
			reason = "has no equality to divide its rows by"
			f.Advice = "Add an equality, or drop the hint."
		case hint == plan.NestedLoop && !isInner:
			reason = "is not an inner join"
			f.Advice = "Drop the hint."
		case hint == plan.Broadcast && len(keys) > 0 && !sparkCanBroadcast(join.Kind, side):
			reason = fmt.Sprintf("is a %s join, which cannot broadcast the side whose own rows it gives", join.Kind)
			f.Advice = "Broadcast the other side of a LEFT or RIGHT join if it is small, or drop the hint."
		default:
			continue
		}
		f.Evidence = fmt.Sprintf("%s %s. Spark ignores its hint %s.", in.joinName(join), reason, hintName(hint))
		in.report(f)
	}
}

func hintName(s plan.Strategy) string { return code(strings.ToUpper(string(s))) }

package display

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/engine/backend"
)

// Comparison shows a statement's plans side by side, with every rule and without the named ones.
func Comparison(with, without *backend.Explanation, rules []string) Bundle {
	left, right := "With every rule", "Without "+strings.Join(rules, ", ")
	var remarks []string
	for _, name := range rules {
		name = name[strings.LastIndexByte(name, '.')+1:]
		if !slices.ContainsFunc(with.Steps, func(s backend.Step) bool { return strings.EqualFold(s.Rule, name) }) {
			remarks = append(remarks, name+" does not change this query.")
		}
	}
	if with.Run != nil {
		ratio := float64(without.Run.Elapsed) / float64(max(with.Run.Elapsed, 1))
		remarks = append(remarks, fmt.Sprintf("%s: %s. %s: %s, which is %.1f times as long.",
			left, duration(with.Run.Elapsed), right, duration(without.Run.Elapsed), ratio))
	}

	var text, markup strings.Builder
	for _, remark := range remarks {
		text.WriteString(remark + "\n")
		markup.WriteString(styled("div", "font-size:13px;margin-bottom:6px", remark))
	}
	fmt.Fprintf(&text, "- %s\n+ %s\n", left, right)
	for _, stage := range []backend.Stage{backend.Optimized, backend.Physical} {
		runs := comparePlans(with.Plans[stage].Root, without.Plans[stage].Root, (*backend.Node).WithoutNumbers)
		text.WriteString("\n" + heading(stage.Title()) + unified(runs))
		before, after := sides(runs)
		panes := div("display:flex", pane(left, before)+pane(right, after))
		markup.WriteString(section(stage.Title(), "", true, panes))
	}
	return rich(strings.TrimSuffix(text.String(), "\n"), markup.String())
}

func unified(runs []run) string {
	var text strings.Builder
	for _, r := range runs {
		lines := r.after
		if !r.same {
			lines = slices.Concat(r.before, r.after)
		}
		for _, c := range lines {
			text.WriteString(c.text() + "\n")
		}
	}
	return text.String()
}

// sides returns the lines of each plan, padded so that what they share stands level.
func sides(runs []run) (before, after string) {
	var left, right strings.Builder
	for _, r := range runs {
		height := max(len(r.before), len(r.after))
		for side, changes := range map[*strings.Builder][]change{&left: r.before, &right: r.after} {
			for _, c := range changes {
				side.WriteString(c.html(math.MaxInt))
			}
			side.WriteString(strings.Repeat("<div> </div>", height-len(changes)))
		}
	}
	return left.String(), right.String()
}

func pane(title, lines string) string {
	return div("width:50%;min-width:0;padding-right:8px", styled("b", "font-size:12px", title)+diffBox(lines))
}

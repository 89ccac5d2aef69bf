package display

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"matchbook/engine/backend"
)

// Compared is a statement as it is compiled with every rule, and without some.
type Compared struct {
	With, Without *backend.Explanation
	Rules         []string
	// These are the times of the runs, if there were any. Identical plans have just one, with every rule.
	TimesWith, TimesWithout []time.Duration
}

// Identical reports whether the rules make no difference to what runs.
func (c Compared) Identical() bool {
	return c.With.Plans[backend.Physical].Root.SameAs(c.Without.Plans[backend.Physical].Root)
}

func (c Compared) titles() (with, without string) {
	return "With every rule", "Without " + strings.Join(c.Rules, ", ")
}

func (c Compared) remarks() (remarks []string) {
	for _, name := range c.Rules {
		name = name[strings.LastIndexByte(name, '.')+1:]
		if !slices.ContainsFunc(c.With.Steps, func(s backend.Step) bool { return strings.EqualFold(s.Rule, name) }) {
			remarks = append(remarks, name+" does not change this query.")
		}
	}
	with, without := c.titles()
	switch {
	case c.Identical() && len(c.TimesWith) > 0:
		return append(remarks, "The physical plans are identical, so there are no times to compare. "+
			"One run took "+duration(c.TimesWith[0])+".")
	case c.Identical():
		return append(remarks, "The physical plans are identical.")
	case len(c.TimesWith) > 0:
		a, b := timingOf(c.TimesWith), timingOf(c.TimesWithout)
		return append(remarks, with+": "+a.String()+".", without+": "+b.String()+".", verdict(a, b))
	default:
		return remarks
	}
}

// timing is the times of a plan's runs, from the least.
type timing []time.Duration

func timingOf(runs []time.Duration) timing { return slices.Sorted(slices.Values(runs)) }

func (t timing) median() time.Duration { return (t[(len(t)-1)/2] + t[len(t)/2]) / 2 }

func (t timing) String() string {
	return fmt.Sprintf("%s, the median of %d runs from %s to %s",
		duration(t.median()), len(t), duration(t[0]), duration(t[len(t)-1]))
}

// beats reports whether t is quicker than other by more than the noise. Its slowest quarter of runs is
// left out, since whatever else the machine does can only add time.
func (t timing) beats(other timing) bool {
	const leastRatio, leastGap = 1.1, time.Millisecond
	gap := other.median() - t.median()
	return t[len(t)-1-len(t)/4] < other[0] && gap >= leastGap && ratio(other, t) >= leastRatio
}

func ratio(slower, quicker timing) float64 {
	return float64(slower.median()) / float64(max(quicker.median(), 1))
}

func verdict(with, without timing) string {
	switch {
	case with.beats(without):
		return fmt.Sprintf("Without, the query takes %.1f times as long.", ratio(without, with))
	case without.beats(with):
		return fmt.Sprintf("With every rule, the query takes %.1f times as long.", ratio(with, without))
	default:
		return "The difference is within the noise."
	}
}

// Comparison shows a statement's plans side by side, with every rule and without the named ones.
func Comparison(c Compared) Bundle {
	left, right := c.titles()
	var text, head, body strings.Builder
	for _, remark := range c.remarks() {
		text.WriteString(remark + "\n")
		head.WriteString(styled("div", "font-size:13px;margin-bottom:6px", remark))
	}
	fmt.Fprintf(&text, "- %s\n+ %s\n", left, right)
	for _, stage := range []backend.Stage{backend.Optimized, backend.Physical} {
		runs := comparePlans(c.With.Plans[stage].Root, c.Without.Plans[stage].Root, (*backend.Node).WithoutNumbers)
		text.WriteString("\n" + heading(stage.Title()) + unified(runs))
		before, after := sides(runs)
		panes := div("display:flex", pane(left, before)+pane(right, after))
		body.WriteString(section(stage.Title(), "", true, panes))
	}
	return rich(strings.TrimSuffix(text.String(), "\n"), withSQL(head.String(), c.With.SQL, body.String()))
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

package display

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// contextLines is how many unchanged operators are shown on each side of a change.
const contextLines = 2

// depth is how much of each step is shown.
type depth struct {
	open              bool
	lines, characters int
}

var (
	brief    = depth{open: false, lines: 24, characters: 200}
	complete = depth{open: true, lines: 2000, characters: 4000}
)

var phaseTitles = map[backend.Stage]string{
	backend.Analyzed:  "Analyzer",
	backend.Optimized: "Optimizer",
	backend.Physical:  "Planner",
}

// turnOnClick is the stepper's handler.
//
//go:embed stepper.js
var turnOnClick string

// stepper shows one step at a time. It stays hidden in an untrusted notebook, which drops both its style and its
// handler. Every step is in the list below it as well.
func stepper(steps []backend.Step) string {
	const style = `<style>.matchbook-stepper{display:block !important}` +
		`.matchbook-stepper details .matchbook-position{display:none}` +
		`.matchbook-stepper button{font:inherit;color:inherit;cursor:pointer;padding:2px 12px;margin-right:4px;` +
		`border-radius:4px;background:none;border:` + hairline + `}` +
		`.matchbook-stepper button:disabled{opacity:0.4;cursor:default}</style>`
	next := `<button value="1">Next ›</button>`
	if len(steps) == 1 {
		next = `<button value="1" disabled>Next ›</button>`
	}
	bar := `<button value="-1" disabled>‹ Previous</button>` + next +
		`<output style="margin-left:8px;font-size:13px">` + html.EscapeString(position(steps, 0)) + "</output>"
	handler := ` onclick="` + html.EscapeString(turnOnClick) + `"`
	return style + `<div class="matchbook-stepper" style="display:none"` + handler + ">" +
		div("margin-bottom:6px", bar) + stepHTML(steps, 0, complete) + "</div>"
}

// position says which of the steps one is, and of which phase.
func position(steps []backend.Step, i int) string {
	return fmt.Sprintf("Step %d of %d · %s", i+1, len(steps), phaseTitles[steps[i].Stage])
}

// Trace shows how often each rule changed the plan, and then each change.
func Trace(e *backend.Explanation) Bundle {
	steps := e.Steps
	if len(steps) == 0 {
		return notice("No rule changed the plan.")
	}

	text := []string{tallyText(steps)}
	for i, step := range steps {
		title := fmt.Sprintf("%s · %s (%s)", position(steps, i), step.Rule, batchTitle(step))
		lines := []string{title, step.Purpose}
		for _, r := range compareStep(step) {
			before, folded, after := r.fold()
			lines = appendTexts(lines, before)
			if len(folded) > 0 {
				lines = append(lines, "  … "+english.Plural(len(folded), "operator", ""))
			}
			lines = appendTexts(lines, after)
		}
		text = append(text, strings.Join(lines, "\n")+"\n")
	}

	summary := section("Summary", english.Plural(len(steps), "step", ""), true, tally(steps).html())
	markup := withSQL(summary, e.SQL, stepper(steps)+stepsHTML(steps, complete))
	return rich(strings.TrimSuffix(strings.Join(text, "\n"), "\n"), markup)
}

func appendTexts(lines []string, changes []change) []string {
	for _, c := range changes {
		lines = append(lines, c.text())
	}
	return lines
}

func batchTitle(step backend.Step) string {
	if step.Iteration > 1 {
		return fmt.Sprintf("%s, round %d", step.Batch, step.Iteration)
	}
	return step.Batch
}

// tally lists each rule once, in the order in which they first fired.
func tally(steps []backend.Step) *grid {
	g := &grid{titles: []string{"fired", "time", "phase", "rule"}, numeric: 2}
	for i, step := range steps {
		isSame := func(other backend.Step) bool { return other.Rule == step.Rule }
		if slices.IndexFunc(steps, isSame) < i {
			continue
		}
		var times int
		var elapsed time.Duration
		for _, other := range steps[i:] {
			if isSame(other) {
				times++
				elapsed += other.Elapsed
			}
		}
		took := mutedCell(fmt.Sprintf("%.2f ms", elapsed.Seconds()*1000))
		g.add(plainCell(strconv.Itoa(times)), took, mutedCell(phaseTitles[step.Stage]), plainCell(step.Rule))
	}
	return g
}

func tallyText(steps []backend.Step) string { return tally(steps).text() }

func stepsHTML(steps []backend.Step, d depth) string {
	var b strings.Builder
	for first, next := 0, 0; first < len(steps); first = next {
		var body strings.Builder
		for ; next < len(steps) && steps[next].Stage == steps[first].Stage; next++ {
			if title := batchTitle(steps[next]); next == first || title != batchTitle(steps[next-1]) {
				body.WriteString(styled("div", footnote+"margin-top:4px", title))
			}
			body.WriteString(`<div class="matchbook-step">` + stepHTML(steps, next, d) + "</div>")
		}
		count := english.Plural(next-first, "step", "")
		b.WriteString(section(phaseTitles[steps[first].Stage], count, true, body.String()))
	}
	return b.String()
}

func stepHTML(steps []backend.Step, i int, d depth) string {
	step := steps[i]
	var diff strings.Builder
	room, omitted := d.lines, 0
	write := func(changes []change) {
		shown := min(len(changes), room)
		for _, c := range changes[:shown] {
			diff.WriteString(c.html(d.characters))
		}
		room -= shown
		omitted += len(changes) - shown
	}

	for _, r := range compareStep(step) {
		before, folded, after := r.fold()
		write(before)
		if len(folded) > 0 && room > 0 {
			diff.WriteString(styled("div", muted, "  … "+english.Plural(len(folded), "unchanged operator", "")))
		}
		write(after)
	}
	if omitted > 0 {
		more := "  … and " + english.Plural(omitted, "line", "") + " that %explain trace shows"
		diff.WriteString(styled("div", muted, more))
	}

	number := styled("span", muted, strconv.Itoa(i+1)+". ")
	if d.open {
		const opening = `<span class="matchbook-position" style="` + muted + `margin-right:8px">`
		number = opening + position(steps, i) + "</span> "
	}
	summary := number + styled("b", "", step.Rule) + " " + styled("span", muted, step.Purpose)
	return details(d.open, "margin:0 0 2px 0;font-size:13px", "", summary, diffBox(diff.String()))
}

// stretch is a run that knows whether changes lie before and after it.
type stretch struct {
	run
	follows, precedes bool
}

func compareStep(step backend.Step) []stretch {
	runs := comparePlans(step.Before, step.After, operatorText)
	stretches := make([]stretch, len(runs))
	for i, r := range runs {
		stretches[i] = stretch{r, i > 0 || len(runs) == 1, i < len(runs)-1}
	}
	return stretches
}

// fold divides the lines into those shown first, those too far from any change to be shown, and those shown last.
func (s stretch) fold() (before, folded, after []change) {
	if !s.same {
		return s.before, nil, s.after
	}
	var head, tail int
	if s.follows {
		head = contextLines
	}
	if s.precedes {
		tail = contextLines
	}
	if len(s.after) <= head+tail+1 {
		return s.after, nil, nil
	}
	return s.after[:head], s.after[head : len(s.after)-tail], s.after[len(s.after)-tail:]
}

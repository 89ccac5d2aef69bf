package display

import (
	"fmt"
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

// stepper opens one step at a time. Its buttons stay hidden in an untrusted notebook,
// which drops both the style and the handlers.
const stepper = `<style>.matchbook-stepper{display:block !important}` +
	`.matchbook-stepper button{font:inherit;color:inherit;cursor:pointer;padding:2px 12px;` +
	`border-radius:4px;background:none;border:` + hairline + `}</style>` +
	`<div class="matchbook-stepper" style="display:none;margin-bottom:8px">` +
	`<button onclick="(` + moveStep + `)(this,-1)">‹ Previous</button> ` +
	`<button onclick="(` + moveStep + `)(this,1)">Next ›</button></div>`

const moveStep = `(button,by)=>{const bar=button.parentNode,` +
	`steps=[...bar.parentNode.querySelectorAll('.matchbook-step>details')],` +
	`at=Math.min(Math.max((bar.at??-1)+by,0),steps.length-1);bar.at=at;steps.forEach((step,i)=>{step.open=i===at});` +
	`let shown=bar.nextElementSibling;shown.replaceChildren(steps[at].cloneNode(true))}`

// Trace shows how often each rule changed the plan, and then each change.
func Trace(steps []backend.Step) Bundle {
	if len(steps) == 0 {
		return notice("No rule changed the plan.")
	}

	text := []string{tallyText(steps)}
	for i, step := range steps {
		title := fmt.Sprintf("%d. %s (%s: %s)", i+1, step.Rule, phaseTitles[step.Stage], batchTitle(step))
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
	markup := summary + stepper + "<div></div>" + stepsHTML(steps, complete)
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
			body.WriteString(stepHTML(next+1, steps[next], d))
		}
		count := english.Plural(next-first, "step", "")
		b.WriteString(section(phaseTitles[steps[first].Stage], count, true, body.String()))
	}
	return b.String()
}

func stepHTML(number int, step backend.Step, d depth) string {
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

	summary := styled("span", muted, strconv.Itoa(number)+". ") +
		styled("b", "", step.Rule) + " " + styled("span", muted, step.Purpose)
	folding := details(d.open, "margin:0 0 2px 0;font-size:13px", "", summary, diffBox(diff.String()))
	return `<div class="matchbook-step">` + folding + "</div>"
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

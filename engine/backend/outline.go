package backend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/slice"
)

// Title returns the heading that Spark's EXPLAIN gives the stage's plan.
func (s Stage) Title() string {
	return [...]string{"Parsed Logical Plan", "Analyzed Logical Plan", "Optimized Logical Plan", "Physical Plan"}[s]
}

// Cut divides the operator's text into the mark of its pipeline, which may be empty, its name, and the rest.
func (n *Node) Cut() (pipeline, name, arguments string) {
	for _, mark := range n.Marks {
		if mark.Kind == OperatorMark {
			return n.Text[:mark.Start], n.Text[mark.Start:mark.End], n.Text[mark.End:]
		}
	}
	return "", "", n.Text
}

// WithoutNumbers returns the operator's text without the ids of columns and the number of its pipeline,
// which differ between plans that do the same.
func (n *Node) WithoutNumbers() string {
	var text strings.Builder
	copied := 0
	for _, mark := range n.Marks {
		if mark.Kind == IDMark || mark.Kind == PipelineMark {
			text.WriteString(n.Text[copied:mark.Start])
			copied = mark.End
		}
	}
	return text.String() + n.Text[copied:]
}

// SameAs reports whether two plans differ in nothing but the ids that their columns were given.
func (n *Node) SameAs(other *Node) bool { return n.renumbered() == other.renumbered() }

// renumbered draws a plan with its ids counted in the order in which they appear.
func (n *Node) renumbered() string {
	numbers := map[string]int{}
	return n.Draw(func(n *Node) string {
		text := n.WithoutNumbers()
		for _, mark := range n.Marks {
			if mark.Kind != IDMark {
				continue
			}
			id := n.Text[mark.Start:mark.End]
			if numbers[id] == 0 {
				numbers[id] = len(numbers) + 1
			}
			text += " " + strconv.Itoa(numbers[id])
		}
		return text
	})
}

// Name returns the operator's name, such as "Filter".
func (n *Node) Name() string {
	_, name, _ := n.Cut()
	return name
}

// Walk visits every operator of a plan and of its subqueries, inputs first.
func (n *Node) Walk(visit func(*Node)) {
	for _, input := range slices.Concat(n.Subqueries, n.Children) {
		input.Walk(visit)
	}
	visit(n)
}

// Line is an operator, and the branches that lead to it where a plan is drawn as text.
type Line struct {
	Branches string
	Node     *Node
}

// Lines lays out a plan as Spark does.
func (n *Node) Lines() []Line { return n.appendLines(nil, "", "") }

func (n *Node) appendLines(lines []Line, branches, indent string) []Line {
	lines = append(lines, Line{branches, n})
	if len(n.Children) > 0 {
		lines = appendBranches(lines, n.Subqueries, indent+":  ")
	} else {
		lines = appendBranches(lines, n.Subqueries, indent+"   ")
	}
	return appendBranches(lines, n.Children, indent)
}

func appendBranches(lines []Line, nodes []*Node, indent string) []Line {
	for i, n := range nodes {
		if i < len(nodes)-1 {
			lines = n.appendLines(lines, indent+":- ", indent+":  ")
		} else {
			lines = n.appendLines(lines, indent+"+- ", indent+"   ")
		}
	}
	return lines
}

// Draw returns a plan as text, with label's line for each operator. Each line ends in a newline.
func (n *Node) Draw(label func(*Node) string) string {
	var text strings.Builder
	for _, line := range n.Lines() {
		text.WriteString(line.Branches + label(line.Node) + "\n")
	}
	return text.String()
}

// Heading returns the pipeline's number, and what it waits for.
func (p Pipeline) Heading() string {
	if len(p.After) == 0 {
		return fmt.Sprintf("Pipeline %d", p.Number)
	}
	after := slice.Map(p.After, strconv.Itoa)
	return fmt.Sprintf("Pipeline %d, after %s", p.Number, strings.Join(after, ", "))
}

// ListPipelines returns pipelines and their programs as text.
func ListPipelines(pipelines []Pipeline) string {
	var sections []string
	for _, p := range pipelines {
		lines := []string{"== " + p.Heading() + " =="}
		for _, part := range p.Parts {
			lines = append(lines, part.Operator)
			for _, loop := range part.Loops {
				lines = append(lines, "    "+loop)
			}
		}
		sections = append(sections, strings.Join(lines, "\n")+"\n")
	}
	return strings.Join(sections, "\n")
}

// Scope says on which engines the finding holds.
func (f Finding) Scope() string {
	if f.OnSpark {
		return "on Spark too"
	}
	return "on this engine"
}

// String returns the finding as two lines, the first of which starts with ! unless it is harmless.
func (f Finding) String() string {
	sign := "!"
	if f.Harmless {
		sign = "i"
	}
	return fmt.Sprintf("%s %s (%s). %s\n  %s", sign, f.Title, f.Scope(), f.Evidence, f.Advice)
}

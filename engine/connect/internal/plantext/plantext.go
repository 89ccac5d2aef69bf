// Package plantext reads the text of Spark's EXPLAIN as trees.
//
// The text is meant for people, and a string in a plan can hold anything, a line break included. So nothing is
// refused: a line that cannot be an operator continues the one before it.
package plantext

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/backend"
)

// Plans returns the plans in the text of EXPLAIN, with no mode, EXTENDED or COST.
// It leaves out a stage at which Spark failed.
func Plans(text string) (plans []backend.Plan) {
	lines := strings.Split(text, "\n")
	for next := backend.Parsed; len(lines) > 0; {
		stage, ok := heading(lines[0], next)
		lines = lines[1:]
		if !ok {
			continue
		}
		next = stage + 1
		end := slices.IndexFunc(lines, func(line string) bool { _, ok := heading(line, next); return ok })
		if end < 0 {
			end = len(lines)
		}
		if root := section(stage, lines[:end]); root != nil {
			plans = append(plans, backend.Plan{Stage: stage, Root: root})
		}
		lines = lines[end:]
	}
	return plans
}

// heading returns the stage that a line begins, if that is no earlier than first.
func heading(line string, first backend.Stage) (backend.Stage, bool) {
	for stage := first; stage <= backend.Physical; stage++ {
		if line == "== "+stage.Title()+" ==" {
			return stage, true
		}
	}
	return 0, false
}

var (
	exception = regexp.MustCompile(`^(\w+\.)+\w*(Exception|Error)\b`)
	// schemaLine begins the analyzed plan of a statement that has columns. A name may hold anything.
	schemaLine = regexp.MustCompile(`: (void|boolean|tinyint|smallint|int|bigint|float|double|binary|date|variant|` +
		`(string|char|varchar|decimal|time|interval|array<|map<|struct<|geo)[^#]*)$`)
)

func section(stage backend.Stage, lines []string) *backend.Node {
	if len(lines) == 0 || exception.MatchString(lines[0]) {
		return nil
	}
	if stage == backend.Analyzed {
		// Line breaks in the columns' names may spread the schema over several lines.
		isBranch := firstBranch.MatchString
		end := slices.IndexFunc(lines, func(line string) bool { return schemaLine.MatchString(line) || isBranch(line) })
		if end >= 0 && end+1 < len(lines) && !isBranch(lines[end]) && !isBranch(lines[end+1]) {
			lines = lines[end+1:]
		}
	}
	return Tree(lines)
}

// A line of a tree has three characters for each level above it, the last of which are a branch.
var (
	branches    = regexp.MustCompile(`^(?:[: ]  )*[:+]- `)
	firstBranch = regexp.MustCompile(`^(?:[: ]  )?[:+]- `)
)

const levelWidth = 3

var adaptivePhase = regexp.MustCompile(`^== (Initial|Current|Final) Plan ==$`)

// Tree returns the plan that lines draw, or nil if they are blank.
func Tree(lines []string) *backend.Node {
	for len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if len(lines) == 0 {
		return nil
	}

	root := &backend.Node{}
	path := []placed{{root, 0}} // from the root to the latest operator
	texts := map[*backend.Node][]string{root: {lines[0]}}
	for _, line := range lines[1:] {
		prefix := branches.FindString(line)
		level := len(prefix) / levelWidth
		latest := path[len(path)-1]
		if text := texts[latest.node]; level == 0 && len(text) == 1 && adaptivePhase.MatchString(text[0]) {
			// The plan under such a heading has no branch, and stands at the heading's level.
			n := &backend.Node{}
			latest.node.Children = []*backend.Node{n}
			path[len(path)-1].node = n
			texts[n] = []string{strings.TrimLeft(line, ": ")}
			continue
		}

		if level == 0 || level > latest.level+2 {
			texts[latest.node] = append(texts[latest.node], line)
			continue
		}

		for path[len(path)-1].level >= level {
			path = path[:len(path)-1]
		}
		n := &backend.Node{}
		parent := path[len(path)-1]
		// A subquery, or the plan of what is cached, hangs one level further in than a child.
		if level == parent.level+1 {
			parent.node.Children = append(parent.node.Children, n)
		} else {
			parent.node.Subqueries = append(parent.node.Subqueries, n)
		}
		path = append(path, placed{n, level})
		texts[n] = []string{line[len(prefix):]}
	}

	for n, text := range texts {
		n.Text, n.Estimate = cutStatistics(strings.Join(text, "\n"))
		n.Marks = Marks(n.Text)
	}
	return root
}

type placed struct {
	node  *backend.Node
	level int
}

var statistics = regexp.MustCompile(`, Statistics\(sizeInBytes=([\d.E+]+) (\w?)i?B(?:, rowCount=([\d.E+]+))?[^()]*\)$`)

func cutStatistics(text string) (string, *backend.Estimate) {
	found := statistics.FindStringSubmatch(text)
	if found == nil {
		return text, nil
	}
	size, err := strconv.ParseFloat(found[1], 64)
	if err != nil {
		return text, nil
	}
	estimate := &backend.Estimate{Bytes: size, Rows: backend.Unknown}
	if found[2] != "" {
		estimate.Bytes = min(math.MaxFloat64, size*math.Pow(1024, float64(1+strings.Index("KMGTPE", found[2]))))
	}
	if rows, err := strconv.ParseFloat(found[3], 64); err == nil {
		estimate.Rows = rows
	}
	return strings.TrimSuffix(text, found[0]), estimate
}

var (
	subtreeHeading = regexp.MustCompile(`(?m)^== Subtree \d+ / \d+ .*==\n`)
	codegenStage   = regexp.MustCompile(`^\*\((\d{1,9})\) `)
)

// Pipelines returns the fused operators in the text of EXPLAIN CODEGEN,
// each followed by the Java that Spark wrote for them.
func Pipelines(text string) (pipelines []backend.Pipeline) {
	for _, subtree := range subtreeHeading.Split(text, -1)[1:] {
		drawing, java, _ := strings.Cut(subtree, "\nGenerated code:\n")
		root := Tree(strings.Split(drawing, "\n"))
		if root == nil || stageOf(root) == 0 {
			continue
		}
		p := backend.Pipeline{Number: stageOf(root)}
		gather(&p, root)
		last := &p.Parts[len(p.Parts)-1]
		last.Loops = strings.Split(strings.TrimSpace(java), "\n")
		pipelines = append(pipelines, p)
	}
	return pipelines
}

// gather adds the operators of p's own stage, inputs first, and the stages that feed them.
func gather(p *backend.Pipeline, n *backend.Node) {
	stage := stageOf(n)
	if stage != 0 && stage != p.Number {
		p.After = append(p.After, stage)
		return
	}
	for _, child := range n.Children {
		gather(p, child)
	}
	if stage != 0 {
		p.Parts = append(p.Parts, backend.PipelinePart{Operator: n.Text, Marks: n.Marks})
	}
}

// stageOf returns the number in an operator's *(n), or zero.
func stageOf(n *backend.Node) (stage int) {
	if found := codegenStage.FindStringSubmatch(n.Text); found != nil {
		stage, _ = strconv.Atoi(found[1])
	}
	return stage
}

package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/plantext"
)

const fusedStage = "WholeStageCodegen"

// measuredPlan returns the operators that ran, with their metrics. Spark sends only their names, so they take their
// arguments from the plan that it began with, where adaptive execution has left no doubt which is which.
func measuredPlan(operators []*pb.Metrics_Operator, planned *backend.Node) *backend.Node {
	m := measurements{inputs: map[int64][]*pb.Metrics_Operator{}, seen: map[int64]bool{}}
	var root *pb.Metrics_Operator
	for _, operator := range operators {
		if root == nil && operator.Parent == operator.Id {
			root = operator
		} else {
			m.inputs[operator.Parent] = append(m.inputs[operator.Parent], operator)
		}
	}
	if root == nil {
		return planned
	}

	ran := m.node(root, "")
	before := byName(planned)
	for name, nodes := range byName(ran) {
		if len(before[name]) != len(nodes) {
			continue
		}
		for i, n := range nodes {
			stage, _, _ := n.Cut()
			_, name, arguments := before[name][i].Cut()
			n.Text = stage + name + strings.Replace(arguments, "isFinalPlan=false", "isFinalPlan=true", 1)
			n.Marks = plantext.Marks(n.Text)
		}
	}
	return ran
}

// byName lists the operators of each name in the order of the plan's text, without subqueries, which have no metrics.
func byName(root *backend.Node) map[string][]*backend.Node {
	nodes := map[string][]*backend.Node{}
	var visit func(*backend.Node)
	visit = func(n *backend.Node) {
		name := strings.TrimPrefix(n.Name(), "File") // a FileScan is measured as a Scan
		nodes[name] = append(nodes[name], n)
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	return nodes
}

type measurements struct {
	inputs map[int64][]*pb.Metrics_Operator // by the id of their parent
	seen   map[int64]bool
}

// node returns an operator that is fused into the given stage, such as "*(2) ".
// It leaves out those that only mark a boundary.
func (m measurements) node(operator *pb.Metrics_Operator, stage string) *backend.Node {
	var inputs []*pb.Metrics_Operator
	if !m.seen[operator.Id] { // an exchange that is used twice is shown once
		m.seen[operator.Id] = true
		inputs = m.inputs[operator.Id]
	}

	number, isStage := strings.CutPrefix(operator.Name, fusedStage+" ")
	switch {
	case len(inputs) == 1 && isStage:
		top := m.node(inputs[0], "*"+number+" ")
		top.Metrics.Time = duration(operator.Values["pipelineTime"])
		top.Metrics.TimedAbove = false
		return top
	case len(inputs) == 1 && (operator.Name == "InputAdapter" || strings.HasSuffix(operator.Name, "QueryStage")):
		return m.node(inputs[0], "")
	}

	n := &backend.Node{Text: stage + strings.TrimSpace(operator.Name), Metrics: metricsOf(operator, stage != "")}
	n.Marks = plantext.Marks(n.Text)
	for _, input := range inputs {
		n.Children = append(n.Children, m.node(input, stage))
	}
	if n.Metrics.Rows == backend.Unknown && len(n.Children) == 1 && slices.Contains(keepEveryRow, n.Name()) {
		n.Metrics.Rows = n.Children[0].Metrics.Rows
	}
	return n
}

// keepEveryRow are operators that Spark does not count the rows of, and that give as many as they get.
var keepEveryRow = []string{"AdaptiveSparkPlan", "Project", "Sort", "Window", "AQEShuffleRead", "Coalesce"}

// notes are the metrics that are shown in words, by Spark's key. The rest repeat these, or concern its internals.
var notes = []struct{ key, format string }{
	{"numFiles", "files: %s"},
	{"filesSize", "%s in files"},
	{"shuffleBytesWritten", "%s shuffled"},
	{"remoteBytesRead", "%s from other executors"},
	{"numPartitions", "partitions: %s"},
	{"numSkewedPartitions", "skewed: %s"},
}

// metricsOf gives an operator the sum of Spark's timers, unless it is fused, and so timed with its stage.
func metricsOf(operator *pb.Metrics_Operator, isFused bool) *backend.Metrics {
	values := operator.Values
	metrics := &backend.Metrics{
		Rows: backend.Unknown, Time: backend.Unknown, TimedAbove: isFused,
		PeakBytes: values["peakMemory"].GetValue(), SpilledBytes: values["spillSize"].GetValue(),
	}

	if rows := cmp.Or(values["numOutputRows"], values["shuffleRecordsWritten"]); rows != nil {
		metrics.Rows = rows.Value
	}
	if operator.Name == "BroadcastExchange" {
		metrics.PeakBytes = values["dataSize"].GetValue()
	}

	for key, v := range values {
		// collectTime is spent waiting for the operators below.
		if d := duration(v); d > 0 && !isFused && key != "collectTime" {
			metrics.Time = max(0, metrics.Time) + d
		}
	}

	for _, note := range notes {
		if v := values[note.key]; v.GetValue() > 0 && v.Kind == "size" {
			metrics.Notes = append(metrics.Notes, fmt.Sprintf(note.format, humanize.IBytes(uint64(v.Value))))
		} else if v.GetValue() > 0 {
			metrics.Notes = append(metrics.Notes, fmt.Sprintf(note.format, humanize.Comma(v.Value)))
		}
	}
	return metrics
}

func duration(v *pb.Metrics_Value) time.Duration {
	switch v.GetKind() {
	case "timing":
		return time.Duration(max(0, v.Value)) * time.Millisecond
	case "nsTiming":
		return time.Duration(max(0, v.Value))
	default:
		return 0
	}
}

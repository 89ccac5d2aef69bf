package backend

import "time"

// Stage is a step on the way from a statement's text to the plan that runs.
type Stage int

// The stages, in their order.
const (
	Parsed Stage = iota
	Analyzed
	Optimized
	Physical
)

// String returns the stage's name in lower case.
func (s Stage) String() string {
	return [...]string{"parsed", "analyzed", "optimized", "physical"}[s]
}

// Question asks how a statement, or the bare name of a table, is compiled.
type Question struct {
	SQL     string
	Through Stage    // the last plan wanted
	Without []string // rules to leave out
	// Run executes the query, drops its rows, and measures each operator. It implies the Physical stage.
	Run bool
	// Tokens and Syntax each ask for that alone, in place of plans.
	Tokens, Syntax bool
	// Trace, Cost and Codegen each say what is wanted most, for a back end that cannot give all of it at once.
	Trace, Cost, Codegen bool
}

// Explanation is how a statement was compiled.
type Explanation struct {
	// SQL is the statement, and then the views that it reads, without their secrets. It is empty for Spark's plans.
	SQL       string
	Tokens    []Token
	Syntax    *Syntax
	Plans     []Plan     // in the order of their stages
	Steps     []Step     // in the order in which they were taken
	Pipelines []Pipeline // in the order in which they run
	Costed    bool       // its estimates and alternatives are what was asked for
	Run       *Run       // nil unless the query was run
}

// Token is a word or a sign of a statement.
type Token struct {
	Kind, Text   string
	Line, Column int  // from one
	Hidden       bool // space or a comment, which the parser does not see
}

// Syntax is a node of a parse tree: a rule of the grammar with its parts, or a token with its text.
type Syntax struct {
	Name, Text string
	Parts      []*Syntax
}

// Plan is a statement as one stage left it.
type Plan struct {
	Stage Stage
	Root  *Node
}

// Node is an operator in a plan.
type Node struct {
	Text       string // its line in Spark's notation, such as "Filter (id#0 > 5)"
	Marks      []Mark // the parts of Text that have a meaning of their own, in order
	Subqueries []*Node
	Children   []*Node

	Caption      string    // if set, the little that tells it from its namesakes, such as a scan's table
	Source       string    // the pieces of SQL that it came from, if any
	Places       []Place   // of those pieces, in order
	Columns      []string  // each as "name: type"; none until it is resolved
	Estimate     *Estimate // nil before optimization
	Alternatives []Alternative
	Metrics      *Metrics // nil unless it was run
}

// Place is the bytes [Start, End) of an Explanation's SQL.
type Place struct{ Start, End int }

// Mark is the bytes [Start, End) of an operator's line, and what they are.
type Mark struct {
	Kind       MarkKind
	Start, End int
}

// MarkKind is what a part of an operator's line is.
type MarkKind uint8

// The kinds of mark.
const (
	PipelineMark   MarkKind = iota // "*(1) ", before an operator that is fused into a pipeline
	OperatorMark                   // "Filter", with a leading ' if it is not resolved
	IDMark                         // the #3L of id#3L
	UnresolvedMark                 // 'id, a name that is not resolved yet
)

// Unknown stands for an operator's rows or time where Spark has not measured or estimated them.
const Unknown = -1

// Estimate is what the planner expects an operator to give.
type Estimate struct{ Rows, Bytes float64 }

// Alternative is a way to run an operator that the planner weighed.
type Alternative struct {
	Text   string
	Cost   float64
	Chosen bool
}

// Metrics is what an operator did when it ran.
type Metrics struct {
	Rows                    int64
	Time                    time.Duration // its own, summed over all workers
	TimedAbove              bool          // it ran as part of the operator above, whose Time includes its own
	PeakBytes, SpilledBytes int64
	Counts                  []string // of its work, such as "read 3 of 5 files"
	Notes                   []string // whatever else was measured, such as "1.0 MiB shuffled"
}

// Step is one change to the plan: an application of a rule, or the resolving of an operator.
type Step struct {
	Stage         Stage // the one that the step works towards
	Batch, Rule   string
	Iteration     int    // of its batch, from one
	Purpose       string // what the rule does, as a sentence
	Before, After *Node
	Elapsed       time.Duration
}

// Pipeline is operators that are compiled into one program, from a source to a sink.
type Pipeline struct {
	Number int
	After  []int // the pipelines whose results it reads
	Parts  []PipelinePart
}

// PipelinePart is an operator of a pipeline, and the vector loops that it runs on each batch.
type PipelinePart struct {
	Operator string
	Marks    []Mark  // of Operator
	Places   []Place // of the SQL that it came from
	Loops    []string
}

// Run is the outcome of running a query to measure it.
type Run struct {
	Rows     int64
	Elapsed  time.Duration
	Findings []Finding // the harmless ones last
	Engine   string    // which ran it, if not the embedded one
}

// Finding is something that a run shows to be worth changing.
type Finding struct {
	Title    string // its kind, such as "Skewed join key"
	Evidence string // what was measured, and why that hurts
	Advice   string // what to change
	OnSpark  bool   // it holds on Spark too, and not only on the embedded engine
	Harmless bool   // as the query and its tables stand, and so it is a note, not a warning
	Operator *Node  // of the physical plan; nil for a hint that reached none
	Places   []Place
}

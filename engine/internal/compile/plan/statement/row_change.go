package statement

import "matchbook/engine/internal/compile/plan"

// Target is the table whose rows a statement changes.
type Target struct {
	Table Name
	Alias string // or empty
}

// With is the WITH clause before a statement. An absent one has no CTEs.
type With struct {
	plan.Origin
	CTEs      []plan.CTE
	Recursive bool
}

// Over returns a parsed query with the clause's names in scope.
func (w With) Over(query plan.Node) plan.Node {
	if len(w.CTEs) == 0 {
		return query
	}
	return &plan.UnresolvedWith{Origin: w.Origin, CTEs: w.CTEs, Recursive: w.Recursive, Child: query}
}

// Assignment gives a value to a column, or to a field inside one. DEFAULT arrives as a plan.Name.
type Assignment struct {
	Column Name
	Value  plan.Expr
}

// Delete is DELETE FROM.
type Delete struct {
	placed
	With   With
	Target Target
	Where  plan.Expr // nil for every row
}

// Update is UPDATE.
type Update struct {
	placed
	With        With
	Target      Target
	Assignments []Assignment
	Where       plan.Expr // nil for every row
}

// Merge is MERGE INTO. Of each list of clauses, a row takes the first whose condition holds.
type Merge struct {
	placed
	With            With
	Target          Target
	Source          plan.Node
	On              plan.Expr
	SchemaEvolution bool

	Matched            []MergeClause // pairs of rows
	NotMatched         []MergeClause // rows of the source alone
	NotMatchedBySource []MergeClause // rows of the target alone
}

// MergeClause is one WHEN ... THEN of a Merge.
type MergeClause struct {
	plan.Origin
	Condition   plan.Expr // nil for every row, which only the last of a list may be
	Action      MergeAction
	AllColumns  bool   // SET * or INSERT *, in place of Assignments
	Except      []Name // the columns that * leaves out
	Assignments []Assignment
}

// MergeAction is what a MergeClause does.
type MergeAction uint8

// The actions.
const (
	DeleteAction MergeAction = iota
	UpdateAction
	InsertAction
)

package statement

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// DeclareVariable is DECLARE [OR REPLACE] VARIABLE. It has a Type, a Default or both.
type DeclareVariable struct {
	placed
	Variables []Name
	Replace   bool
	Type      *types.Type
	Default   *Expression
}

// DropVariable is DROP TEMPORARY VARIABLE.
type DropVariable struct {
	placed
	Variable Name
	IfExists bool
}

// SetVariable is SET VAR, or SET in a script. It assigns either Values or the one row of Query.
type SetVariable struct {
	placed
	Variables []Name
	Values    []plan.Expr // DEFAULT is the unresolved column of that name, as in INSERT
	Query     plan.Node
}

// ExecuteImmediate is EXECUTE IMMEDIATE.
type ExecuteImmediate struct {
	placed
	SQL   plan.Expr
	Into  []Name
	Using []Argument
}

// Argument is a value for a parameter. Name is its alias, or else the name of the variable it is, or empty.
type Argument struct {
	Name  string
	Value plan.Expr
}

// Deferred is a part of a script that is built each time it is reached,
// because IDENTIFIER() in it may read the script's variables.
type Deferred[T any] func() (T, error)

// Step is a statement in a script that is not control flow.
type Step struct {
	placed
	Build Deferred[Statement]
}

// Block is BEGIN ... END. Labels are in lower case, and empty if absent.
type Block struct {
	placed
	Label    string
	Handlers []Handler
	Body     []Statement
}

// Handler is DECLARE EXIT HANDLER. Conditions declared by the script are given by their SQLSTATE.
type Handler struct {
	Classes      []string // error classes, in upper case
	States       []string // SQLSTATEs
	AnyException bool     // SQLEXCEPTION
	NotFound     bool
	Body         Statement
}

// If is IF ... ELSEIF ... ELSE, or either form of the CASE statement.
type If struct {
	placed
	Branches []Branch
	Else     []Statement
}

// Branch runs Body if Condition is true.
type Branch struct {
	Condition Deferred[plan.Expr]
	Body      []Statement
}

// Loop is WHILE, which has While; REPEAT, which has Until; or LOOP, which has neither.
type Loop struct {
	placed
	Label        string
	While, Until Deferred[plan.Expr]
	Body         []Statement
}

// For is FOR [Variable AS] Query DO Body.
type For struct {
	placed
	Label    string
	Variable string
	Query    Deferred[plan.Node]
	Body     []Statement
}

// Jump is LEAVE or ITERATE. The parser has checked that Label encloses it.
type Jump struct {
	placed
	Label   string
	Iterate bool
}

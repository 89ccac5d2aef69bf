// Package translate turns the messages of Spark Connect into the unresolved plans and statements that the parser
// makes of SQL. From there they take the one path of every statement.
package translate

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/unwind"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// The limits of one plan. A subquery counts for each place where it is used.
const (
	MaxDepth = 2000      // relations and expressions, one inside another
	maxParts = 1_000_000 // relations and expressions in all
)

// InvalidPlanClass is the class of the error for a message that no client should send.
const InvalidPlanClass = "INVALID_PLAN_INPUT"

// Translator serves one request, and must be closed. Its private methods fail by unwinding to the public ones.
type Translator struct {
	// Observations are those of each df.observe in a query that is run, or in a command that writes.
	Observations []*pb.Observation
	// IsMisparsed is set if the translator failed because some SQL did not parse.
	IsMisparsed bool

	scope      *query.Scope
	holdings   *Holdings
	references map[int64]*pb.Relation // what subqueries may name
	restores   []func()               // take back the names that were lent
	observes   bool
	depth      int
	parts      int
}

// New returns a translator for one statement of the session that has the holdings.
func New(scope *query.Scope, holdings *Holdings) *Translator {
	holdings.python.Configure(pythonSettings(scope.Settings))
	return &Translator{scope: scope, holdings: holdings, references: map[int64]*pb.Relation{}}
}

// Close takes back the names that were lent to the statement.
func (t *Translator) Close() {
	for _, restore := range slices.Backward(t.restores) {
		restore()
	}
	t.restores = nil
}

// Relation returns a parsed plan. As in Spark, a command among its relations is carried out now.
func (t *Translator) Relation(r *pb.Relation) (plan.Node, error) {
	return attempt(func() plan.Node { return t.relation(r) })
}

// Lend has a name stand for a relation until the translator is closed, unless a table or a view has that name.
func (t *Translator) Lend(name string, r *pb.Relation) error {
	parsed, err := t.Relation(r)
	if err != nil {
		return err
	}
	view, err := t.scope.FrameView(catalog.Name{}, parsed)
	if err != nil {
		return err
	}
	t.restores = append(t.restores, t.scope.Catalog.Results.Lend(view, name))
	return nil
}

// enter counts a part of the plan until leave is called.
func (t *Translator) enter() {
	t.depth++
	t.parts++
	if t.depth > MaxDepth {
		fail(sqlerr.New("FAILED_TO_PARSE_TOO_COMPLEX", "The plan is nested more than %d deep.", MaxDepth).
			WithHint("Add many columns with one withColumns, or cut the plan short with checkpoint()."))
	}
	if t.parts > maxParts {
		reject("FAILED_TO_PARSE_TOO_COMPLEX", "The plan has more than %d parts.", maxParts)
	}
	check(t.scope.Context.Err())
}

func (t *Translator) leave() { t.depth-- }

type failure struct{ Err error }

func attempt[T any](work func() T) (T, error) { return unwind.Catch[failure](work) }

func fail(err error) { panic(failure{err}) }

func check(err error) {
	if err != nil {
		fail(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func reject(class, format string, args ...any) { fail(sqlerr.New(class, format, args...)) }

func invalid(format string, args ...any) { reject(InvalidPlanClass, format, args...) }

func refuse(feature string, args ...any) { fail(sqlerr.NotImplemented(feature, args...)) }

// unknown returns the error for a message in which nothing is set that we know. Features names others by their numbers.
func unknown(m proto.Message, kind string, features map[protowire.Number]string) error {
	fields := m.ProtoReflect().GetUnknown()
	if len(fields) == 0 {
		return sqlerr.New(InvalidPlanClass, "The plan lacks a %s.", kind)
	}
	for len(fields) > 0 {
		number, _, size := protowire.ConsumeField(fields) // which has been read once already
		if feature := features[number]; feature != "" {
			return sqlerr.NotImplemented("%s", feature)
		}
		fields = fields[size:]
	}
	return sqlerr.NotImplemented("this kind of %s", kind)
}

// Package python runs the Python UDFs of a Spark Connect session, in worker processes that take Arrow batches.
package python

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// UDF is a function as PySpark sends it.
type UDF struct {
	Name          string
	Command       []byte // the cloudpickle of the function and its return type
	EvalType      int32
	PythonVersion string // such as 3.12
	Returns       *types.Type
	Deterministic bool
}

// PySpark's PythonEvalType numbers the kinds of UDF.
const (
	plain           = 100
	arrowOptimized  = 101
	pandasScalar    = 200
	pandasAggregate = 202
	pandasIterator  = 204
	arrowScalar     = 250
	arrowIterator   = 251
	arrowAggregate  = 252
)

func (u UDF) isIterator() bool { return u.EvalType == pandasIterator || u.EvalType == arrowIterator }

// definition is a UDF of a session.
type definition struct {
	UDF
	workers *Workers
	digest  [sha256.Size]byte
}

// Define returns the descriptor of a UDF. Python starts only when a row reaches it.
func (w *Workers) Define(u UDF) (*fn.Def, error) {
	d := &definition{UDF: u, workers: w, digest: sha256.Sum256(u.Command)}
	def := &fn.Def{Name: u.Name, Doc: "A Python UDF.", Open: true, Overload: d.overload}
	switch u.EvalType {
	case plain, arrowOptimized, pandasScalar, pandasIterator, arrowScalar, arrowIterator:
	case pandasAggregate, arrowAggregate:
		def.Aggregate = &fn.Aggregate{}
	default:
		return nil, sqlerr.NotImplemented("the kind of Python function that `%s` is (eval type %d)", u.Name, u.EvalType)
	}
	d.Returns = withoutLengths(u.Returns)
	return def, nil
}

// withoutLengths returns t with STRING for CHAR and VARCHAR, whose lengths Spark does not hold a UDF to.
func withoutLengths(t *types.Type) *types.Type {
	return mapLeaves(t, func(leaf *types.Type) *types.Type {
		if leaf.Kind == types.StringKind {
			return types.Collated(leaf.Collation)
		}
		return leaf
	})
}

func mapLeaves(t *types.Type, change func(*types.Type) *types.Type) *types.Type {
	switch t.Kind {
	case types.ArrayKind:
		return types.Array(mapLeaves(t.Elem, change), t.ElemNull)
	case types.MapKind:
		return types.Map(mapLeaves(t.Key, change), mapLeaves(t.Elem, change), t.ElemNull)
	case types.StructKind:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = mapLeaves(fields[i].Type, change)
		}
		return types.Struct(fields...)
	default:
		return change(t)
	}
}

// usage is a UDF with what one place in a query adds to it.
type usage struct {
	*definition
	keywords []string // of the last arguments
	settings Settings
}

// overload returns a descriptor for one call, whose arguments have lost their keywords to it.
func (d *definition) overload(s *fn.Site) *fn.Def {
	u := &usage{definition: d, keywords: d.takeKeywords(s), settings: d.workers.currentSettings()}
	def := &fn.Def{
		Name:     u.identity(),
		Args:     fn.Args(fn.Repeated(fn.Optional(fn.Any))),
		Result:   fn.Returns(d.Returns),
		Spelling: u.spell,
		Random:   !d.Deterministic,
		External: true,
	}
	if d.EvalType == pandasAggregate || d.EvalType == arrowAggregate {
		def.Aggregate = &fn.Aggregate{New: u.accumulator, OrderSensitive: true}
	} else {
		def.Impl = u.body
	}
	if s.Distinct {
		s.Fail(sqlerr.New("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
			"`%s` does not take DISTINCT.", d.Name))
	}
	return def
}

func (d *definition) takeKeywords(s *fn.Site) (keywords []string) {
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		named, isNamed := arg.(*plan.NamedArg)
		switch {
		case !isNamed && len(keywords) > 0:
			s.Fail(sqlerr.New("UNEXPECTED_POSITIONAL_ARGUMENT",
				"In a call of `%s`, an argument without a name follows a named one.", d.Name))
		case !isNamed:
		case slices.Contains(keywords, named.Name):
			s.Fail(sqlerr.New("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
				"`%s` is given `%s` twice.", d.Name, named.Name))
		case d.isIterator():
			s.Fail(sqlerr.New("NAMED_PARAMETERS_NOT_SUPPORTED", "`%s` takes its arguments by position only.", d.Name))
		default:
			keywords = append(keywords, named.Name)
			s.Args[i] = named.Value
		}
	}
	return keywords
}

// identity is the name by which plans tell calls apart, and which no built-in function has.
// It is the same for a UDF that is sent twice, and differs for two that only share a name.
func (u *usage) identity() string {
	settings := u.settings
	settings.Processes = 0
	all := fmt.Appendf(nil, "%x %d %t %q %v", u.digest, u.EvalType, u.Deterministic, u.keywords, settings)
	return fmt.Sprintf("python %x", sha256.Sum256(all))
}

func (u *usage) spell(_ *plan.Call, args []string, _ plan.Style) string {
	args = slices.Clone(args)
	for i, keyword := range u.keywords {
		at := len(args) - len(u.keywords) + i
		args[at] = keyword + " => " + args[at]
	}
	return u.Name + "(" + strings.Join(args, ", ") + ")"
}

package fn

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Binder is what binding a call needs from its surroundings.
type Binder struct {
	Env    plan.Env
	Lookup func(name string) *Def
	// Fold evaluates a foldable expression.
	Fold func(plan.Expr) (any, error)
	// Lambda resolves a lambda's body, given its parameters' types. It is nil outside the analyzer.
	Lambda func(l *plan.UnresolvedLambda, params []*types.Type) *plan.Lambda
}

// Site is a call that is being bound. Its methods remember the first error, and go on with a
// harmless stand-in, so that a Prepare, Result or Rewrite reads as one expression.
type Site struct {
	Binder
	plan.Origin
	Name string // as called, in lower case
	Args []plan.Expr

	Nameless bool // as in plan.UnresolvedCall

	// An aggregate's or window function's modifiers.
	Distinct, IgnoreNulls bool
	Order                 []*plan.SortOrder

	err error
}

// Bind resolves a call of def. An aggregate or a window function gives a *plan.AggCall, unless it is rewritten.
func (s *Site) Bind(def *Def) (plan.Expr, error) {
	e := s.bind(def)
	return e, sqlerr.At(s.err, s.At)
}

func (s *Site) bind(def *Def) plan.Expr {
	if !def.Open {
		s.Apply(def.Args)
	}
	if s.err != nil {
		return nil
	}
	if def.Overload != nil {
		if chosen := def.Overload(s); chosen != nil && s.err == nil {
			return s.bind(chosen)
		}
	}
	s.collate(def.Collation)
	if def.Prepare != nil && s.err == nil {
		s.Fail(def.Prepare(s))
	}
	if s.err != nil {
		return nil
	}

	call := &plan.Call{
		Origin:   s.Origin,
		Fn:       def,
		Name:     s.Name,
		Nameless: s.Nameless,
		Args:     slices.Clone(s.Args),
		Null:     def.Null,
		Env:      s.Env,
		Traits: plan.Traits{
			Name: def.Name, Random: def.Random, Contextual: def.Contextual, InputFile: def.InputFile,
			External: def.External,
		},
	}
	if def.Rewrite != nil {
		impl := def.Rewrite(s)
		if s.err != nil {
			return impl
		}
		impl = keepingAggregates(impl, s.Args)
		if def.Inline {
			return impl
		}
		call.T = impl.Type()
		return &plan.Replaced{Origin: s.Origin, Shown: call, Impl: impl}
	}
	call.T = def.Result(s)
	call.Args = s.Args // which Result may have folded
	if s.err != nil {
		return nil
	}
	if def.Impl == nil {
		call.Traits.CanFail = def.External
		call.Traits.OrderSensitive = def.Aggregate != nil && def.Aggregate.OrderSensitive
		return &plan.AggCall{
			Origin: s.Origin, Call: call, Distinct: s.Distinct, IgnoreNulls: s.IgnoreNulls, Order: s.Order,
		}
	}
	body := def.Impl(call)
	call.Traits.Strict = body.Strict
	call.Traits.CanFail = body.CanFail && s.Env.Mode != plan.Try
	nullsErrors := body.CanFail && s.Env.Mode == plan.Try
	if body.Total && !nullsErrors && call.Null == plan.MaybeNull {
		call.Null = plan.NullIfArgIs
	}
	return call
}

// Apply checks and coerces the arguments by a signature.
func (s *Site) Apply(sig Signature) {
	args, err := sig.arrange(s.Name, s.Args)
	if err != nil {
		s.Fail(err)
		return
	}
	s.Args = args
	for i := range args {
		p := sig[min(i, len(sig)-1)]
		if s.Type(i) == nil && p.Accepts.Label != Function.Label {
			s.Fail(sqlerr.New("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
				"`%s` takes no lambda there.", s.Name))
		}
		s.Require(i, p.Accepts)
		if p.Constant && s.err == nil {
			s.Value(i)
		}
	}
}

// Fail records err, unless it is nil or an earlier error stands.
func (s *Site) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err returns the first error recorded.
func (s *Site) Err() error { return s.err }

// Type returns the type of argument i.
func (s *Site) Type(i int) *types.Type { return s.Args[i].Type() }

// Rules returns the coercion rules in force.
func (s *Site) Rules() coerce.Rules { return coerce.Rules{ANSI: s.Env.ANSI} }

// Require coerces argument i to a type that is accepted.
func (s *Site) Require(i int, accepts Accepts) {
	if accepts.Coerce == nil || s.Type(i) == nil {
		return
	}
	to := accepts.Coerce(s.Rules(), s.Type(i))
	if to == nil {
		s.Fail(s.WrongType(i, accepts.Label))
		return
	}
	s.CastArg(i, to)
}

// CastArg casts argument i implicitly.
func (s *Site) CastArg(i int, to *types.Type) { s.Args[i] = s.Cast(s.Args[i], to) }

// Cast returns e implicitly cast to a type, or e itself if it has that type.
func (s *Site) Cast(e plan.Expr, to *types.Type) plan.Expr { return ImplicitCast(s.Env, e, to) }

// ImplicitCast returns e cast to a type in the session's mode, or e itself if it has that type.
func ImplicitCast(env plan.Env, e plan.Expr, to *types.Type) plan.Expr {
	if e.Type().Equal(to) {
		return e
	}
	env.Mode = env.SessionMode()
	return &plan.Cast{Origin: plan.Origin{At: e.Span()}, Child: e, To: to, Env: env}
}

// Value folds argument i to a Literal and returns its boxed value.
func (s *Site) Value(i int) any {
	if literal, ok := s.Args[i].(*plan.Literal); ok {
		return literal.Value
	}
	if !plan.Foldable(s.Args[i]) {
		s.Fail(s.Mismatch("NON_FOLDABLE_INPUT", "argument %d must be a constant", i+1))
		return nil
	}
	value, err := s.Fold(s.Args[i])
	s.Fail(err)
	s.Args[i] = &plan.Literal{
		Origin: plan.Origin{At: s.Args[i].Span()}, Value: value, T: s.Type(i), Zone: s.Env.Zone, Folded: s.Args[i],
	}
	return value
}

// Validate has argument i, a string, checked on its own. A try_ function gives NULL for bad data, but a
// bad pattern or zone is still an error.
func (s *Site) Validate(i int, what string, check func(string) error) {
	def := &Def{
		Name:     "valid " + what,
		Args:     Args(Any),
		Result:   SameAs(0),
		Spelling: Template("%s"),
		Impl: PerCall(func(*plan.Call) Impl {
			checked := Memo(func(text string) (string, error) { return text, check(text) })
			return Checked1(checked).Total()
		}),
	}
	mode := s.Env.Mode
	s.Env.Mode = plan.ANSI
	s.Args[i] = s.CallDef(def, s.Args[i])
	s.Env.Mode = mode
}

// Call binds a call of another built-in function, in this site's Env.
func (s *Site) Call(name string, args ...plan.Expr) plan.Expr {
	return s.CallDef(s.Lookup(name), args...)
}

// CallDef is Call for a descriptor at hand.
func (s *Site) CallDef(def *Def, args ...plan.Expr) plan.Expr {
	if s.err == nil {
		inner := &Site{Binder: s.Binder, Origin: s.Origin, Name: def.Name, Nameless: true, Args: args}
		if e := inner.bind(def); inner.err == nil {
			return e
		}
		s.Fail(inner.err)
	}
	return Null()
}

// Arity returns how many parameters argument i has, if it is a lambda, and otherwise 0.
func (s *Site) Arity(i int) int {
	switch l := s.Args[i].(type) {
	case *plan.UnresolvedLambda:
		return len(l.Params)
	case *plan.Lambda:
		return len(l.Params)
	default:
		return 0
	}
}

// BindLambda resolves argument i as a lambda with parameters of the given types. Any other
// expression becomes a lambda that ignores them.
func (s *Site) BindLambda(i int, params ...*types.Type) {
	switch l := s.Args[i].(type) {
	case *plan.Lambda:
	case *plan.UnresolvedLambda:
		if len(l.Params) != len(params) {
			s.Fail(sqlerr.New("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
				"`%s` gives its lambda %d argument(s), but the lambda takes %d.", s.Name, len(params), len(l.Params)))
			s.Args[i] = &plan.Lambda{Body: plan.Lit(nil, types.Null)}
			return
		}
		s.Args[i] = s.Lambda(l, params)
	default:
		s.Args[i] = &plan.Lambda{Body: l}
	}
}

// Mismatch returns a DATATYPE_MISMATCH error of the given subclass about this call.
func (s *Site) Mismatch(subclass, format string, args ...any) error {
	written := slice.Map(s.Args, plan.AsWritten)
	call := s.Name + "(" + strings.Join(written, ", ") + ")"
	if isOperator := strings.Trim(s.Name, "+-*/%<=>&|^") == ""; isOperator && len(written) == 2 {
		call = written[0] + " " + s.Name + " " + written[1]
	} else if s.Name == "when" {
		call = "CASE"
	}
	return sqlerr.New("DATATYPE_MISMATCH."+subclass, "In %s, %s.", call, fmt.Sprintf(format, args...))
}

// WrongType returns the error for argument i not being what is wanted.
func (s *Site) WrongType(i int, wanted string) error {
	return s.Mismatch("UNEXPECTED_INPUT_TYPE", "argument %d must be %s, but is %s", i+1, wanted, s.Type(i).SQL())
}

// keepingAggregates returns a rewritten call that still has an aggregate if its arguments do, in a branch that is never
// taken. So the query of typeof(sum(x)) has one row, though it needs no sum.
func keepingAggregates(impl plan.Expr, args []plan.Expr) plan.Expr {
	at := slices.IndexFunc(args, tree.Has[*plan.AggCall])
	if at < 0 || tree.Has[*plan.AggCall](impl) {
		return impl
	}
	never := &plan.And{Left: plan.Lit(false, types.Boolean), Right: &plan.IsNull{Child: args[at]}}
	return plan.If(never, impl, impl)
}

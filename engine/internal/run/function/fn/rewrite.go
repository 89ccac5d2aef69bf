package fn

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Int returns an INT literal.
func Int(n int32) *plan.Literal { return plan.Lit(n, types.Int) }

// Text returns a STRING literal.
func Text(s string) *plan.Literal { return plan.Lit(s, types.String) }

// Null returns the untyped NULL.
func Null() *plan.Literal { return plan.Lit(nil, types.Null) }

// Convert returns e cast to a type in this site's mode, where Cast uses the session's.
func (s *Site) Convert(e plan.Expr, to *types.Type) plan.Expr {
	if e.Type().Equal(to) {
		return e
	}
	return &plan.Cast{Origin: s.Origin, Child: e, To: to, Env: s.Env}
}

// Unify casts the listed arguments, or all for none, to the type that common finds for them.
func (s *Site) Unify(common func(...*types.Type) *types.Type, positions ...int) error {
	if positions == nil {
		for i := range s.Args {
			positions = append(positions, i)
		}
	}
	found := slice.Map(positions, s.Type)
	t := common(found...)
	if t == nil {
		return s.Mismatch("DATA_DIFF_TYPES", "the types %v have nothing in common", found)
	}
	for _, at := range positions {
		s.CastArg(at, t)
	}
	return nil
}

// RequireOrder returns an error unless values of t can be compared.
func (s *Site) RequireOrder(t *types.Type) error {
	if t.Orderable() {
		return nil
	}
	return s.Mismatch("INVALID_ORDERING_TYPE", "values of %s cannot be compared", t.SQL())
}

const maxCopiedNodes = 200

// Let returns the expression that body makes of value, which is computed only once if it is random,
// or so large that copies of it, nested, would grow without bound.
func (s *Site) Let(value plan.Expr, body func(value plan.Expr) plan.Expr) plan.Expr {
	if !tree.Exceeds(value, maxCopiedNodes) && plan.Deterministic(value) {
		return body(value)
	}
	// No statement hands out this id, and a Let within a Let never refers to the outer one.
	drawn := &plan.LambdaVar{ID: math.MinInt32, Name: "drawn", T: value.Type()}
	return s.CallDef(let, value, &plan.Lambda{Params: []*plan.LambdaVar{drawn}, Body: body(drawn)})
}

var let = &Def{
	Name:   "with",
	Args:   Args(Any, Any),
	Result: SameAs(1),
	Impl: Columns(func(in Input, out *vec.Vector) error {
		result, err := in.Lambdas[1](vec.Identity(in.Len), in.Args[0])
		if err == nil {
			out.Alias(result)
		}
		return err
	}),
}

// DecimalFor returns the DECIMAL as which a number meets another DECIMAL. A whole literal takes
// only the digits that it has.
func DecimalFor(e plan.Expr) *types.Type {
	literal, ok := e.(*plan.Literal)
	if ok && literal.T.IsIntegral() && literal.T.Kind != types.ByteKind && literal.Value != nil {
		return types.Decimal(len(strings.TrimPrefix(fmt.Sprint(literal.Value), "-")), 0)
	}
	return decimal.TypeFor(e.Type())
}

// SameShape reports whether two types are equal but for the names of their fields.
func SameShape(a, b *types.Type) bool {
	switch {
	case a.Kind != b.Kind || !a.IsNested():
		return a.Equal(b)
	case a.Kind == types.StructKind:
		return slices.EqualFunc(a.Fields, b.Fields, func(f, g types.Field) bool { return SameShape(f.Type, g.Type) })
	default:
		return SameShape(a.Elem, b.Elem) && (a.Key == nil || SameShape(a.Key, b.Key))
	}
}

// Nullable returns t with NULLs allowed throughout.
func Nullable(t *types.Type) *types.Type {
	relaxed := *t
	if t.Elem != nil {
		relaxed.Elem = Nullable(t.Elem)
		relaxed.ElemNull = true
	}
	relaxed.Fields = nil
	for _, f := range t.Fields {
		relaxed.Fields = append(relaxed.Fields, types.Field{Name: f.Name, Type: Nullable(f.Type), Nullable: true})
	}
	return &relaxed
}

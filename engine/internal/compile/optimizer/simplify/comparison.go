package simplify

import (
	"math"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// againstConstant reads a comparison as "operand op value". Both are nil if neither side is a literal.
func againstConstant(e *plan.Compare) (op plan.Op, operand plan.Expr, value *plan.Literal) {
	if value, ok := e.Right.(*plan.Literal); ok {
		return e.Op, e.Left, value
	}
	if value, ok := e.Left.(*plan.Literal); ok {
		return e.Op.Flip(), e.Right, value
	}
	return e.Op, nil, nil
}

var optimizeIn = rule.Exprs("OptimizeIn",
	"Drops repeated values from an IN list, and turns a list of one into an equality.",
	func(_ *rule.Ctx, e *plan.In) plan.Expr {
		if len(e.List) == 1 && !e.Value.Type().IsNested() {
			return &plan.Compare{Origin: e.Origin, Op: plan.Eq, Left: e.Value, Right: e.List[0]}
		}
		if list := plan.Unique(e.List); len(list) < len(e.List) && plan.Deterministic(e.List...) {
			return &plan.In{Origin: e.Origin, Value: e.Value, List: list}
		}
		return e
	})

var simplifyBinaryComparison = rule.Exprs("SimplifyBinaryComparison",
	"Settles the comparison of a value with itself, and drops that of a condition with true or false.",
	func(_ *rule.Ctx, e *plan.Compare) plan.Expr {
		if op, operand, value := againstConstant(e); op == plan.Eq && value != nil {
			switch value.Value {
			case true:
				return operand
			case false:
				return not(operand)
			}
		}
		if e.Nullable() || !plan.Equal(e.Left, e.Right) || !plan.Deterministic(e) {
			return e
		}
		return plan.Lit(e.Op != plan.Lt && e.Op != plan.Gt, types.Boolean)
	})

var simplifyCasts = rule.Exprs("SimplifyCasts",
	"Drops a cast to the type that the value already has.",
	func(_ *rule.Ctx, e *plan.Cast) plan.Expr {
		if e.To.IsNested() || !e.To.Equal(e.Child.Type()) {
			return e
		}
		return e.Child
	})

var unwrapCastInBinaryComparison = rule.Exprs("UnwrapCastInBinaryComparison",
	"Converts the constant rather than the column, so that a scan can apply the comparison.",
	func(_ *rule.Ctx, e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Compare:
			op, operand, value := againstConstant(e)
			if narrow := unwrap(operand, value); narrow != nil {
				return &plan.Compare{Origin: e.Origin, Op: op, Left: narrow[0], Right: narrow[1]}
			}
			if bounds := unwrapDay(e.Origin, op, operand, value); bounds != nil {
				return bounds
			}
		case *plan.In:
			if narrow := unwrap(e.Value, e.List...); narrow != nil {
				return e.WithChildren(narrow)
			}
		}
		return e
	})

// unwrap returns what a widening cast converts, followed by the constants in its type.
// It is nil unless all of them fit.
func unwrap(operand plan.Expr, constants ...plan.Expr) []plan.Expr {
	widening, ok := operand.(*plan.Cast)
	if !ok || !slice.All(constants, build.Is[*plan.Literal]) {
		return nil
	}
	from := widening.Child.Type()
	to := widening.To
	if !isExact(from) || !isExact(to) || !coerce.Lossless(from, to) {
		return nil
	}

	try := widening.Env
	try.Mode = plan.Try
	narrowed := []plan.Expr{widening.Child}
	for _, constant := range plan.As[*plan.Literal](constants) {
		narrow, err := cast.Value(constant.Value, constant.T, from, try)
		if err != nil {
			return nil
		}
		if back, err := cast.Value(narrow, from, constant.T, try); err != nil || back != constant.Value {
			return nil
		}
		narrowed = append(narrowed, &plan.Literal{Origin: constant.Origin, Value: narrow, T: from})
	}
	return narrowed
}

// unwrapDay turns a comparison of a timestamp's date into comparisons of the timestamp with the ends of that day.
// It returns nil for any other.
func unwrapDay(at plan.Origin, op plan.Op, operand plan.Expr, date *plan.Literal) plan.Expr {
	toDate, ok := operand.(*plan.Cast)
	if !ok || toDate.To.Kind != types.DateKind || op == plan.EqNullSafe || !plan.Deterministic(toDate) {
		return nil
	}
	timestamp := toDate.Child
	t := timestamp.Type()
	day, isDay := date.Value.(int32)
	if !isDay || day == math.MaxInt32 || t.Kind != types.TimestampKind && t.Kind != types.TimestampNTZKind {
		return nil
	}

	var ends [2]*plan.Literal
	for i := range ends {
		midnight, err := cast.Value(day+int32(i), types.Date, t, toDate.Env)
		if err != nil || midnight == nil {
			return nil
		}
		ends[i] = &plan.Literal{Origin: date.Origin, Value: midnight, T: t, Zone: toDate.Env.Zone}
	}
	compare := func(op plan.Op, end *plan.Literal) plan.Expr {
		return &plan.Compare{Origin: at, Op: op, Left: timestamp, Right: end}
	}
	switch op {
	case plan.Eq:
		return plan.AllOf(compare(plan.Ge, ends[0]), compare(plan.Lt, ends[1]))
	case plan.Gt:
		return compare(plan.Ge, ends[1])
	case plan.Le:
		return compare(plan.Lt, ends[1])
	default:
		return compare(op, ends[0])
	}
}

func isExact(t *types.Type) bool { return t.IsNumeric() && !t.IsFloating() }

package analyzer

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

func (s scope) windowCall(e *plan.UnresolvedCall, call *plan.AggCall) plan.Expr {
	written := e.Over
	if written == nil {
		written = s.windows[e.OverName]
		if written == nil {
			reject(e, "MISSING_WINDOW_SPECIFICATION", "No WINDOW clause defines `%s`.", e.OverName)
		}
	}
	if isGroupingCall(call) {
		reject(e, "UNSUPPORTED_EXPR_FOR_WINDOW", "`%s` takes no OVER.", call.Call.Name)
	}
	spec := plan.WindowSpec{Partition: s.exprs(written.Partition), Order: s.sortKeys(written.Order)}
	for _, key := range spec.Partition {
		if key.Type().Contains(func(t *types.Type) bool { return t.Kind == types.VariantKind }) {
			reject(key, "EXPRESSION_TYPE_IS_NOT_ORDERABLE",
				"Rows cannot be partitioned by a value of type %s.", key.Type().SQL())
		}
	}
	framed := len(spec.Order) > 0 || written.Frame != nil && !isWholePartition(written.Frame)
	aggregate := fn.Of(call.Call).Aggregate
	takesNoFrame := aggregate != nil && (aggregate.Unframed || aggregate.OrderSensitive && len(call.Order) > 0)
	if framed && takesNoFrame {
		reject(e, "INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC",
			"The window of `%s` can have neither ORDER BY nor a frame.", call.Call.Name)
	}
	spec.Frame = s.frame(e, call, written.Frame, spec.Order)
	windowed := &plan.WindowCall{Origin: e.Origin, Fn: call, Spec: spec}
	if tree.Has[*lateralRef](plan.Expr(windowed)) {
		reject(e, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW",
			"A window function cannot use an alias from the same SELECT list.")
	}
	return windowed
}

func isWholePartition(f *plan.Frame) bool {
	return f.Lower.Kind == plan.UnboundedPreceding && f.Upper.Kind == plan.UnboundedFollowing
}

func isSameFrame(a, b *plan.Frame) bool {
	return a.Rows == b.Rows && isSameBound(a.Lower, b.Lower) && isSameBound(a.Upper, b.Upper)
}

func isSameBound(a, b plan.Bound) bool {
	x, isCounted := rowsAhead(a)
	y, isOtherCounted := rowsAhead(b)
	return a == b || isCounted && isOtherCounted && x == y
}

// rowsAhead returns the offset of a bound that is an INT literal, negative if it precedes.
func rowsAhead(b plan.Bound) (int32, bool) {
	literal, ok := b.Offset.(*plan.Literal)
	if !ok {
		return 0, false
	}
	rows, ok := literal.Value.(int32)
	if b.Kind == plan.Preceding {
		return -rows, ok
	}
	return rows, ok
}

// frame returns the frame that a function implies, or the one written, or the default.
func (s scope) frame(at placed, call *plan.AggCall, written *plan.Frame, order []*plan.SortOrder) *plan.Frame {
	window := fn.Of(call.Call).Window
	if window != nil && fn.Of(call.Call).Aggregate == nil && len(order) == 0 {
		reject(at, "_LEGACY_ERROR_TEMP_1037", "`%s` needs an ORDER BY in its window.", call.Call.Name)
	}
	switch start := (plan.Bound{Kind: plan.UnboundedPreceding}); {
	case window != nil && window.Frame != nil:
		implied := window.Frame(call)
		if written != nil && !isSameFrame(written, implied) {
			class := "_LEGACY_ERROR_TEMP_1036"
			if implied.Lower.Offset != nil {
				class = "_LEGACY_ERROR_TEMP_1035"
			}
			reject(at, class, "`%s` has a frame of its own, and cannot take another.", call.Call.Name)
		}
		return implied
	case written != nil:
		return s.writtenFrame(at, written, order)
	case len(order) == 0:
		return &plan.Frame{Rows: true, Lower: start, Upper: plan.Bound{Kind: plan.UnboundedFollowing}}
	default:
		return &plan.Frame{Lower: start, Upper: plan.Bound{Kind: plan.CurrentRow}}
	}
}

func (s scope) writtenFrame(at placed, written *plan.Frame, order []*plan.SortOrder) *plan.Frame {
	const class = "DATATYPE_MISMATCH."
	if written.Lower.Kind == plan.UnboundedFollowing || written.Upper.Kind == plan.UnboundedPreceding {
		reject(at, class+"SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
			"A frame cannot start after, or end before, every row.")
	}
	if !written.Rows && len(order) == 0 && !isWholePartition(written) {
		reject(at, class+"RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs an ORDER BY in its window.")
	}
	frame := &plan.Frame{Rows: written.Rows}
	frame.Lower, frame.Upper = s.bound(written.Lower, written.Rows, order), s.bound(written.Upper, written.Rows, order)
	lower, upper := frame.Lower.Offset, frame.Upper.Offset
	if lower == nil || upper == nil {
		return frame
	}
	if !lower.Type().Equal(upper.Type()) {
		reject(at, class+"SPECIFIED_WINDOW_FRAME_DIFF_TYPES",
			"A frame's bounds are %s and %s, but must have one type.", lower.Type().SQL(), upper.Type().SQL())
	}
	t := lower.Type()
	if t.Orderable() && vec.CompareValues(t, s.signedOffset(frame.Lower), s.signedOffset(frame.Upper)) > 0 {
		reject(at, class+"SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "This frame starts after it ends.")
	}
	return frame
}

func (s scope) signedOffset(b plan.Bound) any {
	if b.Kind == plan.Preceding {
		return s.constant(s.builtin(b.Offset, "negative", b.Offset))
	}
	return s.constant(b.Offset)
}

func (s scope) bound(b plan.Bound, rows bool, order []*plan.SortOrder) plan.Bound {
	const class = "DATATYPE_MISMATCH."
	if b.Offset == nil {
		return b
	}
	offset := s.expr(b.Offset)
	if !plan.Foldable(offset) {
		reject(offset, class+"SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "A frame's bound must be a constant.")
	}
	if rows {
		if offset.Type().Kind != types.IntKind || s.constant(offset) == nil {
			reject(offset, class+"SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "The bound of a ROWS frame must be an INT.")
		}
		return plan.Bound{Kind: b.Kind, Offset: plan.Lit(s.constant(offset), types.Int)}
	}
	if len(order) > 1 {
		reject(offset, class+"RANGE_FRAME_MULTI_ORDER", "A RANGE frame with a distance needs exactly one ORDER BY key.")
	}
	key, written := order[0].Child, offset
	offset = s.distance(offset, key.Type())
	if s.constant(offset) == nil {
		reject(offset, class+"SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "A frame's bound cannot be NULL.")
	}
	offset = plan.Lit(s.constant(offset), offset.Type())
	operator := "+"
	if order[0].Descending != (b.Kind == plan.Preceding) {
		operator = "-"
	}
	edge := s.builtin(offset, operator, key, offset)
	if t := edge.Type(); t.Kind != key.Type().Kind || t.Scale != key.Type().Scale {
		edge = s.coerced(edge, key.Type())
	}
	if written.Type().Equal(offset.Type()) {
		written = nil
	}
	return plan.Bound{Kind: b.Kind, Offset: offset, Written: written, Edge: edge}
}

// distance coerces the offset of a RANGE frame to something that can move a key of the given type.
func (s scope) distance(offset plan.Expr, key *types.Type) plan.Expr {
	if !key.IsDatetime() && s.rules().Castable(offset.Type(), key) {
		offset = s.coerced(offset, key)
	}
	switch t := offset.Type(); {
	case !t.IsNumeric() && !t.IsInterval():
		reject(offset, "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
			"The bound of a RANGE frame must be a number or an interval, not %s.", t.SQL())
	case key.Kind == types.DateKind && countsWholeDays(t):
	case key.IsDatetime() && key.Kind != types.DateKind && t.IsInterval():
	case !t.Equal(key):
		reject(offset, "DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE",
			"A key of type %s cannot be moved by %s.", key.SQL(), t.SQL())
	}
	return offset
}

func countsWholeDays(t *types.Type) bool {
	return t.Kind == types.IntKind || t.Kind == types.YearMonthKind || t.Kind == types.DayTimeKind && t.To == types.Day
}

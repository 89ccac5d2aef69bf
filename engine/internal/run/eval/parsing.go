package eval

import (
	"slices"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// To parse a document costs more than all that is then done with it. So a program parses each once, however many of
// its expressions look into it, and converts only the fields that they read.

// shareParsing returns expressions with the same values, and the keys of the calls in them that parse for several.
func shareParsing(exprs []plan.Expr) (_ []plan.Expr, common map[string]bool) {
	if !slices.ContainsFunc(exprs, func(e plan.Expr) bool { return tree.Any(e, isParsing) }) {
		return exprs, nil
	}
	exprs = pruneFields(fuseSiblings(exprs))

	seen := map[string]bool{}
	common = map[string]bool{}
	for _, call := range ParsingCalls(exprs) {
		key := plan.Key(call)
		common[key] = seen[key]
		seen[key] = true
	}
	return exprs, common
}

// isParsing reports whether e is a call that parses, and that the compiler is able to share.
func isParsing(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && fn.Of(call).Parsing != nil && !tree.Exceeds(e, maxSharedNodes) && plan.Deterministic(e)
}

// usesCommonParse reports whether e is computed from a call that parses for several expressions.
func (c compiler) usesCommonParse(e plan.Expr) bool {
	isCommon := func(part plan.Expr) bool { return part != e && isParsing(part) && c.common[plan.Key(part)] }
	return len(c.common) > 0 && c.shared != nil && tree.Any(e, isCommon)
}

// rewriteEager rewrites, from the leaves up, the parts of e that are computed for every row.
func rewriteEager(e plan.Expr, rewrite func(plan.Expr) plan.Expr) plan.Expr {
	eager := len(e.Children())
	switch e.(type) {
	case *plan.Lambda:
		return e
	case *plan.And, *plan.Or, *plan.Case, *plan.Coalesce, *plan.In:
		eager = 1
	}
	position := 0
	return rewrite(tree.MapChildren(e, func(child plan.Expr) plan.Expr {
		position++
		if position > eager {
			return child
		}
		return rewriteEager(child, rewrite)
	}))
}

func rewriteAllEager(exprs []plan.Expr, rewrite func(plan.Expr) plan.Expr) []plan.Expr {
	return slice.Map(exprs, func(e plan.Expr) plan.Expr { return rewriteEager(e, rewrite) })
}

// ParsingCalls lists the calls that parse a document and are computed for every row, as often as they are written.
func ParsingCalls(exprs []plan.Expr) (calls []*plan.Call) {
	rewriteAllEager(exprs, func(e plan.Expr) plan.Expr {
		if isParsing(e) {
			calls = append(calls, e.(*plan.Call))
		}
		return e
	})
	return calls
}

// siblings are different calls of one function over one document.
type siblings struct {
	function *fn.Def
	document string
}

// maxFused leaves a fused call small enough to be shared.
const maxFused = maxSharedNodes / 2

// fuseSiblings turns f(x, 'a') and f(x, 'b') into the fields of one call, where f has a form for that.
func fuseSiblings(exprs []plan.Expr) []plan.Expr {
	families := map[siblings][]*plan.Call{}
	fields := map[string]plan.Expr{} // by the key of the call that each replaces
	for _, call := range ParsingCalls(exprs) {
		if _, known := fields[plan.Key(call)]; !known && isFusible(call) {
			fields[plan.Key(call)] = nil
			of := siblings{fn.Of(call), plan.Key(call.Args[0])}
			families[of] = append(families[of], call)
		}
	}
	for _, family := range families {
		for calls := range slices.Chunk(family, maxFused) {
			if len(calls) == 1 {
				continue
			}
			fused := fuse(calls)
			for i, call := range calls {
				fields[plan.Key(call)] = &plan.GetField{Origin: call.Origin, Child: fused, Index: i}
			}
		}
	}

	return rewriteAllEager(exprs, func(e plan.Expr) plan.Expr {
		if isParsing(e) && fields[plan.Key(e)] != nil {
			return fields[plan.Key(e)]
		}
		return e
	})
}

// AreSiblings reports whether two calls that parse can be computed as one.
func AreSiblings(a, b *plan.Call) bool {
	return a.Fn == b.Fn && isFusible(a) && isFusible(b) && plan.Equal(a.Args[0], b.Args[0])
}

func isFusible(call *plan.Call) bool {
	if fn.Of(call).Parsing.Several == nil || tree.Exceeds[plan.Expr](call, maxSharedNodes-maxFused) {
		return false
	}
	_, isLiteral := fn.LiteralText(call.Args[1])
	return isLiteral
}

func fuse(calls []*plan.Call) *plan.Call {
	fused := *calls[0]
	several := fn.Of(calls[0]).Parsing.Several
	fused.Fn = several
	fused.Name = several.Name
	fused.Traits.Name = several.Name
	fused.Args = []plan.Expr{calls[0].Args[0]}

	var fields []types.Field
	for i, call := range calls {
		fused.Args = append(fused.Args, call.Args[1])
		fields = append(fields, types.Field{Name: strconv.Itoa(i), Type: call.T, Nullable: true})
	}
	fused.T = types.Struct(fields...)
	return &fused
}

// pruneFields has a call parse only the fields that are taken from its STRUCT, unless that is also used whole.
func pruneFields(exprs []plan.Expr) []plan.Expr {
	usedWhole := map[string]int{}
	taken := map[string][]int{}
	for _, call := range ParsingCalls(exprs) {
		usedWhole[plan.Key(call)]++
	}
	rewriteAllEager(exprs, func(e plan.Expr) plan.Expr {
		if field, call := prunableField(e); call != nil {
			key := plan.Key(call)
			usedWhole[key]--
			if !slices.Contains(taken[key], field.Index) {
				taken[key] = append(taken[key], field.Index)
			}
		}
		return e
	})

	return rewriteAllEager(exprs, func(e plan.Expr) plan.Expr {
		field, call := prunableField(e)
		if call == nil {
			return e
		}
		key := plan.Key(call)
		if usedWhole[key] > 0 || taken[key] == nil {
			return e
		}
		pruned := *call
		pruned.T = types.Struct(slice.Map(taken[key], func(i int) types.Field { return call.T.Fields[i] })...)
		at := slices.Index(taken[key], field.Index)
		return &plan.GetField{Origin: field.Origin, Child: &pruned, Index: at, Name: field.Name}
	})
}

// prunableField returns e and the call whose field it is, if that could do without its other fields.
func prunableField(e plan.Expr) (*plan.GetField, *plan.Call) {
	field, ok := e.(*plan.GetField)
	if !ok || !isParsing(field.Child) {
		return nil, nil
	}
	call := field.Child.(*plan.Call)
	prunable := fn.Of(call).Parsing.Prunable
	if prunable == nil || call.T.Kind != types.StructKind || !prunable(call) {
		return nil, nil
	}
	return field, call
}

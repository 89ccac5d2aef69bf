package translate

import (
	"encoding/json"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
)

var lackingExpressions = map[protowire.Number]string{20: "aggregates in Scala"}

func (t *Translator) exprs(list []*pb.Expression) []plan.Expr { return slice.Map(list, t.expr) }

func (t *Translator) optionalExpr(e *pb.Expression) plan.Expr {
	if e == nil {
		return nil
	}
	return t.expr(e)
}

func (t *Translator) expr(e *pb.Expression) plan.Expr {
	t.enter()
	defer t.leave()
	switch {
	case e == nil:
		invalid("The plan lacks an expression.")
	case e.Literal != nil:
		return t.literal(e.Literal)
	case e.Column != nil:
		name := columnName(e.Column.Name)
		name.Frame = frameID(e.Column.Frame)
		name.IsMetadata = e.Column.IsMetadata
		return name
	case e.Call != nil:
		return t.call(e.Call)
	case e.CallByName != nil:
		return t.callByName(e.CallByName)
	case e.UserFunction != nil:
		return t.userFunction(e.UserFunction)
	case e.Sql != nil:
		return t.sqlExpression(e.Sql.Text)
	case e.Star != nil:
		return star(e.Star)
	case e.Pattern != nil:
		return pattern(e.Pattern)
	case e.Named != nil && len(e.Named.Names) > 1:
		return &plan.MultiAlias{Child: t.expr(e.Named.Value), Names: e.Named.Names}
	case e.Named != nil:
		return t.alias(e.Named)
	case e.Cast != nil:
		return t.cast(e.Cast)
	case e.Lambda != nil:
		return t.lambda(e.Lambda)
	case e.Parameter != nil:
		return &plan.Name{Parts: []string{parameterName(e.Parameter)}}
	case e.Window != nil:
		return t.window(e.Window)
	case e.Extract != nil:
		return &plan.Extract{Child: t.expr(e.Extract.Value), Key: t.expr(e.Extract.Key)}
	case e.UpdateField != nil:
		return t.updateField(e.UpdateField)
	case e.NamedArgument != nil:
		return &plan.NamedArg{Name: e.NamedArgument.Name, Value: t.expr(e.NamedArgument.Value)}
	case e.Subquery != nil:
		return t.subquery(e.Subquery)
	case e.SortOrder != nil:
		reject("UNSUPPORTED_EXPR_FOR_OPERATOR", "asc and desc have a meaning only where rows are sorted.")
	}
	panic(failure{unknown(e, "column", lackingExpressions)})
}

func columnName(text string) *plan.Name { return must(frame.ParseName(text)) }

func columnNames(texts []string) []plan.Expr { return plan.Exprs(slice.Map(texts, columnName)) }

func star(e *pb.Expression_Star) plan.Expr {
	star := &plan.Star{Frame: frameID(e.Frame)}
	if e.Target != nil {
		star.Target = columnName(strings.TrimSuffix(*e.Target, ".*")).Parts
	}
	return star
}

// quotedPattern is a regular expression in backticks, perhaps after the name of a table.
var quotedPattern = regexp.MustCompile("(?s)^(?:`?(.+?)`?\\.)??`(.+)`$")

// pattern is colRegex, which takes a name without backticks as it is.
func pattern(e *pb.Expression_Column) plan.Expr {
	parts := quotedPattern.FindStringSubmatch(e.Name)
	switch {
	case parts == nil:
		return &plan.Name{Parts: columnName(e.Name).Parts, Frame: frameID(e.Frame)}
	case parts[1] == "":
		return &plan.Star{Pattern: parts[2]}
	default:
		return &plan.Star{Target: []string{parts[1]}, Pattern: parts[2]}
	}
}

func (t *Translator) alias(e *pb.Expression_Named) *plan.Alias {
	if len(e.Names) != 1 {
		invalid("A column needs one name.")
	}
	if e.Metadata != nil && !json.Valid([]byte(*e.Metadata)) {
		invalid("The metadata of `%s` is not JSON.", e.Names[0])
	}
	return &plan.Alias{Child: plan.Unalias(t.expr(e.Value)), Name: e.Names[0], Metadata: e.GetMetadata()}
}

func (t *Translator) cast(e *pb.Expression_Cast) plan.Expr {
	cast := &plan.Cast{Child: t.expr(e.Value), Explicit: true}
	if e.TypeText != nil {
		cast.To = must(syntax.DataType(*e.TypeText))
	} else {
		cast.To = dataType(e.Type)
	}
	switch {
	case e.Mode == pb.Expression_Cast_TRY:
		cast.Env.Mode = plan.Try
	case e.Mode != pb.Expression_Cast_SESSION && t.scope.Settings.ANSI != (e.Mode == pb.Expression_Cast_ANSI):
		refuse("a cast in another ANSI mode than the session's")
	}
	return cast
}

func (t *Translator) lambda(e *pb.Expression_Lambda) plan.Expr {
	return &plan.UnresolvedLambda{Params: slice.Map(e.Parameters, parameterName), Body: t.expr(e.Body)}
}

func parameterName(p *pb.Expression_Parameter) string { return strings.Join(p.Parts, ".") }

// updateField joins a chain of updates into one, which takes the STRUCT apart only once.
func (t *Translator) updateField(e *pb.Expression_UpdateField) plan.Expr {
	whole := t.expr(e.Struct)
	update := plan.FieldUpdate{Path: columnName(e.Path).Parts, Value: t.optionalExpr(e.Value)}
	if chain, ok := whole.(*plan.UpdateFields); ok {
		chain.Updates = append(chain.Updates, update)
		return chain
	}
	return &plan.UpdateFields{Struct: whole, Updates: []plan.FieldUpdate{update}}
}

var subqueryKinds = map[pb.Expression_Subquery_Kind]plan.SubqueryKind{
	pb.Expression_Subquery_SCALAR: plan.Scalar,
	pb.Expression_Subquery_EXISTS: plan.Exists,
	pb.Expression_Subquery_IN:     plan.InQuery,
}

func (t *Translator) subquery(e *pb.Expression_Subquery) plan.Expr {
	kind, isKnown := subqueryKinds[e.Kind]
	if !isKnown {
		refuse("tables as the arguments of functions")
	}
	sub := &plan.Subquery{Kind: kind, Plan: t.relation(t.references[e.Relation]), Values: t.exprs(e.Values)}
	if len(e.Values) == 1 && e.Values[0].GetCall().GetName() == "struct" {
		sub.Values = slice.Map(sub.Values[0].Children(), plan.Unalias)
	}
	return sub
}

func (t *Translator) sortOrder(e *pb.SortOrder) *plan.SortOrder {
	descending := e.Direction == pb.SortOrder_DESCENDING
	return &plan.SortOrder{
		Child:      t.expr(e.Key),
		Descending: descending,
		NullsFirst: e.Nulls == pb.SortOrder_FIRST || e.Nulls == pb.SortOrder_USUAL && !descending,
	}
}

func (t *Translator) window(e *pb.Window) plan.Expr {
	call, ok := t.expr(e.Function).(*plan.UnresolvedCall)
	if !ok {
		reject("UNSUPPORTED_EXPR_FOR_WINDOW", "Only an aggregate or a window function can be computed over a window.")
	}
	call.Over = &plan.WindowSpec{Partition: t.exprs(e.Partition), Order: slice.Map(e.Order, t.sortOrder)}
	if f := e.Frame; f != nil {
		call.Over.Frame = &plan.Frame{
			Rows:  f.Unit == pb.Window_ROWS,
			Lower: t.bound(f.Lower, plan.UnboundedPreceding),
			Upper: t.bound(f.Upper, plan.UnboundedFollowing),
		}
	}
	return call
}

func (t *Translator) bound(b *pb.Window_Bound, unbounded plan.BoundKind) plan.Bound {
	switch {
	case b.GetCurrentRow():
		return plan.Bound{Kind: plan.CurrentRow}
	case b.GetUnbounded():
		return plan.Bound{Kind: unbounded}
	default:
		return plan.Bound{Kind: plan.Following, Offset: t.expr(b.GetOffset())}
	}
}

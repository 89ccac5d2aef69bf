package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
	"matchbook/internal/secret"
)

// Style is a way to write an expression. Spark has two.
type Style uint8

// PlanStyle is (id#3 + cast(1 as bigint)), and NameStyle is (id + 1).
const (
	PlanStyle Style = iota
	NameStyle
	// markedStyle is PlanStyle with the marks by which Parts divides a line.
	markedStyle
)

// Text writes e as in a plan. It is empty for nil.
func Text(e Expr) string { return PlanStyle.Write(e) }

// SQL writes e as in the name of a column that has no alias.
func SQL(e Expr) string { return NameStyle.Write(e) }

// AsWritten writes e for a message: as the user did, if that is known, and so with none of the analyzer's own names.
func AsWritten(e Expr) string {
	const longest = 200
	parameter, isParameter := e.(*LambdaVar)
	switch written := e.Span().Fragment(); {
	case isParameter: // its place is that of the whole lambda
		return parameter.Name
	case written == "" || len(written) > longest:
		return SQL(e)
	default:
		return strings.Join(strings.Fields(written), " ")
	}
}

// List writes expressions in brackets.
func List[E Expr](s Style, exprs []E) string { return "[" + Joined(s, exprs, ", ") + "]" }

// Joined writes expressions with a separator.
func Joined[E Expr](s Style, exprs []E, separator string) string {
	return strings.Join(s.all(Exprs(exprs)), separator)
}

// Line writes a node's name and those of its details that are not empty.
func Line(name string, details ...string) string {
	details = slices.DeleteFunc(details, func(d string) bool { return d == "" || d == "[]" })
	return strings.TrimSuffix(name+" "+strings.Join(details, ", "), " ")
}

// Pick returns the format that belongs to the style.
func (s Style) Pick(inPlan, inName string) string {
	if s == NameStyle {
		return inName
	}
	return inPlan
}

func (s Style) all(exprs []Expr) []string {
	return slice.Map(exprs, s.Write)
}

func (s Style) list(exprs []Expr) string { return strings.Join(s.all(exprs), ", ") }

// Write writes e in this style.
func (s Style) Write(e Expr) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *Literal:
		if s == NameStyle && e.Folded != nil {
			return s.Write(e.Folded)
		}
		return s.literal(e.Value, e.T, e.Zone)
	case *Attribute:
		return e.Name + s.id(e.ID, e.T)
	case *Alias:
		return s.Write(e.Child) + " AS " + e.Name + s.id(e.ID, e.Type())
	case *OuterRef:
		qualified := strings.Join(append(slices.Clone(e.Attr.Qualifier), e.Attr.Name), ".")
		return "outer(" + s.Pick(s.Write(e.Attr), qualified) + ")"
	case *Cast:
		return s.cast(e)
	case *GetField:
		return s.Write(e.Child) + "." + e.Name
	case *SortOrder:
		direction := choose(e.Descending, " DESC", " ASC")
		return s.Write(e.Child) + direction + choose(e.NullsFirst, " NULLS FIRST", " NULLS LAST")
	case *Call:
		return e.Fn.Spell(e, s.all(e.Args), s.unmarked())
	case *Replaced:
		return s.Write(e.Shown)
	case *AggCall:
		return s.aggregate(e)
	case *WindowCall:
		return s.Write(e.Fn) + " " + s.window(e.Spec)
	case *Lambda:
		return "lambdafunction(" + s.list(append([]Expr{e.Body}, Exprs(e.Params)...)) + s.Pick(", false)", ")")
	case *LambdaVar:
		return s.Pick("lambda "+e.Name+s.id(e.ID, e.T), "namedlambdavariable()")
	case *Subquery:
		return s.subquery(e)
	case Unresolved:
		return s.unresolved(e)
	default:
		return s.predicate(e)
	}
}

func (s Style) predicate(e Expr) string {
	switch e := e.(type) {
	case *And:
		return "(" + s.Write(e.Left) + " AND " + s.Write(e.Right) + ")"
	case *Or:
		return "(" + s.Write(e.Left) + " OR " + s.Write(e.Right) + ")"
	case *Not:
		return fmt.Sprintf(s.Pick("NOT %s", "(NOT %s)"), s.Write(e.Child))
	case *Compare:
		return "(" + s.Write(e.Left) + " " + string(e.Op) + " " + s.Write(e.Right) + ")"
	case *IsNull:
		format := choose(e.Negated, s.Pick("isnotnull(%s)", "(%s IS NOT NULL)"), s.Pick("isnull(%s)", "(%s IS NULL)"))
		return fmt.Sprintf(format, s.Write(e.Child))
	case *In:
		list := strings.Join(s.all(e.List), s.Pick(",", ", "))
		return fmt.Sprintf(s.Pick("%s IN (%s)", "(%s IN (%s))"), s.Write(e.Value), list)
	case *Coalesce:
		return "coalesce(" + s.list(e.Args) + ")"
	case *Case:
		return s.conditional(e)
	default:
		return fmt.Sprint(e)
	}
}

func (s Style) conditional(e *Case) string {
	parts := s.all(e.Children())
	if e.IsIf && len(parts) == 3 {
		return fmt.Sprintf(s.Pick("if (%s) %s else %s", "(IF(%s, %s, %s))"), parts[0], parts[1], parts[2])
	}
	var b strings.Builder
	b.WriteString("CASE")
	for ; len(parts) >= 2; parts = parts[2:] {
		b.WriteString(" WHEN " + parts[0] + " THEN " + parts[1])
	}
	if e.Else != nil {
		b.WriteString(" ELSE " + parts[0])
	}
	return b.String() + " END"
}

func (s Style) id(id ID, t *types.Type) string {
	if s == NameStyle || id == 0 {
		return ""
	}
	suffix := choose(t != nil && t.Kind == types.LongKind, "L", "")
	return s.Mark(IDPart, "#"+strconv.Itoa(int(id))+suffix)
}

func (s Style) cast(e *Cast) string {
	name := choose(e.Env.Mode == Try, "try_cast", "cast")
	literal, isLiteral := e.Child.(*Literal)
	switch {
	case s != NameStyle:
		return fmt.Sprintf("%s(%s as %s)", name, s.Write(e.Child), e.To)
	case isLiteral && literal.Value != nil && !e.Explicit && e.To.Collation != "":
		return fmt.Sprintf("'%s' collate %s", s.Write(e.Child), e.To.Collation)
	case !e.Explicit || e.To.IsNested():
		return s.Write(e.Child)
	default:
		return fmt.Sprintf("%s(%s AS %s)", strings.ToUpper(name), s.Write(e.Child), e.To.SQL())
	}
}

func (s Style) aggregate(e *AggCall) string {
	args := s.all(e.Call.Args)
	if e.Distinct && len(args) > 0 {
		args[0] = s.Pick("distinct ", "DISTINCT ") + args[0]
	}
	text := e.Call.Fn.Spell(e.Call, args, s.unmarked())
	if len(e.Order) > 0 && !e.Call.Traits.OrderSensitive {
		text += " WITHIN GROUP (ORDER BY " + s.Write(e.Order[0].Child) + choose(e.Order[0].Descending, " DESC)", ")")
	} else if len(e.Order) > 0 {
		text += " WITHIN GROUP (ORDER BY " + s.list(Exprs(e.Order)) + ")"
	}
	if e.IgnoreNulls {
		text += s.Pick(" ignore nulls", "")
	}
	if e.Filter != nil {
		text += " FILTER (WHERE " + s.Write(e.Filter) + ")"
	}
	return text
}

func (s Style) window(spec WindowSpec) string {
	var parts []string
	if len(spec.Partition) > 0 {
		parts = append(parts, s.Pick("", "PARTITION BY ")+s.list(spec.Partition))
	}
	if len(spec.Order) > 0 {
		parts = append(parts, s.Pick("", "ORDER BY ")+s.list(Exprs(spec.Order)))
	}
	parts = append(parts, spec.Frame.spell(s))
	return s.Pick("windowspecdefinition(", "OVER (") + strings.Join(parts, s.Pick(", ", " ")) + ")"
}

func (f *Frame) spell(s Style) string {
	switch {
	case f == nil:
		return "unspecifiedframe$()"
	case s != NameStyle:
		kind := choose(f.Rows, "RowFrame", "RangeFrame")
		return fmt.Sprintf("specifiedwindowframe(%s, %s, %s)", kind, f.Lower.spell(s), f.Upper.spell(s))
	default:
		return fmt.Sprintf("%s BETWEEN %s AND %s", choose(f.Rows, "ROWS", "RANGE"), f.Lower.spell(s), f.Upper.spell(s))
	}
}

func (b Bound) spell(s Style) string {
	if b.Written != nil && s == NameStyle {
		return fmt.Sprintf(choose(b.Kind == Preceding, "(- %s) FOLLOWING", "%s FOLLOWING"), s.Write(b.Written))
	}
	switch b.Kind {
	case UnboundedPreceding:
		return s.Pick("unboundedpreceding$()", "UNBOUNDED PRECEDING")
	case Preceding:
		return fmt.Sprintf(s.Pick("-%s", "%s PRECEDING"), s.Write(b.Offset))
	case Following:
		return fmt.Sprintf(s.Pick("%s", "%s FOLLOWING"), s.Write(b.Offset))
	case UnboundedFollowing:
		return s.Pick("unboundedfollowing$()", "UNBOUNDED FOLLOWING")
	default:
		return s.Pick("currentrow$()", "CURRENT ROW")
	}
}

func (s Style) subquery(e *Subquery) string {
	name := [...]string{
		Scalar: s.Pick("scalar-subquery", "scalarsubquery"), Exists: "exists",
		InQuery: s.Pick("list", "listquery"), Lateral: s.Pick("lateral-subquery", "lateralsubquery"),
	}[e.Kind]
	text := name + s.id(e.ID, nil) + " [" + Joined(s, e.Args, " && ") + "]"
	if s == NameStyle {
		text = name + "(" + s.list(e.mentions()) + ")"
	}
	if e.Kind != InQuery {
		return text
	}
	values := s.list(e.Values)
	if len(e.Values) > 1 {
		values = "struct(" + values + ")"
	}
	return fmt.Sprintf(s.Pick("%s IN (%s)", "(%s IN (%s))"), values, text)
}

func (s Style) unresolved(e Unresolved) string {
	switch e := e.(type) {
	case *Name:
		return s.unresolvedName(strings.Join(e.Parts, "."))
	case *Star:
		return strings.Join(append(slices.Clone(e.Target), "*"), ".")
	case *UnresolvedCall:
		return s.unresolvedCall(e)
	case *NamedArg:
		if secret.IsKey(e.Name) {
			return e.Name + " => " + secret.Redacted
		}
		return e.Name + " => " + s.Write(e.Value)
	case *Extract:
		return s.Write(e.Child) + "[" + s.Write(e.Key) + "]"
	case *UnresolvedLambda:
		return fmt.Sprintf("lambdafunction(%s, %s)", s.Write(e.Body), strings.Join(e.Params, ", "))
	case *MultiAlias:
		return fmt.Sprintf("%s AS (%s)", s.Write(e.Child), strings.Join(e.Names, ", "))
	case *GroupingSets:
		return fmt.Sprintf("groupingsets(%v, %s)", e.Sets, s.list(e.Keys))
	case *UpdateFields:
		return e.Spell(s)
	case *Ordinal:
		return fmt.Sprintf("unresolvedordinal(%d)", e.Position)
	default:
		return fmt.Sprint(e)
	}
}

func (s Style) unresolvedName(name string) string {
	return s.Mark(UnresolvedPart, s.Pick("'", "")+name)
}

func (s Style) unresolvedCall(e *UnresolvedCall) string {
	name := strings.Join(e.Name, ".")
	args := s.all(e.Args)
	if isOperator := strings.Trim(name, "+-*/%&|^<=>") == ""; isOperator && len(args) == 2 {
		return "(" + args[0] + " " + name + " " + args[1] + ")"
	}
	text := s.unresolvedName(name) + "(" + choose(e.Distinct, "distinct ", "") + strings.Join(args, ", ") + ")"
	if e.Filter != nil {
		text += " FILTER (WHERE " + s.Write(e.Filter) + ")"
	}
	if e.Over != nil {
		text += " " + s.window(*e.Over)
	}
	if e.OverName != "" {
		text += " OVER " + e.OverName
	}
	return text
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

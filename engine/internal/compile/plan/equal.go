package plan

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether a and b compute the same value in the same way. Names and spans do not count.
func Equal(a, b Expr) bool {
	a, b = meaning(a), meaning(b)
	if a == b {
		return true
	}
	if x, ok := a.(*Attribute); ok {
		y, ok := b.(*Attribute)
		return ok && x.ID == y.ID
	}
	if a == nil || b == nil || plainlyDiffer(a, b) {
		return false
	}
	left, right := a.Children(), b.Children()
	return len(left) == len(right) &&
		(slices.EqualFunc(left, right, Equal) || Commutes(a) && Equal(left[0], right[1]) && Equal(left[1], right[0])) &&
		signature(a) == signature(b)
}

// plainlyDiffer spares Equal the cost of signatures in the commonest cases.
func plainlyDiffer(a, b Expr) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return true
	}
	switch a := a.(type) {
	case *Literal:
		return !a.T.IsNested() && !a.T.IsFloating() && a.Value != b.(*Literal).Value
	case *Compare:
		return a.Op != b.(*Compare).Op
	case *Call:
		return a.Traits.Name != b.(*Call).Traits.Name
	default:
		return false
	}
}

// Commutes reports whether e is arithmetic whose two operands may change places.
func Commutes(e Expr) bool {
	call, ok := e.(*Call)
	return ok && (call.Traits.Name == "+" || call.Traits.Name == "*") && call.T.IsNumeric()
}

// Key returns a string that is the same for expressions that are Equal.
func Key(e Expr) string {
	var b strings.Builder
	writeKey(&b, e)
	return b.String()
}

func writeKey(b *strings.Builder, e Expr) {
	e = meaning(e)
	b.WriteString(signature(e))
	b.WriteByte('(')
	if operands := e.Children(); Commutes(e) {
		x, y := shortKey(operands[0]), shortKey(operands[1])
		b.WriteString(min(x, y) + max(x, y))
	} else {
		for _, operand := range operands {
			writeKey(b, operand)
		}
	}
	b.WriteByte(')')
}

// shortKey keeps a long sum from copying the key of its first terms once for each later one.
func shortKey(e Expr) string {
	key := Key(e)
	if len(key) > 1024 {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	}
	return key
}

func meaning(e Expr) Expr {
	switch e := e.(type) {
	case *Alias:
		return meaning(e.Child)
	case *Replaced:
		return meaning(e.Impl)
	case *Lambda:
		return e.canonical()
	default:
		return e
	}
}

// signature is all that matters of e apart from its children.
func signature(e Expr) string {
	switch e := e.(type) {
	case *Attribute:
		return "#" + strconv.Itoa(int(e.ID))
	case *OuterRef:
		return "outer" + signature(e.Attr)
	case *LambdaVar:
		return fmt.Sprint("lambda", e.ID)
	case *Literal:
		return fmt.Sprintf("%#v:%s", e.Value, e.T)
	case *Compare:
		return string(e.Op)
	case *IsNull:
		return "isnull" + strconv.FormatBool(e.Negated)
	case *GetField:
		return "." + strconv.Itoa(e.Index)
	case *Cast:
		return "cast " + e.IntoColumn + " " + e.To.String() + e.Env.signature()
	case *Call:
		return e.Traits.Name + " " + e.T.String() + e.Env.signature()
	case *AggCall:
		return fmt.Sprint(signature(e.Call), e.Distinct, e.IgnoreNulls, len(e.Call.Args), len(e.Order))
	case *WindowCall:
		return fmt.Sprint(signature(e.Fn), len(e.Spec.Partition), len(e.Spec.Order), e.Spec.Frame.spell(PlanStyle))
	case *SortOrder:
		return fmt.Sprint("order", e.Descending, e.NullsFirst)
	case *Subquery:
		return fmt.Sprint("subquery", e.ID)
	case Placeholder:
		return fmt.Sprint("placeholder", e.Placeholder())
	case *UnresolvedCall:
		if e.Given != nil {
			return fmt.Sprintf("%p %s", e.Given, Text(e))
		}
		return Text(e)
	case Unresolved:
		return Text(e.(Expr))
	default:
		return fmt.Sprintf("%T", e)
	}
}

func (env Env) signature() string {
	policies := choose(env.LastKeyWins, " last key wins", "") + choose(env.LegacyTime, " legacy time", "") +
		choose(env.WritesNullFields, " null fields", "")
	return strconv.Itoa(int(env.Mode)) + env.Zone.String() + policies
}

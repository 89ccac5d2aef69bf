package translate

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func numbers(r *pb.Range) plan.Node {
	if r.Step == 0 {
		reject(frame.IllegalArgument, "The step of a range cannot be 0.")
	}
	id := new(plan.IDs).Attribute("id", types.Long, false)
	return &plan.Range{Start: r.Start, End: r.End, Step: r.Step, Attrs: []*plan.Attribute{id}}
}

func renamings(r *pb.Rename) (all []frame.Renaming) {
	for _, pair := range r.Pairs {
		all = append(all, frame.Renaming{From: pair.From, To: pair.To})
	}
	for _, from := range slices.Sorted(maps.Keys(r.Unordered)) {
		all = append(all, frame.Renaming{From: from, To: r.Unordered[from]})
	}
	return all
}

func (t *Translator) sort(r *pb.Sort) plan.Node {
	if len(r.Order) == 0 {
		invalid("A sort needs a key.")
	}
	sort := &plan.Sort{Child: t.relation(r.Input), Order: slice.Map(r.Order, t.sortOrder), Global: r.Global}
	for _, order := range sort.Order {
		if l, ok := order.Child.(*plan.Literal); ok && l.T == types.Int && l.Value != nil {
			order.Child = &plan.Ordinal{Position: int(l.Value.(int32))}
		}
	}
	return sort
}

// distribute moves no row, but its keys must make sense.
func (t *Translator) distribute(r *pb.Distribute) plan.Node {
	input := t.relation(r.Input)
	if len(r.Keys) == 0 {
		return input
	}
	keys := slice.Map(r.Keys, func(key *pb.Expression) plan.Expr {
		return t.expr(cmp.Or(key.GetSortOrder().GetKey(), key.GetPartitionId().GetValue(), key))
	})
	return &plan.RepartitionByExpression{Keys: keys, Child: input}
}

func (t *Translator) sample(r *pb.Sample) plan.Node {
	input := t.relation(r.Input)
	if r.Sorted {
		input = frame.InFixedOrder(input)
	}
	if r.WithReplacement {
		return must(frame.SampleWithReplacement(input, r.Upper-r.Lower, seedOf(r.Seed)))
	}
	return must(frame.Sample(input, r.Lower, r.Upper, seedOf(r.Seed)))
}

func seedOf(given *int64) int64 {
	if given == nil {
		return rand.Int64()
	}
	return *given
}

func (t *Translator) deduplicate(r *pb.Deduplicate) plan.Node {
	switch {
	case r.WithinWatermark:
		panic(failure{sqlerr.NotImplemented(streaming)})
	case r.AllColumns:
		return &plan.Distinct{Child: t.relation(r.Input)}
	default:
		return frame.Deduplicate(t.relation(r.Input), r.Columns)
	}
}

var joinTypes = map[pb.Join_Kind]plan.JoinType{
	pb.Join_INNER: plan.Inner, pb.Join_CROSS: plan.Cross, pb.Join_SEMI: plan.LeftSemi, pb.Join_ANTI: plan.LeftAnti,
	pb.Join_LEFT: plan.LeftOuter, pb.Join_RIGHT: plan.RightOuter, pb.Join_FULL: plan.FullOuter,
}

func (t *Translator) join(r *pb.Join, isLateral bool) plan.Node {
	kind := joinTypes[r.Kind]
	switch {
	case kind == "" || r.Condition != nil && r.Using != nil:
		invalid("A join needs a type, and either a condition or the names of its keys.")
	case r.AsPairs != nil:
		refuse("joinWith")
	case isLateral && kind != plan.Inner && kind != plan.Cross && kind != plan.LeftOuter:
		reject("INVALID_LATERAL_JOIN_TYPE", "A lateral join is inner, cross or left.")
	}
	left, right := t.relation(r.Left), t.relation(r.Right)
	cond := t.optionalExpr(r.Condition)
	if r.Using == nil && !isLateral {
		return &plan.Join{Kind: kind, Left: left, Right: right, Cond: cond}
	}
	return &plan.UnresolvedJoin{Kind: kind, Left: left, Right: right, Cond: cond, Using: r.Using, Lateral: isLateral}
}

func (t *Translator) setOperation(r *pb.SetOperation) plan.Node {
	left, right := t.relation(r.Left), t.relation(r.Right)
	switch {
	case r.Kind == pb.SetOperation_INTERSECT && !r.ByName:
		return &plan.Intersect{Left: left, Right: right, All: r.All}
	case r.Kind == pb.SetOperation_EXCEPT && !r.ByName:
		return &plan.Except{Left: left, Right: right, All: r.All}
	case r.Kind != pb.SetOperation_UNION:
		invalid("A set operation needs a type, and only a union goes by name.")
	}
	var union plan.Node = &plan.Union{Inputs: []plan.Node{left, right}}
	if r.ByName {
		union = frame.UnionByName(left, right, r.AllowMissing)
	}
	if r.All {
		return union
	}
	return &plan.Distinct{Child: union}
}

// introduce makes the references known: to SQL by their names, and to subqueries by their ids.
func (t *Translator) introduce(r *pb.WithRelations) {
	for _, reference := range r.References {
		if r.GetRoot().GetSql() == nil {
			t.references[reference.GetCommon().GetId()] = reference
		} else {
			check(t.Lend(reference.GetAlias().GetName(), reference.GetAlias().GetInput()))
		}
	}
}

package plan

import (
	"math"
	"testing"

	"matchbook/engine/types"
)

func TestAListFindsWhatASearchDoes(t *testing.T) {
	a, b := &Attribute{ID: 1, T: types.Int}, &Attribute{ID: 2, T: types.Int}
	call := func(name string, args ...Expr) Expr {
		return &Call{Traits: Traits{Name: name}, Args: args, T: types.Int}
	}
	exprs := []Expr{
		a, b, &Alias{Child: a, ID: 3}, &OuterRef{Attr: a},
		call("+", a, b), call("+", b, a), call("-", a, b), call("-", b, a),
		&Compare{Op: Lt, Left: a, Right: b}, &Compare{Op: Gt, Left: a, Right: b},
		Lit(math.NaN(), types.Double), Lit(-math.NaN(), types.Double),
		Lit(0.0, types.Double), Lit(math.Copysign(0, -1), types.Double),
		Lit(nil, types.Int), Lit(nil, types.String), Lit("a", types.String), Lit("a", types.String),
		Lit([]any{int32(1)}, types.Array(types.Int, false)), Lit([]any{int32(1)}, types.Array(types.Int, false)),
	}
	list := ListOf(exprs)
	for i, e := range exprs {
		if got, want := list.Index(e), Index(exprs, e); got != want {
			t.Errorf("expression %d is found at %d, want %d", i, got, want)
		}
	}
	if got, want := len(Unique(exprs)), len(exprs)-5; got != want {
		t.Errorf("%d are unique, want %d", got, want)
	}
}

func TestAnEditedOperatorHasItsOwnColumns(t *testing.T) {
	a, b := &Attribute{ID: 1, T: types.Int}, &Attribute{ID: 2, T: types.Int}
	inner := &Join{Kind: Inner, Left: &Project{List: []Expr{a}}, Right: &Project{List: []Expr{b}}}
	if inner.Output()[1].Null {
		t.Error("an inner join pads its right side")
	}
	outer := Edit(inner, func(n *Join) { n.Kind = LeftOuter })
	if !outer.Output()[1].Null || inner.Output()[1].Null {
		t.Error("the copy and the original share their columns")
	}
}

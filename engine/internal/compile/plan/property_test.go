package plan

import (
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

func TestOnlySomeDivisionsByAConstantCannotFail(t *testing.T) {
	exact := func(text string) Expr {
		value, kind, err := decimal.ParseLiteral(text)
		if err != nil {
			t.Fatal(err)
		}
		return Lit(value, kind)
	}
	months := types.Interval(types.Year, types.Month)
	for _, c := range []struct {
		dividend *types.Type
		divisor  Expr
		result   *types.Type
		canFail  bool
	}{
		{types.Double, Lit(0.5, types.Double), types.Double, false},
		{types.Double, Lit(0.0, types.Double), types.Double, true},
		{types.Double, &Attribute{T: types.Double}, types.Double, true},
		{types.Decimal(7, 2), exact("100"), types.Decimal(11, 6), false},
		{types.Decimal(7, 2), exact("0"), types.Decimal(11, 6), true},
		{types.Decimal(38, 0), exact("2"), types.Decimal(38, 6), true},
		{types.Decimal(38, 6), exact("0.5"), types.Decimal(38, 6), true},
		{types.Decimal(32, 0), exact("0.99999999999999999999"), types.Decimal(38, 6), true},
		{months, Lit(-1.0, types.Double), months, true},
	} {
		division := &Call{
			Args:   []Expr{&Attribute{T: c.dividend}, c.divisor},
			T:      c.result,
			Traits: Traits{Name: "/", CanFail: true},
		}
		if got := CanFail(division); got != c.canFail {
			t.Errorf("%s / %s can fail: %t, want %t", c.dividend, SQL(c.divisor), got, c.canFail)
		}
	}
}

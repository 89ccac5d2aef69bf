package cast

import (
	"math/big"
	"reflect"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var loopTypes = []*types.Type{
	types.Byte, types.Short, types.Int, types.Long, types.Float, types.Double, types.String,
	types.Decimal(3, 0), types.Decimal(5, 2), types.Decimal(18, 4), types.Decimal(38, 20),
	types.Decimal(18, 0), types.Decimal(18, 18), types.Decimal(20, 1), types.Boolean, types.Timestamp,
}

func TestLoopsAgreeWithTheDefinition(t *testing.T) {
	trying := plan.Env{Mode: plan.Try, Zone: time.UTC}
	for _, text := range []string{
		"0", "-7", "+7", " 7", "1_0", "0x10", "1.5d", "999.995", "-2.5", "0.00005", "2147483648", "9007199254740993",
		"99999999999999.9999", "-9223372036854775808", "1e30", "NaN", "-Infinity", "",
		"7.", ".", "-", "-0.0", ".5", "0.001", "0.000999", "9999999.5", "1234.000001", "true", "No",
	} {
		for _, from := range loopTypes {
			value, _ := Value(text, types.String, from, trying)
			in := vec.New(from)
			in.AppendValue(value)
			for _, to := range loopTypes {
				out := vec.New(to)
				want, _ := Value(value, from, to, trying)
				err := Vector(in, out, trying)
				if err != nil || Text(out.Get(0), to, trying) != Text(want, to, trying) {
					t.Errorf("%s as %s to %s is %v, %v; want %v", text, from, to, out.Get(0), err, want)
				}
			}
		}
	}
}

// edgeNumerals are on either side of each power of two and of ten, where a loop decides whether to decline.
func edgeNumerals() (all []string) {
	for _, base := range []int64{2, 10} {
		for power := big.NewInt(1); power.BitLen() <= 67; power.Mul(power, big.NewInt(base)) {
			below := new(big.Int).Sub(power, big.NewInt(1)).String()
			above := new(big.Int).Add(power, big.NewInt(1)).String()
			for _, digits := range []string{below, below + ".49995", below + ".995", power.String(), above} {
				all = append(all, digits, "-"+digits)
			}
		}
	}
	return all
}

func TestLoopsAgreeWithTheDefinitionAtTheirEdges(t *testing.T) {
	for _, from := range loopTypes {
		for _, text := range edgeNumerals() {
			value, _ := Value(text, types.String, from, plan.Env{Mode: plan.Try, Zone: time.UTC})
			for _, to := range loopTypes {
				wantDefinition(t, value, from, to, plan.Env{Mode: plan.ANSI, Zone: time.UTC})
				wantDefinition(t, value, from, to, plan.Env{Mode: plan.Legacy, Zone: time.UTC})
			}
		}
	}
}

func wantDefinition(t *testing.T, value any, from, to *types.Type, env plan.Env) {
	in := vec.BatchOf([]*types.Type{from}, [][]any{{value}}).Cols[0]
	out := vec.New(to)
	want, wantErr := Value(value, from, to, env)
	err := Vector(in, out, env)
	if (err == nil) != (wantErr == nil) || err == nil && out.Get(0) != want {
		t.Fatalf("the %s %v to %s is %v, %v; want %v, %v", from, value, to, out.Get(0), err, want, wantErr)
	}

	in.SetNull(0) // which leaves the value in its place
	if err := Vector(in, out, env); err != nil || !out.IsNull(0) {
		t.Fatalf("a NULL that holds the %s %v, to %s, is %v, %v", from, value, to, out.Get(0), err)
	}
}

func TestDatetimeLoopsAgreeWithTheDefinition(t *testing.T) {
	zone, _ := datetime.LoadZone("America/Sao_Paulo") // whose clocks used to skip midnight
	env := plan.Env{Mode: plan.Try, Zone: zone}
	kinds := []*types.Type{types.Date, types.Timestamp, types.TimestampNTZ, types.String}
	for _, text := range []string{
		"2018-11-04", "2018-02-17 23:30:00", "1969-12-31 23:59:59.5", "300000-01-01", "-0044-03-15T12:00:00Z",
	} {
		for _, from := range kinds {
			value, _ := Value(text, types.String, from, env)
			for _, to := range kinds {
				wantDefinition(t, value, from, to, env)
			}
		}
	}
}

func TestModesDifferOnBadValues(t *testing.T) {
	for _, c := range []struct {
		value    any
		from, to *types.Type
		class    string
		legacy   any
	}{
		{"2.9", types.String, types.Int, "CAST_INVALID_INPUT", int32(2)},
		{int32(200), types.Int, types.Byte, "CAST_OVERFLOW", int8(-56)},
		{1e10, types.Double, types.Int, "CAST_OVERFLOW", int32(1<<31 - 1)},
		{int32(100), types.Int, types.Decimal(2, 0), "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", nil},
	} {
		if _, err := Value(c.value, c.from, c.to, plan.Env{}); err == nil || sqlerr.From(err).Class != c.class {
			t.Errorf("%v to %s raises %v; want %s", c.value, c.to, err, c.class)
		}
		got, err := Value(c.value, c.from, c.to, plan.Env{Mode: plan.Legacy})
		if err != nil || !reflect.DeepEqual(got, c.legacy) {
			t.Errorf("%v to %s without ANSI is %v, %v; want %v", c.value, c.to, got, err, c.legacy)
		}
	}
}

func BenchmarkIntegersToDecimals(b *testing.B) {
	in := vec.New(types.Int).Fill(int32(41), vec.BatchSize)
	out := vec.New(types.Decimal(12, 2))
	boxed := func(in, out *vec.Vector, env plan.Env) error {
		return rows{b.Context(), in, out, env}.byDefinition()
	}
	for name, loop := range map[string]func(in, out *vec.Vector, env plan.Env) error{"loop": Vector, "boxed": boxed} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = loop(in, out.Reset(in.Len()), plan.Env{})
			}
		})
	}
}

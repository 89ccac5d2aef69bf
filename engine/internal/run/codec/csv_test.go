package codec

import (
	"slices"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

func TestShortSpellingsGetTheFirstTypeThatParsesThem(t *testing.T) {
	c := CSVOf(NewOptions(nil), plan.Env{Zone: time.UTC})
	classify := c.Classifier()
	candidates := []*types.Type{types.Int, types.Long, types.Double, types.Date, types.Boolean, types.String}
	for _, text := range []string{
		"0", "-0", "007", "+5", "5.", ".5", "-1.50", "1.2.3", "-", "2147483647", "2147483648", "-2147483648",
		"-2147483649", "999999999999999999", "2024-02-29", "2023-02-29", "2024-13-01", "true", "False",
	} {
		want := candidates[slices.IndexFunc(candidates, func(t *types.Type) bool { return c.Parser(t)(text) != nil })]
		if got := classify(text); got != want {
			t.Errorf("%q is a %s, want %s", text, got, want)
		}
	}
}

func TestTimesAreClassifiedWithAnyZone(t *testing.T) {
	c := CSVOf(NewOptions(nil), plan.Env{Zone: time.UTC})
	for rest, want := range map[string]*types.Type{
		"": types.Timestamp, "Z": types.Timestamp, "-03:30": types.Timestamp, "Asia/Tokyo": types.Timestamp,
		"+19:00": types.String, "+01:60": types.String,
	} {
		if got := c.Classifier()("2024-02-29T01:02:03" + rest); got != want {
			t.Errorf("a time before %q is a %s, want %s", rest, got, want)
		}
	}
}

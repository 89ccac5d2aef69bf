package catalog

import (
	"slices"
	"testing"
)

func TestLevelsSurviveBeingJoined(t *testing.T) {
	for _, levels := range [][]string{nil, {"shop"}, {"shop", "Eu west"}, {"a.b", "c"}, {"`", "", "x`.`y"}} {
		if got := Levels(JoinLevels(levels...)); !slices.Equal(got, levels) {
			t.Errorf("%q becomes %q", levels, got)
		}
	}
}

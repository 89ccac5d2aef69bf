package function_test

import (
	"strings"
	"testing"
)

func TestHugeResultsAreRefused(t *testing.T) {
	const million = "repeat('a', 1000000)"
	for _, expression := range []string{
		"repeat('ab', 2000000000)",
		"lpad('a', 2000000000)",
		"replace(" + million + ", 'a', " + million + ")",
		"regexp_replace(repeat('a', 1000), 'a', " + million + ")",
		"array_join(array_repeat('a', 1000), " + million + ")",
		"concat_ws(" + million + ", array_repeat('a', 1000))",
		"sequence(1, 2000000000)",
		"array_repeat(sequence(1, 1000), 1000000)",
		"array_insert(array(1), 2000000000, 2)",
	} {
		if got := answer(t, "SELECT "+expression); !strings.Contains(got, "LIMIT") {
			t.Errorf("%s gives %.100s", expression, got)
		}
	}
}

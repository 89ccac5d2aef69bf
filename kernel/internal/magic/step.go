package magic

import (
	"fmt"
	"strings"
)

// stepSQL is an aggregate: the greatest round number of which every x is a multiple, or NULL.
// Bins that are no multiple of it would hold unequal numbers of possible values, and show gaps that are not there.
var stepSQL = func() string {
	// Each is a fraction, since a DOUBLE has no exact tenth.
	steps := []struct{ top, bottom int }{
		{1000, 1}, {100, 1}, {50, 1}, {25, 1}, {10, 1}, {5, 1}, {1, 1}, {1, 2}, {1, 4}, {1, 10},
	}
	const when = " WHEN bool_and(x = rint(x * %[2]d / %[1]d) * %[1]d / %[2]d) THEN %[1]dD / %[2]d"
	var sql strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&sql, when, step.top, step.bottom)
	}
	return "CASE" + sql.String() + " END"
}()

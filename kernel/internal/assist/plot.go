package assist

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"matchbook/kernel/internal/magic"
)

const plotHead = `^%%?plot\s+\w+\s+(?:` + magic.PlotOptionPattern + `\s+)*`

// What %plot may end in before its SQL: a word that may begin an option or the SQL, or an option's value.
var (
	atPlotWord  = regexp.MustCompile(plotHead + `(\w*)$`)
	atPlotValue = regexp.MustCompile(plotHead + `(\w+)\s*=\s*(?:` + magic.PlotValuePattern + `\s*,\s*)*` + typedName)

	restOfPlotOptions = regexp.MustCompile(`^\S*(?:\s+` + magic.PlotOptionPattern + `)*`)
)

func plotOptions() (matches []Match) {
	for _, name := range magic.PlotOptions {
		matches = append(matches, Match{Text: name + "=", Kind: "param"})
	}
	return matches
}

// plotValues returns what an option may be given. The chart's SQL is in what follows the cursor.
func (c completer) plotValues(ctx context.Context, option, after string) []Match {
	option = strings.ToLower(option)
	if choices := magic.PlotChoices[option]; choices != nil || option == "title" {
		return plain("keyword", choices)
	}
	subject := strings.TrimSpace(after[len(restOfPlotOptions.FindString(after)):])
	return slices.Concat(c.describe(ctx, "column", subject), c.describe(ctx, "column", "SELECT * FROM "+subject))
}

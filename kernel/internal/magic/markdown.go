package magic

import (
	"context"
	"regexp"
	"strings"

	"matchbook/display"
	"matchbook/engine/backend"
)

// opaque matches the parts of SQL in which two braces do not end it: quoted text, ${key}, and comments.
// A line's comment stops at a brace, and is listed so that an apostrophe in it opens no string.
const opaque = `\b[rR]'[^']*'|\b[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" +
	`|\$\{[^{}]*\}|/\*.*?\*/|--[^\n}]*`

// interpolation matches {{ SQL }}, or code in backticks, where braces mean nothing.
var interpolation = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|" + `\{\{((?:` + opaque + `|.)*?)\}\}`)

func markdown(ctx context.Context, b backend.Backend, text string) (output Output, err error) {
	var inserts []display.Insert
	for _, at := range interpolation.FindAllStringSubmatchIndex(text, -1) {
		if at[2] < 0 {
			continue
		}
		sql := strings.TrimSpace(text[at[2]:at[3]])
		result, err := b.Execute(ctx, backend.Request{SQL: sql, Preview: true, Aside: true})
		if err != nil {
			return Output{}, err
		}
		inserts = append(inserts, display.Insert{Start: at[0], End: at[1], Result: result, Settings: b.Display()})
		output.addWarnings(result)
	}
	output.View = display.Markdown(text, inserts)
	return output, nil
}

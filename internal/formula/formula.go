// Package formula keeps a spreadsheet that opens CSV from computing its text.
package formula

import (
	"fmt"
	"strings"
)

// Guard is put in front of such text.
const Guard = "'"

// Is reports whether a spreadsheet may compute text.
func Is(text string) bool { return text != "" && strings.IndexByte("=+-@\t\r\n", text[0]) >= 0 }

// NeedsGuard reports whether a spreadsheet may compute text, or it looks as if it had been guarded already.
func NeedsGuard(text string) bool { return Is(strings.TrimLeft(text, Guard)) }

// Warning tells the user that some text was guarded.
func Warning(text string) string {
	return fmt.Sprintf("Text that a spreadsheet would compute, such as %.40q, was written with an apostrophe "+
		"in front. FROM takes it off again. To write it unchanged, SET matchbook.export.guardFormulas = false.", text)
}

package function_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const referencePath = "../../../../docs/functions.md"

func TestReferenceIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(referencePath, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(referencePath); err != nil || string(page) != reference() {
		t.Errorf("docs/functions.md is out of date (%v): run go test ./engine/internal/run/function -update", err)
	}
}

const preamble = "# Functions\n\n" +
	"<!-- Written by: go test ./engine/internal/run/function -update -->\n\n" +
	"To look up a function without leaving your notebook, use `%help` or Shift-Tab:\n\n" +
	"```sql\n%help initcap\n```\n\n" +
	"```text\nA string with a capital letter after each space, and small letters elsewhere.\n```\n\n" +
	"This page lists every built-in function and operator. Its examples run as tests, in ANSI mode and UTC.\n" +
	"In the answer to a whole query, `,` separates the columns and `;` separates the rows.\n"

func reference() string {
	var b strings.Builder
	b.WriteString(preamble)

	for _, family := range function.Families {
		fmt.Fprintf(&b, "\n## %s\n\n| Function | Gives | Examples |\n|---|---|---|\n", family.Title)
		byName := func(a, b *fn.Def) int { return strings.Compare(a.Name, b.Name) }
		for _, def := range slices.SortedFunc(slices.Values(family.Defs), byName) {
			if !def.Hidden {
				b.WriteString(referenceRow(def))
			}
		}
	}

	b.WriteString("\n## Not available\n\n| Subject | Functions |\n|---|---|\n")
	for _, group := range function.Lacking {
		fmt.Fprintf(&b, "| %s | %s |\n", group.Subject, codeList(strings.Fields(group.Names)))
	}
	return b.String()
}

var (
	plainText = strings.NewReplacer("|", `\|`, "*", `\*`, "_", `\_`, "<", `\<`, "$", `\$`, "[", `\[`)
	codeText  = strings.NewReplacer("|", `\|`, "\t", ", ", "\n", "; ")
)

func code(text string) string { return "`" + codeText.Replace(text) + "`" }

func codeList(names []string) string {
	return "`" + codeText.Replace(strings.Join(names, "`, `")) + "`"
}

func referenceRow(def *fn.Def) string {
	var examples []string
	for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
		examples = append(examples, code(example)+" → "+code(def.Examples[example]))
	}
	return fmt.Sprintf("| %s | %s | %s |\n", codeList(def.Names()),
		plainText.Replace(def.Doc), strings.Join(examples, "<br>"))
}

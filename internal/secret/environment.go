package secret

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
)

// EnvironmentReference matches ${env:NAME}, and has the name as its group.
var EnvironmentReference = regexp.MustCompile(`\$\{env:(\S+?)\}`)

// shortestSecret keeps a value such as 1 from being taken for every 1 in a message.
const shortestSecret = 4

// AsReferences returns a message about a statement with ${env:NAME} wherever it quotes a value that the
// statement took from the environment. A notebook is saved with its errors, and its environment is not.
func AsReferences(message, sql string) string {
	var values [][2]string
	for _, found := range EnvironmentReference.FindAllStringSubmatch(sql, -1) {
		if value := os.Getenv(found[1]); len(value) >= shortestSecret {
			values = append(values, [2]string{value, found[0]})
		}
	}
	// The longest comes first, since one value may begin another.
	slices.SortFunc(values, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var replacements []string
	for _, pair := range values {
		replacements = append(replacements, pair[:]...)
	}
	return strings.NewReplacer(replacements...).Replace(message)
}

package kernel

import (
	"regexp"
	"slices"
	"strings"
)

// historySession numbers this run of the kernel, the only one that it remembers.
const historySession = 1

// history is the code of each stored cell, without its secrets; that of cell [n] is at n-1.
type history []string

type historyQuery struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	Last    int    `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

func (h history) answer(q historyQuery) object {
	matches := q.matcher()
	entries := [][]any{}
	seen := map[string]bool{}

	for i, code := range slices.Backward(h) {
		if q.Access != "range" && q.Last > 0 && len(entries) == q.Last {
			break
		}
		if !matches(i+1, code) || q.Unique && seen[code] {
			continue
		}
		seen[code] = true
		var content any = code
		if q.Output {
			content = []any{code, nil}
		}
		entries = append(entries, []any{historySession, i + 1, content})
	}

	slices.Reverse(entries)
	return object{"status": "ok", "history": entries}
}

func (q historyQuery) matcher() func(line int, code string) bool {
	switch {
	case q.Access == "range":
		return func(line int, _ string) bool {
			return (q.Session == 0 || q.Session == historySession) && line >= q.Start && (q.Stop == 0 || line < q.Stop)
		}
	case q.Access == "search" && q.Pattern != "":
		wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
		glob := regexp.MustCompile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(q.Pattern)) + "$")
		return func(_ int, code string) bool { return glob.MatchString(code) }
	default:
		return func(int, string) bool { return true }
	}
}

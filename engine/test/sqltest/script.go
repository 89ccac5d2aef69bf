// Package sqltest runs scripts of SQL and their answers, under conditions that must not change them.
//
// A script is cases with a blank line between them. A line that starts with # is a comment.
//
//	exec
//	CREATE TEMP VIEW t AS SELECT id AS a FROM range(9)
//
//	query ordered fires=PushDownPredicates declines=CombineUnions
//	SELECT a FROM t WHERE a > 6 ORDER BY a
//	----
//	7
//	8
//
//	query
//	SELECT 8 / a FROM t
//	----
//	error DIVIDE_BY_ZERO at "8 / a"
//
// Rows are spelled as the spark-sql command prints them, and compare in any order unless the case
// is ordered. A case marked ours is not put to Spark, which would reject it or answer otherwise.
package sqltest

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Script is a file of cases.
type Script struct {
	Path  string
	Cases []*Case
}

// Case is a statement and what it must give.
type Case struct {
	Line     int
	Comments []string
	Header   []string // exec or query, and then the options
	SQL      string
	Want     []string // the rows, or one line that starts with "error "
}

const divider = "----"

// Load reads a script.
func Load(path string) (*Script, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}

	script := &Script{Path: path}
	line := 1
	for block := range strings.SplitSeq(strings.TrimRight(string(content), "\n"), "\n\n") {
		lines := strings.Split(block, "\n")
		header := slices.IndexFunc(lines, func(l string) bool { return !strings.HasPrefix(l, "#") })
		if header < 0 || !strings.HasPrefix(lines[header], "exec") && !strings.HasPrefix(lines[header], "query") {
			return nil, fmt.Errorf("%s:%d: a case starts with exec or query", path, line)
		}

		c := &Case{Line: line + header, Comments: lines[:header], Header: strings.Fields(lines[header])}
		body := lines[header+1:]
		if end := slices.Index(body, divider); end >= 0 {
			body, c.Want = body[:end], body[end+1:]
		}
		c.SQL = strings.Join(body, "\n")
		script.Cases = append(script.Cases, c)
		line += len(lines) + 1
	}
	return script, nil
}

// Save writes a script back to its file.
func (s *Script) Save() error {
	blocks := make([]string, len(s.Cases))
	for i, c := range s.Cases {
		lines := slices.Concat(c.Comments, []string{strings.Join(c.Header, " "), c.SQL})
		if c.IsQuery() {
			lines = slices.Concat(lines, []string{divider}, c.Want)
		}
		blocks[i] = strings.Join(lines, "\n") + "\n"
	}
	return os.WriteFile(s.Path, []byte(strings.Join(blocks, "\n")), 0o644)
}

// IsQuery reports whether the case has an answer to check.
func (c *Case) IsQuery() bool { return c.Header[0] == "query" }

// Has reports whether the case has an option.
func (c *Case) Has(option string) bool { return slices.Contains(c.Header, option) }

// rules returns the names in an option such as fires=A,B.
func (c *Case) rules(option string) (names []string) {
	for _, word := range c.Header {
		if list, ok := strings.CutPrefix(word, option+"="); ok {
			names = append(names, strings.Split(list, ",")...)
		}
	}
	return names
}

// Accepts reports whether an outcome is the one wanted. An error must have the wanted class or
// one that refines it, and the wanted place if both give one.
func (c *Case) Accepts(got []string) bool {
	if wantClass, wantPlace, ok := parseError(c.Want); ok {
		class, place, failed := parseError(got)
		isInPlace := wantPlace == "" || place == "" || place == wantPlace
		return failed && strings.HasPrefix(class+".", wantClass+".") && isInPlace
	}
	if c.Has("ordered") {
		return slices.Equal(got, c.Want)
	}
	return slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(c.Want)))
}

func parseError(lines []string) (class, place string, ok bool) {
	if len(lines) == 1 {
		class, ok = strings.CutPrefix(lines[0], "error ")
		class, place, _ = strings.Cut(class, " at ")
	}
	return class, place, ok
}

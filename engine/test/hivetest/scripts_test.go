package hivetest

import (
	"os"
	"strings"
	"testing"

	"matchbook/engine/test/laketest"
	"matchbook/engine/test/sqltest"
)

// withFiles returns a session whose $d has the test's files.
func withFiles(t *testing.T) laketest.Lake {
	l := laketest.New(t)
	l.Check(os.CopyFS(l.Folder, os.DirFS("testdata/files")))
	return l
}

func load(l laketest.Lake, name string) *sqltest.Script {
	script, err := sqltest.Load("testdata/" + name)
	l.Check(err)
	return script
}

func expectAnswers(l laketest.Lake, cases []*sqltest.Case) {
	for _, c := range cases {
		got := sqltest.Answer(l, l.Session, l.Expand(c.SQL))
		if c.IsQuery() && !c.Accepts(got) || !c.IsQuery() && isError(got) {
			l.Errorf("%s\ngot:\n%s\nwant:\n%s", c.SQL, strings.Join(got, "\n"), strings.Join(c.Want, "\n"))
		}
	}
}

func isError(answer []string) bool { return len(answer) == 1 && strings.HasPrefix(answer[0], "error ") }

func TestSerDesReadAsInSpark(t *testing.T) {
	l := withFiles(t)
	expectAnswers(l, load(l, "serdes.sql").Cases)
}

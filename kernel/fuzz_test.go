package kernel

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"matchbook/display"
	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

// harmless runs one query in the place of any SQL that was typed,
// so that a generated cell touches no file and no network.
type harmless struct {
	backend.Backend
	typed string
}

const standIn = "SELECT id AS a, 'é' || id AS b, id / 2 AS c FROM range(3)"

func (h harmless) Execute(ctx context.Context, request backend.Request) (*backend.Result, error) {
	if strings.Contains(h.typed, "_subject") || !strings.Contains(request.SQL, "_subject") { // or else a magic wrote it
		request.SQL = standIn
	}
	return h.Backend.Execute(ctx, request)
}

func (h harmless) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	question.SQL = standIn
	return h.Backend.Explain(ctx, question)
}

func (h harmless) Pin(ctx context.Context, name, _ string) (*backend.Result, error) {
	return h.Backend.Pin(ctx, name, standIn)
}

func (harmless) Export(context.Context, string, string, bool) (*backend.Result, error) {
	return &backend.Result{Confirmation: "Exported."}, nil
}

var (
	// reachesOut matches the cells for which the kernel itself would open a file or a connection.
	reachesOut = regexp.MustCompile(`(?i)run|connect|pull|push`)
	hasPath    = regexp.MustCompile(`[/~]|\.\.`)
)

func FuzzCell(f *testing.F) {
	for _, code := range []string{
		"SELECT ';', r'\\', `;` /* ; /* */ */ FROM t; -- ;\n%%tables; " +
			"BEGIN IF a THEN SELECT CASE WHEN b THEN 1 END; END IF; END",
		"%plot bar x=a y=`c` color=b t",
		"%plot histogram t", "%summary t", "%explain analyze --without=A,B SELECT 1", "%explain tokens t",
		"%cache `a b` t; %cache; %uncache `a b`",
		"%export --force 'a b.csv' t", "%help %plot", "%stream q --once t; %stop q",
		"%md # A <b>{{ SELECT 1 }}</b> `{{ t }}` $x$\n\n| a |\n|--|\n| [l](u) |",
		"WITH c AS (SELECT o.a FROM (t) o) SELECT cast(c. AS ",
		"CREATE STREAM s (a INT) WATERMARK a DELAY",
		parametersHeading + "a = [1, -2.5e3]\nb = {'k': float('nan'), \"\\xe9\": None,}\n",
	} {
		f.Add(code, len(code)/2)
	}
	f.Fuzz(func(t *testing.T, code string, cursor int) {
		if reachesOut.MatchString(code) {
			t.Skip()
		}

		t.Chdir(t.TempDir())
		session, err := engine.NewSession(nil)
		if err != nil {
			t.Fatal(err)
		}
		b := harmless{session, code}

		typed := draft{Code: string([]rune(code)), Cursor: cursor} // JSON carries only whole characters
		isComplete(typed)
		inspect(t.Context(), b, typed)
		if !hasPath.MatchString(code) {
			complete(t.Context(), b, typed)
		}

		if failure := runCell(t.Context(), b, code, "_1", new(lastOutput)); failure != nil {
			if shown := display.Error(failure, true); failure.Class == sqlerr.InternalClass {
				t.Error(shown)
			}
		}
	})
}

package kernel

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

// testSession is a session in a folder of its own, with what its latest cell showed.
type testSession struct {
	*testing.T
	backend  backend.Backend
	cells    int
	outputs  []output
	warnings []string
	warned   fileWarnings
}

func newTestSession(t *testing.T, format string) *testSession {
	t.Chdir(t.TempDir())
	b, err := engine.NewSession(map[string]string{
		"matchbook.display.format": format, "spark.sql.session.timeZone": "UTC",
	})
	if err != nil {
		t.Fatal(err)
	}
	return &testSession{T: t, backend: b}
}

func (d *testSession) show(o output)       { d.outputs = append(d.outputs, o) }
func (d *testSession) warn(message string) { d.warnings = append(d.warnings, message) }

func (d *testSession) isNews(message string) bool { return d.warned.add(message, "") }

func (d *testSession) try(ctx context.Context, code string) *sqlerr.Error {
	d.cells++
	d.outputs = nil
	d.warnings = nil
	return runCell(ctx, d.backend, code, "_"+strconv.Itoa(d.cells), d)
}

// run returns the text of the last thing that a cell shows.
func (d *testSession) run(code string) string {
	d.Helper()
	if failure := d.try(d.Context(), code); failure != nil {
		d.Fatalf("%s: %v %s", code, failure, failure.Hint)
	}
	if len(d.outputs) == 0 {
		return ""
	}
	return d.outputs[len(d.outputs)-1].data.Text()
}

func (d *testSession) expect(code string, lines ...string) {
	d.Helper()
	if got, want := d.run(code), strings.Join(lines, "\n"); got != want {
		d.Errorf("%s\ngot:\n%s\nwant:\n%s", code, got, want)
	}
}

func (d *testSession) expectPart(code, part string) {
	d.Helper()
	if got := d.run(code); !strings.Contains(got, part) {
		d.Errorf("%s does not show %q:\n%s", code, part, got)
	}
}

func (d *testSession) expectFailure(code, class string) sqlerr.Error {
	d.Helper()
	failure := d.try(d.Context(), code)
	if failure == nil || !failure.Is(&sqlerr.Error{Class: class}) {
		d.Fatalf("%s: got %v, want %s", code, failure, class)
	}
	return *failure
}

func (d *testSession) write(path, content string) {
	d.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		d.Fatal(err)
	}
}

func TestOnlyTheLastStatementGivesTheResult(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("SELECT ';' /* a;b */; SELECT 5 /* end */", "5")
	if len(d.outputs) != 2 || d.outputs[0].isResult || !d.outputs[1].isResult {
		t.Errorf("outputs: %+v", d.outputs)
	}
}

func TestAnErrorIsPlacedInItsCell(t *testing.T) {
	d := newTestSession(t, "tsv")
	for _, code := range []string{
		"SELECT 1;\nSELECT nope", "SELECT 1;\n%cache x SELECT nope", "%md a {{ SELECT nope }} b",
		"SET long = 123456789;\nSELECT ${long}${unset}, nope, ${long}",
	} {
		if span := d.expectFailure(code, "UNRESOLVED_COLUMN").Span; span.Text != code || span.Fragment() != "nope" {
			t.Errorf("%s: the error is at %+v", code, span)
		}
	}
	span := d.expectFailure("SELECT 1;\n%summary 'absent.csv'", "PATH_NOT_FOUND").Span
	if span.Start != 19 || span.Fragment() != "'absent.csv'" {
		t.Errorf("the missing file is at %+v", span)
	}
}

func TestEveryResultIsATable(t *testing.T) {
	d := newTestSession(t, "tsv")
	first := d.run("SELECT rand() AS r")
	d.run("CREATE TEMP VIEW kept AS SELECT * FROM _")
	d.run("SELECT 'later'; SHOW DATABASES")
	d.expect("SELECT * FROM _sqldf", "later")
	d.expect("SELECT * FROM _1 UNION ALL SELECT * FROM kept", first, first)
	d.expect("CREATE TEMP VIEW _1 AS SELECT 'a view'; TABLE _1", "a view")
	d.expectFailure("CREATE VIEW lasting AS SELECT * FROM _3", "INVALID_TEMP_OBJ_REFERENCE")
}

func TestALargeResultStopsEarlyAndIsKeptAsItsPlan(t *testing.T) {
	d := newTestSession(t, "rich")
	d.expectPart("SELECT id FROM range(1000000000000)", "stopped early; _1 is kept as its plan")
	d.run("SELECT id FROM range(300000)")
	d.expectPart("SELECT count(*) FROM _", "300000")
	d.expectPart("SET matchbook.memory.limit = 16m; SELECT repeat('x', 500) || id FROM range(60000)", "stopped early")
	d.expectPart("SELECT count(*) FROM _", "60000")
}

func TestAnInterruptEndsTheCellAndNothingElse(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (1)")
	for _, endless := range []string{
		"INSERT OVERWRITE t SELECT id FROM range(1000000000000)",
		"%export out.csv SELECT id FROM range(1000000000000)",
		"BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 1; LOOP SELECT 1; END LOOP; END",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(20*time.Millisecond, cancel)
		if failure := d.try(ctx, endless); failure == nil || failure.Class != sqlerr.CancelledClass {
			t.Errorf("%s: got %v", endless, failure)
		}
	}
	d.expect("TABLE t", "1")
	d.expectFailure("FROM 'out.csv' SELECT *", "PATH_NOT_FOUND")
}

func TestScripts(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect(`BEGIN
	  DECLARE total INT DEFAULT 0;
	  outer_loop: FOR r AS SELECT id FROM range(10) DO
	    IF r.id % 2 = 0 THEN ITERATE outer_loop; ELSEIF id > 7 THEN LEAVE outer_loop; END IF;
	    SET total = total + id;
	  END FOR;
	  inner_block: BEGIN
	    DECLARE total INT DEFAULT 100;
	    REPEAT SET total = total + 1; UNTIL total > 102 END REPEAT;
	  END;
	  WHILE total > 10 DO SET total = total - 4; END WHILE;
	  SELECT total;
	END`, "8")
	d.expectFailure("SELECT total", "UNRESOLVED_COLUMN")

	d.expect(`BEGIN
	  DECLARE seen STRING DEFAULT '';
	  BEGIN
	    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET seen = 'any';
	    DECLARE EXIT HANDLER FOR SQLSTATE '22012' SET seen = 'state';
	    SELECT 1 / 0;
	    SET seen = 'not reached';
	  END;
	  SELECT seen;
	END`, "state")

	d.expectFailure("BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 1; CREATE TABLE t (a INT) USING jdbc; END",
		"NOT_IMPLEMENTED")
	d.expectFailure("DECLARE again = 'EXECUTE IMMEDIATE again'; EXECUTE IMMEDIATE again",
		"RECURSION_LEVEL_LIMIT_EXCEEDED")
}

func TestRunScriptPrintsResultsAndStopsAtAnError(t *testing.T) {
	var out, warnings bytes.Buffer
	err := RunScript(t.Context(), newTestSession(t, "tsv").backend,
		"SELECT 1, array('a', NULL); SELECT 1 / 0; SELECT 3", &out, &warnings)
	if out.String() != "1\t[\"a\",null]\n" || err == nil || !strings.HasPrefix(err.Error(), "[DIVIDE_BY_ZERO]") {
		t.Errorf("printed %q, and failed with %v", &out, err)
	}
}

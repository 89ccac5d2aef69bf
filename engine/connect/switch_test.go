package connect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/fakespark"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/storage"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// fixture is a switch, and a server whose statements a second embedded engine answers.
type fixture struct {
	*testing.T
	*Switch
	server *fakespark.Server
}

func newEngine(t *testing.T, settings map[string]string) *session.Session {
	t.Helper()
	e, err := session.NewEngine(settings, storage.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	s, err := e.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newFixture(t *testing.T, settings map[string]string) fixture {
	t.Chdir(t.TempDir())
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	b := fixture{T: t, server: fakespark.Start(t, fakespark.Script{Answer: answerWith(t, newEngine(t, nil))})}
	b.Switch = b.newSwitch(settings, "")
	return b
}

func (b fixture) newSwitch(settings map[string]string, address string) *Switch {
	s, err := NewSwitch(newEngine(b.T, settings), settings, address)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(s.Close)
	return s
}

// answerWith lends no results: a statement that borrows some gets their names, and whether each came as rows.
func answerWith(t *testing.T, engine backend.Backend) func(*pb.Plan) ([]*pb.ExecuteResponse, error) {
	var turn sync.Mutex
	return func(plan *pb.Plan) ([]*pb.ExecuteResponse, error) {
		turn.Lock()
		defer turn.Unlock()

		relation := cmp.Or(plan.Root.GetLimit().GetInput(), plan.Root)
		sql := relation.GetSql().GetQuery()
		switch {
		case plan.Command != nil:
			return nil, nil
		case relation.Catalog != nil:
			show := fmt.Sprintf("SHOW TABLES LIKE '%s'", relation.Catalog.TableExists.GetName())
			found, err := engine.Execute(t.Context(), backend.Request{SQL: show})
			sql = fmt.Sprint("SELECT ", err == nil && found.Len() > 0)
		case relation.With != nil:
			var lent []string
			for _, reference := range relation.With.References {
				alias := reference.Alias
				lent = append(lent, fmt.Sprintf("('%.11s', %t)", alias.Name, alias.Input.Project != nil))
			}
			sql = "VALUES " + strings.Join(lent, ", ")
		case plan.Root.Limit != nil:
			sql = fmt.Sprintf("SELECT * FROM (%s) LIMIT %d", sql, plan.Root.Limit.Rows)
		}

		result, err := engine.Execute(t.Context(), backend.Request{SQL: sql, Aside: relation.Catalog != nil})
		if err != nil {
			return nil, fakespark.Failure(sqlerr.From(err).Class, sqlerr.From(err).Message)
		}

		responses := []*pb.ExecuteResponse{{Schema: rows.SparkType(types.Struct(result.Columns...))}}
		for _, batch := range result.Batches {
			data, err := rows.Encode([]arrow.RecordBatch{batch}, result.Columns)
			if err != nil {
				return nil, err
			}
			responses = append(responses, &pb.ExecuteResponse{Batch: &pb.ArrowBatch{Rows: batch.NumRows(), Data: data}})
		}
		return responses, nil
	}
}

func (b fixture) must(result *backend.Result, err error) *backend.Result {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
	return result
}

func (b fixture) connect(address string) *backend.Result {
	b.Helper()
	return b.must(b.Connect(b.Context(), address))
}

func (b fixture) run(sql string) *backend.Result {
	b.Helper()
	return b.must(b.Execute(b.Context(), backend.Request{SQL: sql}))
}

func (b fixture) want(sql, want string) {
	b.Helper()
	if got := b.run(sql).TSV(); got != want {
		b.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

func (b fixture) wantClass(class string) func(any, error) {
	return func(_ any, err error) {
		b.Helper()
		if err == nil || !strings.HasPrefix(sqlerr.From(err).Class, class) {
			b.Errorf("got %v, want %s", err, class)
		}
	}
}

func TestEachEngineKeepsItsStateAndSignsItsAnswers(t *testing.T) {
	b := newFixture(t, nil)
	b.run("CREATE TEMP VIEW place AS SELECT 'here'")
	b.connect(b.server.URL)
	b.run("CREATE TEMP VIEW place AS SELECT 'there'")

	for _, want := range []struct{ address, place, engine string }{
		{"local", "here", "embedded engine"},
		{b.server.URL, "there", "Spark 4.1.0 at 127.0.0.1"},
	} {
		b.connect(want.address)
		result := b.run("TABLE place")
		isNamed := strings.Contains(b.connect("").Confirmation, want.engine)
		if result.TSV() != want.place || !strings.HasPrefix(result.Engine, want.engine) || !isNamed {
			t.Errorf("%s answered %s", result.Engine, result.TSV())
		}
	}

	if b.server.Calls("ReleaseSession") != nil {
		t.Error("a session was released while it was in use")
	}
	b.Close()
	if len(b.server.Calls("ReleaseSession")) != 1 {
		t.Error("the session was not released")
	}
}

func TestAFailedConnectionChangesNothing(t *testing.T) {
	b := newFixture(t, nil)
	gone := fakespark.Start(t, fakespark.Script{})
	gone.Stop()
	for _, current := range []string{"local", b.server.URL} {
		before := b.connect(current).Confirmation
		b.wantClass("CONNECTION_FAILED")(b.Connect(t.Context(), gone.URL))
		b.wantClass("INVALID_CONNECT_URL")(b.Connect(t.Context(), "elsewhere"))
		if after := b.connect("").Confirmation; after != before {
			t.Errorf("%q became %q", before, after)
		}
	}

	b.Switch = b.newSwitch(nil, gone.URL)
	b.wantClass("CONNECTION_FAILED")(b.Execute(t.Context(), backend.Request{SQL: "SELECT 1"}))
	b.connect("local")
	b.want("SELECT 1", "1")
}

func TestOnlyTheUserReplacesALostSession(t *testing.T) {
	b := newFixture(t, nil)
	b.Switch = b.newSwitch(nil, b.server.URL)
	b.want("SELECT 1", "1")
	b.server.Restart()
	for range 2 {
		b.wantClass("INVALID_HANDLE.SESSION_CHANGED")(b.Execute(t.Context(), backend.Request{SQL: "SELECT 1"}))
	}
	warnings := b.connect(b.server.URL).Warnings
	if len(warnings) != 1 || !strings.Contains(warnings[0], "new session") {
		t.Errorf("the warnings are %q", warnings)
	}
	b.want("SELECT 1", "1")
}

func TestSettingsGoToTheEngineThatHonoursThem(t *testing.T) {
	b := newFixture(t, map[string]string{"spark.sql.session.timeZone": "Asia/Tokyo", "matchbook.display.rows": "3"})
	b.connect(b.server.URL)
	b.want("SELECT timestamp_seconds(0)", "1970-01-01 09:00:00")
	b.run("SET matchbook.display.rows = 5")
	if b.Display().Rows != 5 || b.server.Setting("matchbook.display.rows") != "" {
		t.Errorf("%d rows are shown", b.Display().Rows)
	}
	sent := len(b.server.Calls("Config"))
	b.run("RESET")
	if b.Display().Rows != 3 || len(b.server.Calls("Config")) != sent+1 {
		t.Error("RESET did not return to the settings at launch")
	}
}

func TestEveryTypeSurvivesTheWire(t *testing.T) {
	const sql = `SELECT * FROM VALUES (true, 1Y, 2S, 3, 4L, 1.5F, -0.0D, 12345678901234567890.123456789,
		'é𝄞', 'a' COLLATE UNICODE_CI, X'00FF',
		DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.999999', TIMESTAMP_NTZ '1500-01-01',
		INTERVAL '-3' YEAR, INTERVAL '1 02:03' DAY TO MINUTE, make_interval(1, 2, 3, 4, 5, 6, 7.5),
		parse_json('{"a": [1, null]}'), array(1, NULL), map('k', array(make_interval(1))),
		named_struct('x', 1, 'x', 2, 'v', parse_json('1'), 'z', NULL), NULL),
		(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
		NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)`

	spelled := func(r *backend.Result) string { return types.Struct(r.Columns...).String() + "\n" + r.TSV() }
	b := newFixture(t, map[string]string{"spark.sql.session.timeZone": "UTC"})
	want := spelled(b.run(sql))

	b.connect(b.server.URL)
	b.run("SET TIME ZONE 'UTC'")
	shown := spelled(b.run(sql))
	b.must(b.Pull(t.Context(), "pulled", sql))
	b.connect("local")
	if pulled := spelled(b.run("TABLE pulled")); shown != want || pulled != want {
		t.Errorf("want\n%s\nshown\n%s\npulled\n%s", want, shown, pulled)
	}

	const tooLong = "SELECT make_interval(0, 0, 0, 0, 3000000)"
	b.wantClass("INTERVAL_ARITHMETIC_OVERFLOW")(b.Push(t.Context(), "long", tooLong))
}

func TestALargeResultStopsEarlyUnlessEveryRowIsWanted(t *testing.T) {
	const many = "SELECT id FROM range(150000)"
	b := newFixture(t, nil)
	b.connect(b.server.URL)
	preview := b.must(b.Execute(t.Context(), backend.Request{SQL: many, Preview: true}))
	if !preview.Partial || preview.Len() != 100_001 {
		t.Errorf("the preview has %d rows", preview.Len())
	}
	if whole := b.run(many); whole.Partial || whole.Len() != 150_000 {
		t.Errorf("the result has %d rows", whole.Len())
	}
	b.must(b.Export(t.Context(), many, "many.csv", false))
	b.wantClass("PATH_ALREADY_EXISTS")(b.Export(t.Context(), many, "many.csv", false))

	b.run("SET matchbook.memory.limit = 1m")
	b.wantClass("UNABLE_TO_ACQUIRE_MEMORY")(b.Execute(t.Context(), backend.Request{SQL: many}))
	preview = b.must(b.Execute(t.Context(), backend.Request{SQL: many, Preview: true}))
	if !preview.Partial || b.server.Calls("Interrupt") == nil {
		t.Errorf("%d rows came, and the query went on", preview.Len())
	}
	b.must(b.Pull(t.Context(), "pulled", many))
	b.run("RESET matchbook.memory.limit")
	b.connect("local")
	b.must(b.Unpin(t.Context(), "pulled"))
	b.want("SELECT count(*), sum(id) FROM (TABLE pulled UNION ALL FROM 'many.csv')", "300000\t22499850000")
}

func TestAFailedTransferLeavesWhatWasThere(t *testing.T) {
	b := newFixture(t, nil)
	b.wantClass("NO_ACTIVE_SESSION")(b.Pull(t.Context(), "kept", "SELECT 1"))
	b.connect(b.server.URL)
	b.must(b.Pull(t.Context(), "kept", "SELECT 1"))
	b.wantClass("DIVIDE_BY_ZERO")(b.Pull(t.Context(), "kept", "SELECT 1 / id FROM range(2)"))
	b.wantClass("DIVIDE_BY_ZERO")(b.Export(t.Context(), "SELECT 1 / id FROM range(2)", "none.csv", false))
	if left, _ := filepath.Glob("*"); left != nil {
		t.Errorf("%v is left", left)
	}
	b.connect("local")
	b.want("TABLE kept", "1")
}

func TestAStatementBorrowsTheResultsThatItNames(t *testing.T) {
	b := newFixture(t, nil)
	b.connect(b.server.URL)
	b.must(b.Execute(t.Context(), backend.Request{SQL: "SELECT 1", ResultName: "_1"}))
	b.must(b.Execute(t.Context(), backend.Request{SQL: "SELECT * FROM range(200000)", ResultName: "_2", Preview: true}))
	b.want("FROM _1, `_`, IDENTIFIER('_2'), _3", "_\tfalse\n_1\ttrue\n_2\tfalse")
	b.want("SELECT '_1', named_struct('_2', 5)._2 /* _ */", "_1\t5")
	b.run("CREATE TEMP VIEW _1 AS SELECT 'a view'")
	b.want("TABLE _1", "a view")
}

func TestAMagicRunsNoCommandOnSpark(t *testing.T) {
	b := newFixture(t, nil)
	b.connect(b.server.URL)
	const command = "WITH a AS (SELECT 1) INSERT INTO t TABLE a"
	b.wantClass("INVALID_MAGIC_ARGUMENTS")(b.Execute(t.Context(), backend.Request{SQL: command, Aside: true}))
	b.wantClass("INVALID_MAGIC_ARGUMENTS")(b.Pull(t.Context(), "p", command))
	b.wantClass("INVALID_MAGIC_ARGUMENTS")(b.Pin(t.Context(), "p", command))
	b.wantClass("EXPLAIN_ANALYZE_NEEDS_QUERY")(b.Explain(t.Context(), backend.Question{SQL: command, Run: true}))
	for _, question := range []backend.Question{
		{Trace: true}, {Tokens: true}, {Syntax: true}, {Without: []string{"ColumnPruning"}},
	} {
		b.wantClass("NOT_IMPLEMENTED")(b.Explain(t.Context(), question))
	}
	b.wantClass("NOT_IMPLEMENTED")(b.Stream(t.Context(), "s", "SELECT 1", true))
	b.wantClass("NOT_IMPLEMENTED")(b.Execute(t.Context(), backend.Request{SQL: "CREATE STREAM s USING rate"}))
	if calls := b.server.Calls("ExecutePlan"); calls != nil {
		t.Errorf("Spark was sent %v", calls[0].Request)
	}
}

func TestALargeTableGoesUpInParts(t *testing.T) {
	b := newFixture(t, nil)
	b.connect(b.server.URL)
	b.must(b.Push(t.Context(), "wide", "SELECT repeat(md5(string(id)), 32) FROM range(30000)"))
	view := b.server.Calls("ExecutePlan")[0].Request.(*pb.ExecuteRequest).Plan.Command.CreateView
	parts := view.Input.Project.Input.Uploaded.GetArrowHashes()
	if view.Name != "`wide`" || len(parts) < 2 || len(b.server.Calls("AddArtifacts")) != len(parts) {
		t.Errorf("%s went up as %q", view.Name, parts)
	}
}

func TestNamesAreSparks(t *testing.T) {
	b := newFixture(t, nil)
	b.run("CREATE TEMP VIEW here AS SELECT 1")
	b.connect(b.server.URL)
	for _, want := range []string{"there", "later"} {
		b.run("CREATE TEMP VIEW " + want + " AS SELECT 1 AS one")
		b.run("DECLARE OR REPLACE VARIABLE session.since = DATE '2025-01-01'")
		names, err := b.Names(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		find := func(name string) int {
			return slices.IndexFunc(names.Tables, func(t backend.Table) bool { return t.Name == name })
		}
		if at := find(want); at < 0 || find("here") >= 0 || names.Tables[at].Columns[0].Name != "one" {
			t.Errorf("the tables are %v", names.Tables)
		}
		if len(names.Variables) != 1 || names.Variables[0].Type != types.Date {
			t.Errorf("the variables are %v", names.Variables)
		}
	}
}

func TestReferencesAreThoseOfTheEngineInUse(t *testing.T) {
	b := newFixture(t, nil)
	t.Setenv("OWNER", "bob's")
	for _, step := range []struct{ address, day string }{{"local", "monday"}, {b.server.URL, "friday"}} {
		if _, err := b.Connect(t.Context(), step.address); err != nil {
			t.Fatal(err)
		}
		if _, err := b.Execute(t.Context(), backend.Request{SQL: "SET day = " + step.day}); err != nil {
			t.Fatal(err)
		}
		got, err := b.Substitute(t.Context(), "${env:OWNER}/${day}.csv")
		if want := "bob's/" + step.day + ".csv"; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestErrorsKeepTheEnvironmentToThemselves(t *testing.T) {
	b := newFixture(t, nil)
	t.Setenv("DB_PASS", "open sesame")
	const sql = "SELECT CAST('${env:DB_PASS}' AS INT)"
	for _, address := range []string{"local", b.server.URL} {
		b.connect(address)
		_, executed := b.Execute(t.Context(), backend.Request{SQL: sql})
		_, exported := b.Export(t.Context(), sql, "out.csv", true)
		_, measured := b.Explain(t.Context(), backend.Question{SQL: sql, Run: true})
		for _, err := range []error{executed, exported, measured} {
			e := sqlerr.From(err)
			shown := e.Message + e.Hint + e.Span.Text
			if strings.Contains(shown, "sesame") || !strings.Contains(e.Message, "${env:DB_PASS}") {
				t.Errorf("on %s: %s", address, shown)
			}
		}
	}
}

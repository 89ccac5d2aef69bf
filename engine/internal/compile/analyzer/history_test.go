package analyzer_test

import (
	"errors"
	"fmt"
	"testing"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/test/sqltest"
)

func beginInOslo(t *testing.T) *query.Scope {
	settings := map[string]string{"spark.sql.session.timeZone": "Europe/Oslo"}
	return sqltest.Open(t, sqltest.Condition{Settings: settings}).Begin(t.Context())
}

// recorder notes what it is asked for, and has nothing.
type recorder struct{ asked *string }

func (r recorder) Relation(name []string, options map[string]string) (*analyzer.Relation, error) {
	*r.asked = fmt.Sprint(name, options)
	return nil, errors.ErrUnsupported
}

func (r recorder) File(path string, options map[string]string) (*analyzer.Relation, error) {
	return r.Relation([]string{path}, options)
}

func (r recorder) Load(files plan.Files, options map[string]string) (*analyzer.Relation, error) {
	return r.Relation(files.Paths, options)
}

func (r recorder) Stream(source analyzer.StreamSource) (*analyzer.Relation, error) {
	return r.Relation(source.Name, source.Options)
}

func (recorder) Variable([]string) *analyzer.Variable        { return nil }
func (recorder) Routine([]string) (*analyzer.Routine, error) { return nil, nil }

func TestHistoryIsAskedForByOptions(t *testing.T) {
	scope := beginInOslo(t)
	for source, want := range map[string]string{
		"t VERSION AS OF 3 x":            "[t] map[versionAsOf:3]",
		"'folder'@v12":                   "[folder] map[versionAsOf:12]",
		"t@20240101010203456":            "[t] map[timestampAsOf:2024-01-01 00:02:03.456000+00:00]",
		"t TIMESTAMP AS OF '2024-07-01'": "[t] map[timestampAsOf:2024-06-30 22:00:00.000000+00:00]",
		"table_changes('a.`b c`', 1, 2)": "[a b c] map[endingVersion:2 readChangeFeed:true startingVersion:1]",
		"table_changes_by_path('p', '2024-01-02')": "[delta p] " +
			"map[readChangeFeed:true startingTimestamp:2024-01-01 23:00:00.000000+00:00]",
	} {
		parsed, err := scope.Parser().Query("SELECT * FROM " + source)
		if err != nil {
			t.Fatal(err)
		}
		var asked string
		c := &rule.Ctx{Context: t.Context(), IDs: new(plan.IDs), Env: scope.Env()}
		_, err = analyzer.Analyze(c, recorder{&asked}, analyzer.Options{}, parsed)
		if asked != want {
			t.Errorf("%s asks for %s (%v), want %s", source, asked, err, want)
		}
	}
}

func TestAsOfRunsItsSubquery(t *testing.T) {
	scope := beginInOslo(t)
	parsed, err := scope.Parser().Statement("RESTORE t TO VERSION AS OF (SELECT max(id) FROM range(9)) - 1")
	if err != nil {
		t.Fatal(err)
	}
	options, err := scope.AsOf(parsed.(*statement.Restore).AsOf)
	if got := fmt.Sprint(options); got != "map[versionAsOf:7]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func (recorder) Report([]string, bool) (*source.Memory, error) { return nil, nil }

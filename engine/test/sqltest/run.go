package sqltest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store/memory"
	"matchbook/engine/sqlerr"
)

// Condition is a way to run a script.
type Condition struct {
	Name     string
	Settings map[string]string
	Tuning   query.Tuning
	// Register, if set, adds to the engine's storage.
	Register func(*storage.Registry)
}

// Default is how users run queries, but with one worker.
var Default = Condition{Name: "default"}

// RequiredRulesOnly leaves out every optimizer rule that can be left out.
var RequiredRulesOnly = Condition{Name: "required rules only", Tuning: query.Tuning{Excluded: optionalRules()}}

// ShuffledJoins builds no join's table with one worker.
var ShuffledJoins = Condition{
	Name:     "shuffled joins",
	Tuning:   query.Tuning{BatchSize: 2},
	Settings: map[string]string{"spark.sql.autoBroadcastJoinThreshold": "-1", "matchbook.threads": "3"},
}

// AlwaysSpill makes every operator spill that can.
var AlwaysSpill = Condition{
	Name:     "always spill",
	Tuning:   query.Tuning{BatchSize: 64, AlwaysSpill: true},
	Settings: map[string]string{"matchbook.threads": "2"},
}

// InMemory keeps the warehouse in a store that has no disk.
var InMemory = Condition{
	Name:     "in-memory store",
	Settings: map[string]string{"spark.sql.warehouse.dir": memory.Scheme + "://warehouse"},
	Register: func(r *storage.Registry) { r.Stores[memory.Scheme] = memory.New() },
}

// BatchSize passes rows in batches of n.
func BatchSize(n int) Condition {
	return Condition{Name: fmt.Sprint("batches of ", n), Tuning: query.Tuning{BatchSize: n}}
}

// Workers runs with n workers, and with batches so small that each gets some.
func Workers(n int) Condition {
	return Condition{
		Name:     fmt.Sprint(n, " workers"),
		Settings: map[string]string{"matchbook.threads": fmt.Sprint(n)},
		Tuning:   query.Tuning{BatchSize: 1},
	}
}

func optionalRules() (names []string) {
	for _, r := range optimizer.Rules() {
		if !r.Required {
			names = append(names, r.Name)
		}
	}
	return names
}

// Run runs each script that matches a pattern, in a new session for each condition.
func Run(t *testing.T, pattern string, conditions ...Condition) {
	for _, script := range Scripts(t, pattern) {
		for _, condition := range conditions {
			t.Run(filepath.Base(script.Path)+"/"+condition.Name, func(t *testing.T) {
				t.Parallel()
				runScript(t, script, condition)
			})
		}
	}
}

func runScript(t *testing.T, script *Script, condition Condition) {
	s := Open(t, condition)
	for _, c := range script.Cases {
		place := fmt.Sprintf("%s:%d\n%s\n", script.Path, c.Line, c.SQL)
		got := Answer(t, s, c.SQL)
		if !c.IsMetBy(got) {
			t.Errorf("%sgot:\n%s\nwant:\n%s", place, strings.Join(got, "\n"), strings.Join(c.Want, "\n"))
		}
		if condition.Name == Default.Name {
			checkRules(t, s, c, place)
		}
	}
}

// Scripts loads the scripts that match a pattern.
func Scripts(t testing.TB, pattern string) (scripts []*Script) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no script matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		script, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, script)
	}
	return scripts
}

// Open returns a session that validates every plan, and keeps its files in the test's own folders.
func Open(t testing.TB, condition Condition) *session.Session {
	settings := map[string]string{
		"matchbook.threads":          "1",
		"matchbook.spill.dir":        t.TempDir(),
		"spark.sql.warehouse.dir":    t.TempDir(),
		"spark.sql.session.timeZone": "UTC",
	}
	maps.Copy(settings, condition.Settings)
	registry := storage.Builtin()
	if condition.Register != nil {
		condition.Register(&registry)
	}

	e, err := session.NewEngine(settings, registry)
	if err != nil {
		t.Fatal(err)
	}
	s, err := e.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.Tuning = condition.Tuning
	s.Tuning.Strict = true
	return s
}

// Answer returns a statement's outcome as a script writes it.
func Answer(t testing.TB, s backend.Backend, sql string) []string {
	result, err := s.Execute(t.Context(), backend.Request{SQL: sql})
	if err != nil {
		failure := sqlerr.From(err)
		if failure.Class == sqlerr.InternalClass {
			t.Log(failure, failure.Hint)
		}
		if failure.Span.IsZero() {
			return []string{"error " + failure.Class}
		}
		return []string{fmt.Sprintf("error %s at %q", failure.Class, failure.Span.Fragment())}
	}
	if result.Len() == 0 {
		return nil
	}
	return strings.Split(result.TSV(), "\n")
}

// IsMetBy reports whether an answer is the one that a query wants, or for any other statement no error.
func (c *Case) IsMetBy(got []string) bool {
	if c.IsQuery() {
		return c.Accepts(got)
	}
	return !isError(got)
}

func isError(lines []string) bool {
	_, _, failed := parseError(lines)
	return failed
}

func checkRules(t *testing.T, s backend.Backend, c *Case, place string) {
	fires, declines := c.rules("fires"), c.rules("declines")
	if len(fires)+len(declines) == 0 {
		return
	}
	explanation, err := s.Explain(t.Context(), backend.Question{SQL: c.SQL, Through: backend.Physical})
	if err != nil {
		t.Fatal(place, err)
	}
	for _, name := range slices.Concat(fires, declines) {
		fired := slices.ContainsFunc(explanation.Steps, func(step backend.Step) bool { return step.Rule == name })
		if wanted := slices.Contains(fires, name); fired != wanted {
			t.Errorf("%s%s fired: %t, want %t", place, name, fired, wanted)
		}
	}
}

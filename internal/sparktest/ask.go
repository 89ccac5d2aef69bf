//go:build integration

package sparktest

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

//go:embed answer.py
var answerScript []byte

var stackFrame = regexp.MustCompile(`\n\t+at .*`)

// Ask returns the lines with which a new Spark answers each of some statements, or "error CLASS".
// Each setting is KEY=VALUE. Spark first runs the Python scripts, whose paths are absolute.
func Ask(t testing.TB, statements, settings []string, scripts ...string) (answers [][]string) {
	t.Helper()
	dir := t.TempDir()
	asked, err := json.Marshal(statements)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "statements"), asked, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "answer.py"), answerScript, 0o600))

	arguments := []string{"--master", "local[1]", "--driver-java-options", QuickStart}
	for _, setting := range append([]string{
		"spark.driver.host=127.0.0.1", "spark.ui.enabled=false", "spark.log.level=ERROR",
		"spark.sql.shuffle.partitions=1", "spark.sql.session.timeZone=UTC",
	}, settings...) {
		arguments = append(arguments, "--conf", setting)
	}
	arguments = slices.Concat(arguments, []string{"answer.py", "statements", "answers"}, scripts)
	spark := exec.CommandContext(t.Context(), "spark-submit", arguments...)
	spark.Dir = dir
	spark.Env = append(spark.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_USER=test", "TZ=UTC")
	said, err := spark.CombinedOutput()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("Spark said:\n%s", stackFrame.ReplaceAll(said, nil))
		}
	})
	check(t, err)

	content, err := os.ReadFile(filepath.Join(dir, "answers"))
	check(t, err)
	check(t, json.Unmarshal(content, &answers))
	return answers
}

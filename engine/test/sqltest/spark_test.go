//go:build integration

package sqltest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"matchbook/engine/internal/data/slice"
	"matchbook/internal/sparktest"
)

var (
	record  = flag.Bool("record", false, "write Spark's answers into the scripts")
	scripts = flag.String("scripts", allScripts, "the scripts to put to Spark")
)

// TestSparkGivesTheseAnswers is what makes the scripts' answers Spark's.
// Delta changes how Spark treats other tables too, so only the scripts that are named after it have it.
func TestSparkGivesTheseAnswers(t *testing.T) {
	isOfDelta := func(s *Script) bool { return strings.HasPrefix(filepath.Base(s.Path), "delta") }
	ofDelta, others := slice.Split(Scripts(t, *scripts), isOfDelta)
	if len(others) > 0 {
		putToSpark(t, others)
	}
	if len(ofDelta) > 0 {
		putToSpark(t, ofDelta, sparktest.WithDelta(t)...)
	}
}

func putToSpark(t *testing.T, loaded []*Script, settings ...string) {
	var asked []*Case
	var sql strings.Builder
	for _, script := range loaded {
		sql.WriteString("RESET;\n")
		for _, c := range script.Cases {
			if !c.Has("ours") {
				asked = append(asked, c)
				fmt.Fprintf(&sql, "SET mark=begin;\n%s;\nSET mark=end;\n", c.SQL)
			}
		}
	}
	outputs := strings.Split(runSpark(t, sql.String(), settings), "mark\tbegin\n")[1:]
	if len(outputs) != len(asked) {
		t.Fatalf("Spark answered %d of %d statements", len(outputs), len(asked))
	}
	for i, c := range asked {
		output, _, _ := strings.Cut(outputs[i], "mark\tend\n")
		switch got := outcome(output); {
		case c.IsMetBy(got):
		case c.IsQuery() && *record:
			c.Want = got
		default:
			t.Errorf("%s\nSpark:\n%s\nscript:\n%s", c.SQL, output, strings.Join(c.Want, "\n"))
		}
	}
	for i := 0; *record && i < len(loaded); i++ {
		if err := loaded[i].Save(); err != nil {
			t.Fatal(err)
		}
	}
}

var (
	errorClass = regexp.MustCompile(`(?m)^(?:\S+Exception: )?\[([A-Z_][A-Z0-9_.]+)\] `)
	chatter    = regexp.MustCompile(`(?m)^(Time taken:|[\d/]+ [\d:]+ WARN) .*\n`)
)

func outcome(output string) []string {
	if class := errorClass.FindStringSubmatch(output); class != nil {
		return []string{"error " + class[1]}
	}
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\n"), "\n")
}

func runSpark(t *testing.T, sql string, settings []string) string {
	folder := t.TempDir()
	for name, content := range map[string]string{"all.sql": sql, "log4j2.properties": "rootLogger.level = off\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	spark := exec.CommandContext(t.Context(), "spark-sql", "--silent", "--master", "local[1]",
		"--hiveconf", "hive.cli.errors.ignore=true",
		"--conf", "spark.ui.enabled=false",
		"--conf", "spark.driver.host=127.0.0.1",
		"--conf", "spark.sql.shuffle.partitions=1",
		"--conf", "spark.sql.catalogImplementation=in-memory",
		"--conf", "spark.sql.session.timeZone=UTC",
		"--driver-java-options", sparktest.QuickStart,
		"-f", "all.sql")
	for _, setting := range settings {
		spark.Args = append(spark.Args, "--conf", setting)
	}
	spark.Dir, spark.Env = folder, append(os.Environ(), "SPARK_CONF_DIR="+folder)
	output, err := spark.CombinedOutput()
	if err != nil && !strings.Contains(string(output), "mark\tbegin") {
		t.Fatalf("%v\n%s", err, output)
	}
	return chatter.ReplaceAllString(string(output), "")
}

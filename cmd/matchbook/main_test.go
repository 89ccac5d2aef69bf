package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, input string, arguments ...string) (string, error) {
	var printed bytes.Buffer
	root := rootCommand()
	root.SetArgs(arguments)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&printed)
	root.SetErr(io.Discard)
	err := root.ExecuteContext(t.Context())
	return printed.String(), err
}

func TestSQL(t *testing.T) {
	printed, err := run(t, "SELECT 1 / 0, '${who}'", "sql",
		"--conf", "spark.sql.ansi.enabled=false", "--conf", "who=a=b")
	if printed != "NULL\ta=b\n" || err != nil {
		t.Errorf("printed %q, and failed with %v", printed, err)
	}
	_, err = run(t, "", "sql", "-e", "SELECT 1", "--conf", "matchbook.thread=1")
	if err == nil || !strings.Contains(err.Error(), "SQL_CONF_NOT_FOUND") {
		t.Errorf("a mistyped setting gave %v", err)
	}
}

func TestEveryScriptRunsInOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("double.sql", []byte("SET VAR n = n * 2; SELECT n -- no newline"), 0o600); err != nil {
		t.Fatal(err)
	}
	printed, err := run(t, "SELECT 'unread'", "sql", "-e", "DECLARE n = 3",
		"-f", "double.sql", "-e", "SELECT n + 1", "-f", "double.sql")
	if printed != "6\n7\n12\n" || err != nil {
		t.Errorf("printed %q, and failed with %v", printed, err)
	}
	printed, err = run(t, "", "sql", "-e", "SELECT 1", "-e", "SELECT 1 / 0", "-e", "SELECT 3")
	if printed != "1\n" || err == nil {
		t.Errorf("after an error, printed %q, and failed with %v", printed, err)
	}
	if printed, err := run(t, "", "sql", "-e", "SELECT 1", "-f", "absent.sql"); printed != "" || err == nil {
		t.Errorf("with a file missing, printed %q, and failed with %v", printed, err)
	}
}

func TestInstallAndUninstall(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	path := filepath.Join(os.Getenv("JUPYTER_DATA_DIR"), "kernels", "matchbook", "kernel.json")
	if _, err := run(t, "", "install"); err != nil {
		t.Fatal(err)
	}
	var spec struct{ Argv []string }
	content, _ := os.ReadFile(path)
	if self, _ := os.Executable(); json.Unmarshal(content, &spec) != nil || spec.Argv[0] != self {
		t.Errorf("the kernelspec does not start this program: %s", content)
	}
	if _, err := run(t, "", "uninstall"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the kernelspec is still there")
	}
}

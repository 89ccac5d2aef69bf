//go:build integration && unix

package python_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/run/function/python"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// pickling prints Python's version, and a UDF that evaluates its argument as Python.
const pickling = `
import base64, sys
from pyspark import cloudpickle
from pyspark.sql.types import StringType
calls = []
def run(code):
    import ctypes, os, pathlib, sys, time
    calls.append(code)
    return eval(code, {**locals(), "calls": calls})
print("%d.%d" % sys.version_info[:2], base64.b64encode(cloudpickle.dumps((run, StringType()))).decode())
`

func evaluating(t *testing.T) python.UDF {
	t.Helper()
	t.Setenv("PYSPARK_PYTHON", "")
	printed, err := exec.CommandContext(t.Context(), "python3", "-c", pickling).Output()
	if err != nil {
		t.Fatal(err)
	}
	version, encoded, _ := strings.Cut(strings.TrimSpace(string(printed)), " ")
	command, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return python.UDF{
		Name: "py", Command: command, EvalType: 100, PythonVersion: version, Returns: types.String, Deterministic: true,
	}
}

func (f fixture) pid() int {
	f.Helper()
	pid, err := strconv.Atoi(f.answer("SELECT py('os.getpid()')"))
	if err != nil {
		f.Fatal(err)
	}
	return pid
}

func hasEnded(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

func await(holds func() bool) {
	for !holds() {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestAPythonWorkerServesQueriesUntilItIsLost(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "secret")
	f := open(t)
	udf := evaluating(t)
	f.register(udf)
	first := f.pid()

	f.answers(`SELECT py('os.environ.get("SPARK_CONNECT_AUTHENTICATE_TOKEN")')`, "NULL")
	f.answers(`SELECT py('[print(), os.write(1, b"\\n"), sys.stdin.read()]')`, "[null, 1, ]")
	f.fails("SELECT py('1 / 0')", python.ExceptionClass, "ZeroDivisionError: division by zero")
	f.fails("SELECT py('sys.exit(3)')", python.ExceptionClass, "SystemExit: 3")

	// A query starts from the pickled closure, and the UDF sees no entry of a dictionary that no row has.
	f.answers("CREATE TABLE t AS SELECT id, IF(id < 3, 'len(calls)', '1 + 1') AS code FROM range(100)", "")
	f.answers("SELECT py(code) FROM t WHERE id < 3", "1\n2\n3")
	if got := f.answer("EXPLAIN SELECT py(c), py('1') FROM VALUES ('2') t(c)"); !strings.Contains(got, "py(1)") {
		t.Errorf("it was computed while planning: %s", got)
	}

	udf.Name, udf.PythonVersion = "old", "2.7"
	f.register(udf)
	f.fails("SELECT old('1')", "PYTHON_VERSION_MISMATCH", "Python 2.7")
	if f.pid() != first {
		t.Error("the worker was not reused")
	}

	f.fails("SELECT py('os._exit(7)')", "PYTHON_WORKER_FAILED", "exit status 7")
	second := f.pid()

	started := filepath.Join(t.TempDir(), "started")
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		await(func() bool { _, err := os.Stat(started); return err == nil })
		interrupt()
	}()
	sql := fmt.Sprintf(`SELECT py('[pathlib.Path("%s").touch(), time.sleep(3600)]')`, started)
	_, err := f.session.Execute(ctx, backend.Request{SQL: sql})
	if !errors.Is(err, &sqlerr.Error{Class: sqlerr.CancelledClass}) {
		t.Error(err)
	}
	await(func() bool { return hasEnded(second) })

	third := f.pid()
	f.workers.Close()
	if !hasEnded(third) {
		t.Error("the worker outlasted its session")
	}
}

func TestAnIdlePythonWorkerEnds(t *testing.T) {
	f := open(t)
	f.workers.SetIdleLimit(time.Millisecond)
	f.register(evaluating(t))
	pid := f.pid()
	await(func() bool { return hasEnded(pid) })
	f.answers("SELECT py('1 + 1')", "2")
}

func TestAPythonWithoutPySparkSaysSo(t *testing.T) {
	f := open(t)
	f.register(evaluating(t))
	script := filepath.Join(t.TempDir(), "bare")
	t.Setenv("PYSPARK_PYTHON", script)
	for text, want := range map[string]string{
		"echo a banner; exec python3 -I -S \"$@\"": "needs PySpark 4.1 and PyArrow",
		"exit 9": "ended with exit status 9",
	} {
		if err := os.WriteFile(script, []byte("#!/bin/sh\n"+text), 0o700); err != nil {
			t.Fatal(err)
		}
		f.fails("SELECT py('1')", "PYTHON_WORKER_FAILED", want)
	}
}

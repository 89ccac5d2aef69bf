//go:build integration

package test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// installation is Matchbook as install.sh leaves it, in folders that go when the test ends.
type installation struct {
	*testing.T
	env     []string
	binary  string
	workDir string // starts with a copy of the notebooks
}

func install(t *testing.T) installation {
	t.Helper()
	return installFrom(t, "..")
}

// installRelease builds this platform's archive, and installs from that.
func installRelease(t *testing.T) installation {
	t.Helper()
	script, err := filepath.Abs("../release.sh")
	build := installation{T: t, workDir: t.TempDir(), env: append(os.Environ(), "DIST=.")}
	build.check(err)
	archive := strings.TrimSpace(build.run(script, runtime.GOOS+"/"+runtime.GOARCH))
	build.run("tar", "-xzf", archive)
	return installFrom(t, strings.TrimSuffix(archive, ".tar.gz"))
}

func installFrom(t *testing.T, folder string) installation {
	t.Helper()
	home := t.TempDir()
	in := installation{T: t, binary: filepath.Join(home, "bin", "matchbook"), workDir: t.TempDir()}
	in.env = append(os.Environ(), "PREFIX="+home, "SPARK_LOCAL_IP=127.0.0.1")
	for _, variable := range []string{"JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"} {
		in.env = append(in.env, variable+"="+filepath.Join(home, variable))
	}
	script, err := filepath.Abs(filepath.Join(folder, "install.sh"))
	in.check(err)
	in.run(script)
	for _, name := range notebooks(t) {
		content, err := os.ReadFile(filepath.Join(folder, "notebooks", name))
		in.check(err)
		in.check(os.WriteFile(filepath.Join(in.workDir, name), content, 0o600))
	}
	return in
}

// writeNotebook tags the first cell as the one that declares parameters.
func (in installation) writeNotebook(name string, code ...string) {
	type object = map[string]any
	cells := make([]object, len(code))
	for i, source := range code {
		cells[i] = object{
			"cell_type": "code", "source": source, "metadata": object{}, "outputs": []object{}, "execution_count": nil,
		}
	}
	cells[0]["metadata"] = object{"tags": []string{"parameters"}}
	content, err := json.Marshal(object{
		"nbformat": 4, "nbformat_minor": 4, "cells": cells,
		"metadata": object{"kernelspec": object{"name": "matchbook", "display_name": "Matchbook", "language": "sql"}},
	})
	in.check(err)
	in.check(os.WriteFile(filepath.Join(in.workDir, name), content, 0o600))
}

func notebooks(t *testing.T) (names []string) {
	t.Helper()
	paths, _ := filepath.Glob("../notebooks/*.ipynb")
	if len(paths) == 0 {
		t.Fatal("there are no notebooks")
	}
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func (in installation) check(err error) {
	in.Helper()
	if err != nil {
		in.Fatal(err)
	}
}

func (in installation) command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(in.Context(), program, arguments...)
	cmd.Env = in.env
	cmd.Dir = in.workDir
	return cmd
}

// run returns what a program prints, and fails the test if the program fails.
func (in installation) run(program string, arguments ...string) string {
	in.Helper()
	var complaints bytes.Buffer
	cmd := in.command(program, arguments...)
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		in.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return string(printed)
}

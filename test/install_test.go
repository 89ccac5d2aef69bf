//go:build integration

package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// installation is Matchbook as install.sh leaves it, in folders that go when the test ends.
type installation struct {
	*testing.T
	env     []string
	prefix  string
	binary  string
	workDir string // starts with a copy of the notebooks
}

// dist is the folder of the release that the tests share, since linking the program takes longer than many of them.
var dist string

func TestMain(m *testing.M) {
	var err error
	dist, err = os.MkdirTemp("", "dist")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dist)
	m.Run()
}

// release is what release.sh makes for this platform.
type release struct{ folder, wheel string }

var buildRelease = sync.OnceValues(func() (release, error) {
	build := exec.Command("../release.sh", runtime.GOOS+"/"+runtime.GOARCH)
	build.Env = append(environment(), "DIST="+dist)
	build.Stderr = os.Stderr
	printed, err := build.Output()
	if err != nil {
		return release{}, fmt.Errorf("release.sh: %w", err)
	}
	archive, wheel, _ := strings.Cut(strings.TrimSpace(string(printed)), "\n")
	err = exec.Command("tar", "-xzf", archive, "-C", dist).Run()
	return release{folder: strings.TrimSuffix(archive, ".tar.gz"), wheel: wheel}, err
})

func theRelease(t *testing.T) release {
	t.Helper()
	built, err := buildRelease()
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// wheels is a folder with all that testdata/requirements.txt needs. If it is not given, pip goes to its index.
var wheels = os.Getenv("WHEELS")

func environment() []string {
	if wheels == "" {
		return os.Environ()
	}
	return append(os.Environ(), "PIP_NO_INDEX=1", "PIP_FIND_LINKS="+wheels)
}

// install installs from this platform's archive.
func install(t *testing.T) installation {
	t.Helper()
	return installFrom(t, theRelease(t).folder)
}

func installFrom(t *testing.T, folder string) installation {
	t.Helper()
	in := newInstallation(t, folder)
	script, err := filepath.Abs(filepath.Join(folder, "install.sh"))
	in.check(err)
	in.run(script)
	return in
}

// newInstallation has the notebooks of a folder, and as yet no program.
func newInstallation(t *testing.T, folder string) installation {
	t.Helper()
	home := t.TempDir()
	in := installation{T: t, prefix: home, binary: filepath.Join(home, "bin", "matchbook"), workDir: t.TempDir()}
	in.env = append(environment(), "PREFIX="+home, "SPARK_LOCAL_IP=127.0.0.1")
	for _, variable := range []string{"JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"} {
		in.env = append(in.env, variable+"="+filepath.Join(home, variable))
	}
	for _, name := range notebooks(t) {
		content, err := os.ReadFile(filepath.Join(folder, "notebooks", name))
		in.check(err)
		in.check(os.WriteFile(filepath.Join(in.workDir, name), content, 0o600))
	}
	return in
}

// with returns the installation for the use of a subtest.
func (in installation) with(t *testing.T) installation {
	in.T = t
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

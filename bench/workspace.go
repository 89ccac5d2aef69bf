package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// workspace is a folder with the program and its warehouse.
type workspace struct {
	folder   string
	settings map[string]string
}

func newWorkspace(ctx context.Context, o options) (workspace, error) {
	folder, err := os.MkdirTemp("", "matchbook-streams")
	if err != nil {
		return workspace{}, err
	}
	return workspace{folder, o.settings}, buildInto(ctx, folder)
}

func (w workspace) command(ctx context.Context, script string, settings ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(w.folder, "matchbook"), "sql", "-e", script)
	for key, value := range w.settings {
		settings = append(settings, key+"="+value)
	}
	for _, setting := range settings {
		command.Args = append(command.Args, "--conf", setting)
	}
	command.Dir = w.folder
	command.Stderr = os.Stderr
	return command
}

// expect runs a script, whose output must end in a line.
func (w workspace) expect(ctx context.Context, script, last string) error {
	output, err := w.command(ctx, script).Output()
	if err == nil && !strings.HasSuffix("\n"+string(output), "\n"+last+"\n") {
		return fmt.Errorf("wanted %q, and got:\n%s", last, output)
	}
	return err
}

func peakMiB(ended *exec.Cmd) int64 {
	return ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

// reset empties the warehouse, and runs a script.
func (w workspace) reset(ctx context.Context, script string) error {
	if err := os.RemoveAll(w.warehouse()); err != nil {
		return err
	}
	return w.command(ctx, script).Run()
}

func (w workspace) warehouse() string { return filepath.Join(w.folder, "matchbook-warehouse") }

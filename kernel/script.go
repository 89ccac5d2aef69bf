package kernel

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"matchbook/display"
	"matchbook/engine/backend"
)

// RunScript runs code as one cell, printing its results to out and its warnings to warnings.
// If warnings is a terminal, it also shows progress. The error's text is what a notebook would show.
func RunScript(ctx context.Context, b backend.Backend, code string, out, warnings io.Writer) error {
	t := &terminal{out: out, warnings: warnings}
	var to sink = t
	if file, ok := warnings.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		to = watchedTerminal{t}
	}
	if failure := runCell(ctx, b, code, "", to); failure != nil {
		return errors.New(strings.Join(display.Error(failure, false), "\n"))
	}
	return t.err
}

type terminal struct {
	out, warnings io.Writer
	err           error // the first failure to write
}

func (t *terminal) show(o output) {
	if text := o.data.Text(); text != "" {
		t.write(t.out, text+"\n")
	}
}

func (t *terminal) warn(message string) { t.write(t.warnings, message+"\n") }

func (t *terminal) write(w io.Writer, text string) {
	_, err := io.WriteString(w, text)
	if t.err == nil {
		t.err = err
	}
}

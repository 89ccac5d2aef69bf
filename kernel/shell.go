package kernel

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"matchbook/display"
	"matchbook/engine/backend"
)

// Shell runs cells for a command line. If Warnings is a terminal, it also shows progress.
type Shell struct {
	Backend       backend.Backend
	Out, Warnings io.Writer
	// Format takes the place of tsv, where the back end's settings ask for that.
	Format display.Format
	// Silent leaves out confirmations and progress.
	Silent bool

	warned fileWarnings
	err    error // the first failure to write
}

// RunScript runs code as one cell, printing its results to out and its warnings to warnings.
func RunScript(ctx context.Context, b backend.Backend, code string, out, warnings io.Writer) error {
	return (&Shell{Backend: b, Out: out, Warnings: warnings}).Run(ctx, Script{Code: code})
}

// Script is the code of one cell, and the file that it comes from, if any.
type Script struct{ Path, Code string }

// Run runs a script. The error's text is what a notebook would show.
func (s *Shell) Run(ctx context.Context, script Script) error {
	var to sink = s
	if IsTerminal(s.Warnings) && !s.Silent {
		to = watchedShell{s}
	}
	r := runner{backend: s.Backend, to: to, folder: filepath.Dir(script.Path)}
	if failure := r.runCell(ctx, script.Code); failure != nil {
		return errors.New(strings.Join(display.Error(failure, false), "\n"))
	}
	return s.err
}

// IsTerminal reports whether a standard stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (s *Shell) show(o output) {
	to := s.Out
	if s.Format == display.CSV || s.Format == display.JSON {
		to = s.Warnings // a plan or a chart would break the format
	}
	if text := o.data.Text(); text != "" && (!s.Silent || !o.isConfirmation) {
		s.write(to, text+"\n")
	}
}

func (s *Shell) format() display.Format { return s.Format }

func (s *Shell) printRows(result *backend.Result) {
	text, warning := display.Plain(result, s.Format, s.Backend.Display())
	if warning != "" {
		s.warn(warning)
	}
	s.write(s.Out, text)
}

func (s *Shell) warn(message string) { s.write(s.Warnings, message+"\n") }

func (s *Shell) isNews(fileWarning string) bool { return s.warned.add(fileWarning, "") }

func (s *Shell) write(w io.Writer, text string) {
	_, err := io.WriteString(w, text)
	if s.err == nil {
		s.err = err
	}
}

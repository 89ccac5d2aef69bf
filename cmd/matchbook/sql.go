package main

import (
	"io"
	"os"
	"os/signal"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"matchbook/kernel"
)

func sqlCommand() *cobra.Command {
	var scripts []script
	var conf settings
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE]...",
		Short: "Run statements and magics from arguments, files or standard input",
		Long: "Runs each -e and -f as a cell, in order and in one session, and stops at the first error.\n" +
			"Results are tables on a terminal and tab-separated values elsewhere.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cells, err := readCells(scripts, cmd.InOrStdin())
			if err != nil {
				return err
			}
			if !isTerminal(cmd.OutOrStdout()) {
				conf = slices.Insert(conf, 0, "matchbook.display.format=tsv")
			}
			session, err := conf.open()
			if err != nil {
				return err
			}
			defer session.Close()
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			for _, code := range cells {
				if err := kernel.RunScript(ctx, session, code, cmd.OutOrStdout(), cmd.ErrOrStderr()); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().FuncP("execute", "e", "the `SQL` to run", func(code string) error {
		scripts = append(scripts, func() ([]byte, error) { return []byte(code), nil })
		return nil
	})
	cmd.Flags().FuncP("file", "f", "a `FILE` of SQL to run", func(path string) error {
		scripts = append(scripts, func() ([]byte, error) { return os.ReadFile(path) })
		return nil
	})
	conf.register(cmd)
	return cmd
}

// script gives the text of one -e or -f.
type script func() ([]byte, error)

// readCells reads every script before any runs, so that a mistyped path changes nothing.
func readCells(scripts []script, stdin io.Reader) (cells []string, err error) {
	if len(scripts) == 0 {
		scripts = append(scripts, func() ([]byte, error) { return io.ReadAll(stdin) })
	}
	for _, read := range scripts {
		content, err := read()
		if err != nil {
			return nil, err
		}
		cells = append(cells, string(content))
	}
	return cells, nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

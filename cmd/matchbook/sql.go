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
	var code, file string
	var conf settings
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE]",
		Short: "Run statements and magics from an argument, a file or standard input",
		Long: "Runs statements and magics as one cell, and stops at the first error.\n" +
			"Results are tables on a terminal and tab-separated values elsewhere.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("execute") {
				content, err := readScript(file, cmd.InOrStdin())
				if err != nil {
					return err
				}
				code = string(content)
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
			return kernel.RunScript(ctx, session, code, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().StringVarP(&code, "execute", "e", "", "the `SQL` to run")
	cmd.Flags().StringVarP(&file, "file", "f", "", "a `FILE` of SQL to run")
	cmd.MarkFlagsMutuallyExclusive("execute", "file")
	conf.register(cmd)
	return cmd
}

func readScript(file string, stdin io.Reader) ([]byte, error) {
	if file == "" {
		return io.ReadAll(stdin)
	}
	return os.ReadFile(file)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

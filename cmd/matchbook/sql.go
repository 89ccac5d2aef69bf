package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"matchbook/display"
	"matchbook/kernel"
)

// tableFormat is the one for people. The others are display.Formats.
const tableFormat = "table"

// sqlFlags are those of the command sql.
type sqlFlags struct {
	inits, scripts []script
	conf           settings
	format         string
	header         *bool // nil leaves it to the format and the settings
	silent         bool
}

// script gives one -e, -f or -i.
type script func() (kernel.Script, error)

func inline(code string) script {
	return func() (kernel.Script, error) { return kernel.Script{Code: code}, nil }
}

func inFile(path string) script {
	return func() (kernel.Script, error) {
		code, err := os.ReadFile(path)
		return kernel.Script{Path: path, Code: string(code)}, err
	}
}

func sqlCommand() *cobra.Command {
	var f sqlFlags
	cmd := &cobra.Command{
		Use:   "sql [-e SQL | -f FILE]...",
		Short: "Run statements and magics at a prompt, or from arguments, files or standard input",
		Long: "Runs each -e and -f as a cell, in order and in one session, and stops at the first error.\n" +
			"Standard input is then data, which FROM '-' reads. Without either flag, it holds the statements,\n" +
			"and a terminal gets a prompt.",
		Args:    cobra.NoArgs,
		Version: version,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}

	flags := cmd.Flags()
	adding := func(list *[]script, as func(string) script) func(string) error {
		return func(argument string) error {
			*list = append(*list, as(argument))
			return nil
		}
	}
	flags.FuncP("execute", "e", "the `SQL` to run", adding(&f.scripts, inline))
	flags.FuncP("file", "f", "a `FILE` of SQL to run, or a notebook from Databricks", adding(&f.scripts, inFile))
	flags.FuncP("init", "i", "a `FILE` of SQL to run before all else", adding(&f.inits, inFile))
	flags.StringVar(&f.format, "format", "",
		"the `FORMAT` of results: table, tsv, csv, json or markdown (default table on a terminal, and else tsv)")
	flags.BoolFunc("header", "begin tsv with the names of the columns; =false leaves them out of csv", f.setHeader)
	flags.BoolVarP(&f.silent, "silent", "S", false, "print no confirmations and no progress")
	f.conf.register(cmd)
	f.conf.registerAs(cmd, "hivevar", "a variable for ${KEY}, as `KEY=VALUE`; may be repeated")
	f.conf.registerAs(cmd, "hiveconf", "a setting, as for --conf: `KEY=VALUE`")
	return cmd
}

func (f *sqlFlags) setHeader(value string) error {
	header, err := strconv.ParseBool(value)
	f.header = &header
	return err
}

func (f *sqlFlags) run(cmd *cobra.Command) error {
	conf, err := f.settings(kernel.IsTerminal(cmd.OutOrStdout()))
	if err != nil {
		return err
	}
	stdin := cmd.InOrStdin()
	isInteractive := f.scripts == nil && kernel.IsTerminal(stdin)
	data := stdin
	if f.scripts == nil {
		data = nil
	}
	if f.scripts == nil && !isInteractive {
		f.scripts = append(f.scripts, func() (kernel.Script, error) {
			code, err := io.ReadAll(stdin)
			return kernel.Script{Code: string(code)}, err
		})
	}
	scripts, err := readAll(slices.Concat(f.inits, f.scripts))
	if err != nil {
		return err
	}

	session, err := conf.open()
	if err != nil {
		return err
	}
	defer session.Close()
	session.Pipe(data, cmd.OutOrStdout(), f.exportExtension())
	shell := &kernel.Shell{
		Backend: session, Out: cmd.OutOrStdout(), Warnings: cmd.ErrOrStderr(),
		Format: display.Format(f.format), Silent: f.silent,
	}
	if err := runAll(cmd.Context(), shell, scripts); err != nil || !isInteractive {
		return err
	}
	if !f.silent {
		cmd.PrintErrln(kernel.Banner(version), "Ctrl-D leaves.")
	}
	return shell.Interact(cmd.Context(), historyFile())
}

// exportExtension returns the format of %export -, which is CSV unless --format names another that files have.
func (f *sqlFlags) exportExtension() string {
	if format := display.Format(f.format); format == display.TSV || format == display.JSON {
		return "." + f.format
	}
	return ".csv"
}

// settings returns those that the flags give. The user's own win over what is only usual for a pipe or a format.
func (f *sqlFlags) settings(toTerminal bool) (settings, error) {
	format := display.Format(f.format)
	const asTSV, asTable = "matchbook.display.format=tsv", "matchbook.display.format=rich"
	var usual, asked settings
	switch {
	case format == "" && !toTerminal:
		usual = settings{asTSV}
	case format == "":
	case format == tableFormat:
		asked = settings{asTable}
		if !toTerminal {
			usual = settings{"matchbook.display.rows=" + strconv.Itoa(math.MaxInt32)}
		}
	case slices.Contains(display.Formats, format):
		asked = settings{asTSV}
		if format == display.CSV {
			usual = settings{"spark.sql.cli.print.header=true"}
		}
	default:
		return nil, fmt.Errorf("--format takes table, tsv, csv, json or markdown, not %q", f.format)
	}

	if f.header != nil {
		isAlwaysNamed := format == "" && toTerminal || format != "" && format != display.TSV && format != display.CSV
		if isAlwaysNamed && !*f.header {
			return nil, errors.New("only --format tsv and csv can do without the names of the columns")
		}
		asked = append(asked, "spark.sql.cli.print.header="+strconv.FormatBool(*f.header))
	}
	return slices.Concat(usual, f.conf, asked), nil
}

// readAll reads every script before any runs, so that a mistyped path changes nothing.
func readAll(scripts []script) (all []kernel.Script, err error) {
	for _, read := range scripts {
		content, err := read()
		if err != nil {
			return nil, err
		}
		all = append(all, content)
	}
	return all, nil
}

func runAll(ctx context.Context, shell *kernel.Shell, scripts []kernel.Script) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for _, script := range scripts {
		if err := shell.Run(ctx, script); err != nil {
			return err
		}
	}
	return nil
}

// historyFile returns where the prompt keeps what was typed, or "" for nowhere.
func historyFile() string {
	if path, isSet := os.LookupEnv("MATCHBOOK_HISTORY"); isSet {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".matchbook_history")
}

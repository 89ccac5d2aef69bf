// Matchbook is a Jupyter kernel whose cells are Spark SQL.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"matchbook/engine"
	"matchbook/engine/connect"
	"matchbook/kernel"
)

const version = "0.1.0"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "matchbook",
		Short:             "Spark SQL in a Jupyter notebook, with no JVM and no cluster",
		Version:           version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetVersionTemplate("matchbook {{.Version}}\n")
	root.AddCommand(kernelCommand(), sqlCommand(), serveCommand(), installCommand(), uninstallCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "matchbook", version)
			return err
		},
	})
	return root
}

func kernelCommand() *cobra.Command {
	var connectionFile string
	var conf settings
	cmd := &cobra.Command{
		Use:   "kernel -f CONNECTION_FILE",
		Short: "Run the kernel; Jupyter does this for you",
		// Some launchers append arguments of their own, such as the notebook's path.
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			session, err := conf.open()
			if err != nil {
				return err
			}
			defer session.Close()
			return kernel.Serve(cmd.Context(), connectionFile, session, version)
		},
	}
	cmd.Flags().StringVarP(&connectionFile, "connection-file", "f", "",
		"the file in which Jupyter names the ports and the key")
	cobra.CheckErr(cmd.MarkFlagRequired("connection-file"))
	conf.register(cmd)
	return cmd
}

// settings are the KEY=VALUE pairs of --conf flags. Of two with one key, the later wins.
type settings []string

func (s *settings) register(cmd *cobra.Command) {
	s.registerAs(cmd, "conf", "a setting, as `KEY=VALUE`; may be repeated")
}

func (s *settings) registerAs(cmd *cobra.Command, flag, usage string) {
	cmd.Flags().Func(flag, usage, func(pair string) error {
		if !strings.Contains(pair, "=") {
			return errors.New("write KEY=VALUE")
		}
		*s = append(*s, pair)
		return nil
	})
}

func (s settings) values() map[string]string {
	values := map[string]string{}
	for _, pair := range s {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	return values
}

// open returns the embedded engine and Spark as one back end, which starts on Spark if SPARK_REMOTE names one.
func (s settings) open() (*connect.Switch, error) {
	values := s.values()
	local, err := engine.NewSession(values)
	if err != nil {
		return nil, err
	}
	return connect.NewSwitch(local, values, os.Getenv("SPARK_REMOTE"))
}

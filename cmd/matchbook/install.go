package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"matchbook/kernelspec"
)

func installCommand() *cobra.Command {
	const summary = `Register this binary as the Jupyter kernel "matchbook"`
	return kernelspecCommand("install", summary, func(dataDir string) (string, error) {
		executable, err := os.Executable()
		if err != nil {
			return "", err
		}
		dir, err := kernelspec.Install(dataDir, executable)
		return "Installed the kernelspec in " + dir, err
	})
}

func uninstallCommand() *cobra.Command {
	const summary = `Remove the Jupyter kernel "matchbook"`
	return kernelspecCommand("uninstall", summary, func(dataDir string) (string, error) {
		dir, err := kernelspec.Uninstall(dataDir)
		if errors.Is(err, fs.ErrNotExist) {
			return "There is no kernelspec in " + dir, nil
		}
		return "Removed the kernelspec from " + dir, err
	})
}

// kernelspecCommand returns a command that acts on the Jupyter data folder that its flags choose.
func kernelspecCommand(name, summary string, act func(dataDir string) (report string, err error)) *cobra.Command {
	var sysPrefix bool
	var prefix string
	cmd := &cobra.Command{
		Use:   name + " [--user | --sys-prefix | --prefix DIR]",
		Short: summary,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dataDir, err := jupyterDataDir(sysPrefix, prefix)
			if err != nil {
				return err
			}
			report, err := act(dataDir)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), report)
			return err
		},
	}
	cmd.Flags().Bool("user", false, "for this user, or in $JUPYTER_DATA_DIR (the default)")
	cmd.Flags().BoolVar(&sysPrefix, "sys-prefix", false, "in the active conda or virtual environment")
	cmd.Flags().StringVar(&prefix, "prefix", "", "in `DIR`/share/jupyter")
	cmd.MarkFlagsMutuallyExclusive("user", "sys-prefix", "prefix")
	return cmd
}

func jupyterDataDir(sysPrefix bool, prefix string) (string, error) {
	if sysPrefix {
		prefix = cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))
		if prefix == "" {
			return "", errors.New("no conda or virtual environment is active; activate one, or name it with --prefix")
		}
	}
	if prefix != "" {
		return filepath.Join(prefix, "share", "jupyter"), nil
	}
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), err
	default:
		return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
	}
}

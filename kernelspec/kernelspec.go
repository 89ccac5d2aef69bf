// Package kernelspec registers Matchbook with Jupyter, without the help of Python.
package kernelspec

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

var (
	//go:embed kernel.json
	template []byte
	//go:embed logo-svg.svg
	logo []byte
)

func folder(dataDir string) string { return filepath.Join(dataDir, "kernels", "matchbook") }

// Install writes into Jupyter's dataDir a kernelspec that starts executable, and returns its folder.
func Install(dataDir, executable string) (string, error) {
	var spec map[string]any
	if err := json.Unmarshal(template, &spec); err != nil {
		return "", err
	}
	spec["argv"].([]any)[0] = executable
	content, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		return "", err
	}
	dir := folder(dataDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, errors.Join(
		os.WriteFile(filepath.Join(dir, "kernel.json"), append(content, '\n'), 0o644),
		os.WriteFile(filepath.Join(dir, "logo-svg.svg"), logo, 0o644),
	)
}

// Uninstall removes the kernelspec from Jupyter's dataDir, and returns the folder that held it.
// The error is fs.ErrNotExist if there was none.
func Uninstall(dataDir string) (string, error) {
	dir := folder(dataDir)
	if _, err := os.Stat(dir); err != nil {
		return dir, err
	}
	return dir, os.RemoveAll(dir)
}

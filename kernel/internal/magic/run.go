package magic

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const runUsage = "%run FILE.sql"

// Script is a file of statements and magics.
type Script struct{ Path, Code string }

func run(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	path, rest := cutPath(arguments)
	if path == "" || rest != "" {
		return Output{}, misused("%run takes one path, in quotes if it has spaces, and then a semicolon.", runUsage)
	}
	if err := substitute(ctx, b, &path); err != nil {
		return Output{}, err
	}
	script, err := ReadScript(path)
	return Output{Script: script}, err
}

// ReadScript returns the script at a path.
func ReadScript(path string) (*Script, error) {
	code, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, sqlerr.New("PATH_NOT_FOUND", "There is nothing at %s.", path)
	}
	if err != nil {
		return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file cannot be read: %v.", err)
	}
	return &Script{Path: path, Code: string(code)}, nil
}

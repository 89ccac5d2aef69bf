//go:build !windows

package spill

import (
	"errors"
	"os"
)

// createNameless unlinks a file at once, so that it lives only as long as it is open.
func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "matchbook-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

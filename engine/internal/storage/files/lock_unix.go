//go:build unix

package files

import (
	"errors"
	"os"
	"syscall"
)

const shared, exclusive, atOnce = syscall.LOCK_SH, syscall.LOCK_EX, syscall.LOCK_NB

func lock(path string, how int) (Lock, error) {
	folder, err := os.Open(path)
	if err != nil {
		return Lock{}, err
	}
	for {
		switch err := syscall.Flock(int(folder.Fd()), how); {
		case err == nil:
			return Lock{folder}, nil
		case !errors.Is(err, syscall.EINTR):
			return Lock{}, errors.Join(err, folder.Close())
		}
	}
}

//go:build unix

package local

import (
	"errors"
	"os"
	"syscall"
)

type lockMode = int

const shared, exclusive, atOnce = syscall.LOCK_SH, syscall.LOCK_EX, syscall.LOCK_NB

func lock(path string, how lockMode) (folderLock, error) {
	folder, err := os.Open(path)
	if err != nil {
		return folderLock{}, err
	}
	for {
		switch err := syscall.Flock(int(folder.Fd()), how); {
		case err == nil:
			return folderLock{folder}, nil
		case !errors.Is(err, syscall.EINTR):
			return folderLock{}, errors.Join(err, folder.Close())
		}
	}
}

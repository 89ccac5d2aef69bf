package local

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

type lockMode = uint32

const shared, exclusive, atOnce = 0, windows.LOCKFILE_EXCLUSIVE_LOCK, windows.LOCKFILE_FAIL_IMMEDIATELY

// lock holds a file that stands for the folder, since Windows locks only files,
// and cannot move a folder with an open file in it.
func lock(path string, how lockMode) (folderLock, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return folderLock{}, err
	}
	name := fmt.Sprintf("matchbook-lock-%x", sha256.Sum256([]byte(strings.ToLower(path))))
	file, err := os.OpenFile(filepath.Join(os.TempDir(), name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return folderLock{}, err
	}
	if err := windows.LockFileEx(windows.Handle(file.Fd()), how, 0, 1, 0, new(windows.Overlapped)); err != nil {
		return folderLock{}, errors.Join(err, file.Close())
	}
	return folderLock{file}, nil
}

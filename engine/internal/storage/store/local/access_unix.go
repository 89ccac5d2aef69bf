//go:build unix

package local

import (
	"io/fs"
	"os"
	"syscall"
)

// copyAccess gives a private file the owner, group and permissions of another, as far as the system allows.
func copyAccess(file *os.File, model fs.FileInfo) {
	mode := model.Mode().Perm()
	if stat, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), -1) // only root may give a file away
		if file.Chown(-1, int(stat.Gid)) != nil {
			mode &^= 0o070 // those rights were meant for another group
		}
	}
	_ = file.Chmod(mode) // some file systems have no permissions
}

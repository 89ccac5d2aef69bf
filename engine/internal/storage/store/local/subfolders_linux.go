package local

import "golang.org/x/sys/unix"

// lacksSubfolders reports that a folder has just two links, its name and its dot, on a file system
// where the two dots of each subfolder would add one. Others, such as those of a network, may always say two.
func lacksSubfolders(folder string) bool {
	var info unix.Stat_t
	var system unix.Statfs_t
	if unix.Stat(folder, &info) != nil || info.Nlink != 2 || unix.Statfs(folder, &system) != nil {
		return false
	}
	switch system.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	default:
		return false
	}
}

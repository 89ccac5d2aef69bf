package local

import "io/fs"

// inode leaves it to the times to tell files apart.
func inode(fs.FileInfo) uint64 { return 0 }

package local

import (
	"io/fs"
	"os"
)

// copyAccess does nothing on Windows, where a file takes its permissions from its folder.
func copyAccess(*os.File, fs.FileInfo) {}

package local

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const bufferBytes = 1 << 16

// durableFile is a file in a stage that outlasts a loss of power once it is closed.
type durableFile struct {
	*bufio.Writer
	handle *os.File
	stage  *stage
}

func (s *stage) create(name string, mode fs.FileMode) (*durableFile, error) {
	handle, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return nil, err
	}
	file := &durableFile{bufio.NewWriterSize(handle, bufferBytes), handle, s}
	s.open.Store(file, true)
	return file, nil
}

func (f *durableFile) Close() error {
	f.stage.open.Delete(f)
	err := f.Flush()
	if err == nil {
		err = f.handle.Sync()
	}
	return errors.Join(err, f.handle.Close())
}

func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(to))
}

// syncFolder makes the renames into a folder outlast a loss of power.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	_ = folder.Sync() // some file systems have no such thing
	return folder.Close()
}

package local

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

const bufferBytes = 1 << 16

// syncBytes is how much of a large file is written before it starts on its way to the disk, so that Close waits less.
const syncBytes = 16 << 20

// durableFile is a file in a stage that outlasts a loss of power once it is closed.
type durableFile struct {
	buffer *bufio.Writer
	handle *os.File
	stage  *stage

	unsynced int
	syncing  errgroup.Group // of one at a time. It keeps the error, which the system reports only once
}

func (s *stage) create(name string, mode fs.FileMode) (*durableFile, error) {
	handle, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return nil, err
	}
	file := &durableFile{buffer: bufio.NewWriterSize(handle, bufferBytes), handle: handle, stage: s}
	file.syncing.SetLimit(1)
	s.open.Store(file, true)
	return file, nil
}

func (f *durableFile) Write(content []byte) (int, error) {
	n, err := f.buffer.Write(content)
	f.unsynced += n
	if f.unsynced >= syncBytes {
		f.unsynced = 0
		f.syncing.TryGo(f.handle.Sync)
	}
	return n, err
}

func (f *durableFile) Close() error {
	f.stage.open.Delete(f)
	err := f.buffer.Flush()
	if err == nil {
		err = f.handle.Sync()
	}
	return errors.Join(err, f.syncing.Wait(), f.handle.Close())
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

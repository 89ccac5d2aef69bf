package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// folderLock is a hold on a folder that other processes respect. The system releases it if its holder dies.
type folderLock struct{ handle *os.File }

// release ends the hold, if there is one.
func (l folderLock) release() { _ = l.handle.Close() } // nothing was written through it

// lockFolder waits for a lock, or for an interrupt.
func lockFolder(ctx context.Context, path string, how lockMode) (folderLock, error) {
	held, err := lock(path, how|atOnce)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return held, err
	}
	type outcome struct {
		held folderLock
		err  error
	}
	taken := make(chan outcome)
	go func() { // since the system's wait cannot be called off
		held, err := lock(path, how)
		select {
		case taken <- outcome{held, err}:
		case <-ctx.Done():
			held.release()
		}
	}()
	select {
	case o := <-taken:
		return o.held, o.err
	case <-ctx.Done():
		return folderLock{}, ctx.Err()
	}
}

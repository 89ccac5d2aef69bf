package files

import "os"

// Lock is a hold on a folder that other kernels respect. The system releases it if its holder dies.
type Lock struct{ handle *os.File }

// LockFolder waits until nothing else holds a folder.
func LockFolder(path string) (Lock, error) { return lock(path, exclusive) }

func lockShared(path string) (Lock, error) { return lock(path, shared) }

func lockIfFree(path string) (Lock, error) { return lock(path, exclusive|atOnce) }

// Release ends the hold, if there is one.
func (l Lock) Release() { _ = l.handle.Close() } // nothing was written through it

package store

import (
	"errors"

	"matchbook/engine/sqlerr"
)

// Unreadable reports a failure to read a path. Its cause is an error, a sentence, or what a panic carried.
func Unreadable(path string, cause any) error {
	err, _ := cause.(error)
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	switch {
	case sqlerr.IsCancellation(err):
		return err
	case errors.Is(err, ErrChanged):
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file %s changed while it was being read.", path).
			WithHint("Run the statement again. To follow a file that grows, use a stream.")
	default:
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file %s cannot be read: %v.", path, cause)
	}
}

// Unwritable reports a failure to write at a path. It returns nil if there was none.
func Unwritable(path string, cause error) error {
	_, isKnown := errors.AsType[*sqlerr.Error](cause)
	if cause == nil || isKnown || sqlerr.IsCancellation(cause) {
		return cause
	}
	return sqlerr.New("TASK_WRITE_FAILED", "%s cannot be written: %v.", path, cause)
}

// ErrStageGone is why a Stage whose folder has been taken away cannot be committed.
var ErrStageGone = errors.New("it was dropped, renamed or deleted meanwhile")

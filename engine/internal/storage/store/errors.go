package store

import (
	"errors"
	"fmt"
	"io/fs"

	"matchbook/engine/sqlerr"
)

// ErrGone says that a file of a Remote store is no longer there, though it was listed or a log names it.
var ErrGone = fmt.Errorf("%w any more", fs.ErrNotExist)

// Failure is a store's own account of why it could not serve a request. It says nothing of what lies at the path.
type Failure struct{ Reason *sqlerr.Error }

func (f Failure) Error() string { return f.Reason.Error() }
func (f Failure) Unwrap() error { return f.Reason }

// ErrDenied is the class of the Failure of a request that its credentials do not allow.
var ErrDenied = &sqlerr.Error{Class: "STORE_ACCESS_DENIED"}

// IsFailure reports whether err is a Failure.
func IsFailure(err error) bool {
	_, is := errors.AsType[Failure](err)
	return is
}

// Unreadable reports a failure to read a path. Its cause is an error, a sentence, or what a panic carried.
func Unreadable(path string, cause any) error {
	err, _ := cause.(error)
	known, isKnown := errors.AsType[*sqlerr.Error](err)
	switch {
	case IsFailure(err), !isKnown && sqlerr.IsCancellation(err):
		return err
	case isKnown:
		return known
	case errors.Is(err, ErrChanged):
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file %s changed while it was being read.", path).
			WithHint("Run the statement again. To follow a file that grows, use a stream.")
	case errors.Is(err, ErrGone):
		return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST", "The file %s is gone.", path).
			WithHint("It was deleted during the statement, or by the upkeep of a table, with an old version.")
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

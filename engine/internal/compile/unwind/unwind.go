// Package unwind lets a deep recursion stop at an error without returning it from every call, as Go's own parser does.
package unwind

// Catch returns what work returns, or the error in the Signal that it panics with.
// Each package has a Signal type of its own, so that none catches another's.
func Catch[Signal ~struct{ Err error }, T any](work func() T) (result T, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Signal:
			err = struct{ Err error }(cause).Err
		default:
			panic(cause)
		}
	}()
	return work(), nil
}

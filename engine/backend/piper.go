package backend

import "io"

// Piper is a back end that can stand in a pipeline of programs.
type Piper interface {
	// Pipe has the path - stand for in where it is read, and for out where it is exported to. In may be nil.
	Pipe(in io.Reader, out io.Writer)
}

package backend

import "io"

// Piper is a back end that can stand in a pipeline of programs.
type Piper interface {
	// Pipe has the path - stand for in where it is read, and for out where it is exported to. In may be nil.
	// The extension, such as .csv, names the format of an export that names none.
	Pipe(in io.Reader, out io.Writer, extension string)
}

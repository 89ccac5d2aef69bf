package session

import (
	"io"

	"matchbook/engine/backend"
)

var _ backend.Piper = (*Session)(nil)

// Pipe gives this session, and no other of its engine, a store of standard streams.
func (s *Session) Pipe(in io.Reader, out io.Writer, extension string) {
	s.Storage = s.Storage.WithStandardStreams(in, out, extension, s.Settings.SpillDir)
}

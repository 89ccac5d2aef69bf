package spill

// Scratch is a temporary file of plain bytes, which are added at its end.
type Scratch struct{ *File }

// Write adds p.
func (s Scratch) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	return n, s.explain(err)
}

// ReadAt implements io.ReaderAt.
func (s Scratch) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }

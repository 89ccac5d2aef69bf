package datasource

import "matchbook/engine/internal/source/files"

// OpenFiles returns the rows of some files, each up to the size that it is listed with.
func (s *Source) OpenFiles(listed []files.File) (*files.Table, error) {
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	return files.NewTable(layout, listed)
}

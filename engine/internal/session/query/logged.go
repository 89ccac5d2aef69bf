package query

import (
	"strings"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/table"
)

// AtPath returns the table that a name such as delta.`path` stands for, or nil if it is no such name.
// The table need not exist.
func (s *Scope) AtPath(name []string) (*catalog.Table, error) {
	if len(name) != 2 || !s.isFormat(name[0]) {
		return nil, nil
	}
	location, err := s.Stores().Resolve(name[1])
	if err != nil {
		return nil, err
	}
	format := strings.ToLower(name[0])
	return &catalog.Table{
		Name:    catalog.Name{Catalog: catalog.SessionCatalog, Database: format, Object: name[1]},
		Storage: &catalog.Storage{Format: format, Location: location},
		ByPath:  true,
	}, nil
}

// ReadLog completes the definition of a table that has a log of its own. It leaves any other as it is.
func (s *Scope) ReadLog(t *catalog.Table) error {
	if t.Storage == nil || formats.IsSparks(t.Storage.Format) {
		return nil
	}
	opened, err := s.Open(t, nil)
	versioned, ok := opened.(table.Versioned)
	if !ok || err != nil {
		return err
	}
	m, err := versioned.Metadata(s.Context)
	if err != nil {
		return err
	}
	if m == nil {
		_, err := opened.Snapshot(s.Context) // which says what is there instead
		return err
	}

	t.Logged = m
	t.Comment = m.Comment
	t.Properties = m.Properties
	t.Columns = catalog.Columns(m.Fields())
	for i, column := range m.Columns {
		t.Columns[i].Default = column.Default
	}
	return nil
}

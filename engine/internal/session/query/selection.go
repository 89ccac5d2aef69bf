package query

import (
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
)

// selection returns what a name such as t.snapshots or t.branch_audit selects of the table t.
// Failing that, it returns whatever error the search for a table of the whole name has met.
func (n names) selection(name []string, failure error) (*catalog.Table, error) {
	s := n.scope
	qualifier, suffix := name[:len(name)-1], name[len(name)-1]
	if !s.Storage.IsSelector(suffix) {
		return nil, failure
	}
	whole, err := n.named(qualifier)
	if whole == nil && err == nil {
		whole, err = s.AtPath(qualifier)
	}
	if err != nil {
		return nil, err
	}
	if whole == nil || whole.Storage == nil || whole.IsView() {
		return nil, failure
	}

	provider, _ := s.Storage.TableFormat(s.Context, s.Host(), table.Definition{Format: whole.Storage.Format})
	if selecting, ok := provider.(table.Selecting); !ok || !selecting.IsSelector(suffix) {
		return nil, failure
	}
	storage := *whole.Storage
	storage.Selector = suffix
	return &catalog.Table{Name: whole.Name.Within(suffix), Storage: &storage, ByPath: whole.ByPath}, nil
}

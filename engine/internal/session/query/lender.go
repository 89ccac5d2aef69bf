package query

import "matchbook/engine/internal/storage/catalog"

// Lender returns a client's variable as a result, or nil if it has none of that name.
type Lender func(scope *Scope, name string) (*catalog.Table, error)

// SuspendLender hides the client's variables until resume is called.
func (s *State) SuspendLender() (resume func()) {
	lender := s.Lender
	s.Lender = nil
	return func() { s.Lender = lender }
}

// borrow is the last resort for a name. It leaves one that a stream has.
func (n names) borrow(name string) (*catalog.Table, error) {
	s := n.scope
	if s.Lender == nil {
		return nil, nil
	}
	stream, err := s.Catalog.Streams.Find(s.Context, []string{name}, n.current, nil)
	if stream != nil || err != nil {
		return nil, err
	}
	return s.Lender(s, name)
}

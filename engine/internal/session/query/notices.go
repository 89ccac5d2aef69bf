package query

import (
	"slices"
	"sync"
)

// Notices are what the user is told of a statement, and of those inside it. Workers may add to them.
type Notices struct {
	mutex            sync.Mutex
	warnings, pinned []string
	ended            bool
}

// Warn tells the user something, once.
func (n *Notices) Warn(message string) { n.add(&n.warnings, message) }

// NotePinned records that the statement reads the pinned rows of a name.
func (n *Notices) NotePinned(name string) { n.add(&n.pinned, name) }

func (n *Notices) add(list *[]string, item string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !n.ended && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// End returns them. It drops any later ones, which a streaming query would repeat at each trigger.
func (n *Notices) End() (warnings, pinned []string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.ended = true
	return n.warnings, n.pinned
}

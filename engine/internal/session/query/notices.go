package query

import (
	"slices"
	"sync"
)

// Notices are what the user is told of a statement, and of those inside it. Workers may add to them.
type Notices struct {
	mutex sync.Mutex
	told  Told
	ended bool
}

// Told is all the notices of a statement.
type Told struct {
	Warnings     []string
	FileWarnings []string // those of Warnings that are about the files that it reads
	Pinned       []string
}

// Warn tells the user something, once.
func (n *Notices) Warn(message string) { n.add(&n.told.Warnings, message) }

// WarnOfFile is Warn for what any statement that reads a file would say of it.
func (n *Notices) WarnOfFile(message string) {
	n.Warn(message)
	n.add(&n.told.FileWarnings, message)
}

// NotePinned records that the statement reads the pinned rows of a name.
func (n *Notices) NotePinned(name string) { n.add(&n.told.Pinned, name) }

func (n *Notices) add(list *[]string, item string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !n.ended && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

// End returns them. It drops any later ones, which a streaming query would repeat at each trigger.
func (n *Notices) End() Told {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.ended = true
	return n.told
}

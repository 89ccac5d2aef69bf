package analyzer

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
)

// Searching a list of columns costs less than indexing it, until it is so long and has been searched so often.
const (
	indexedColumns = 32
	indexedAfter   = 16
)

// nameIndexes finds columns by name in the long lists of one statement.
type nameIndexes map[columnList]*nameIndex

// columnList identifies a slice of columns, which is never changed.
type columnList struct {
	first **plan.Attribute
	count int
}

type nameIndex struct {
	searches int
	byName   map[string][]*plan.Attribute
}

// candidates returns, in order, columns among which are all that have the name in any case.
func (indexes nameIndexes) candidates(columns []*plan.Attribute, name string) []*plan.Attribute {
	if len(columns) < indexedColumns {
		return columns
	}
	list := columnList{&columns[0], len(columns)}
	index := indexes[list]
	if index == nil {
		index = &nameIndex{}
		indexes[list] = index
	}
	index.searches++
	if index.searches < indexedAfter {
		return columns
	}
	if index.byName == nil {
		index.byName = make(map[string][]*plan.Attribute, len(columns))
		for _, c := range columns {
			key := foldCase(c.Name)
			index.byName[key] = append(index.byName[key], c)
		}
	}
	return index.byName[foldCase(name)]
}

// foldCase is the same for names that strings.EqualFold matches. Some letters, such as sigma, have two lower cases.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }

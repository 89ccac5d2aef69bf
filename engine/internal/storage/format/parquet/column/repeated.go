package column

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
)

// repeatedLeaf reads a leaf that lies in a list. It returns an item for each element of the innermost list.
type repeatedLeaf struct {
	*leaf
	position int   // of the next row in the chunk
	unread   int64 // entries in the pages after the current one

	page   entries // all those of the current page
	next   int     // the first of them that no row has taken
	run    entries
	joined entries // holds those of a run that spans pages
	items  []byte
	pieces pieces
}

func (l *repeatedLeaf) open(chunk page.Chunk) {
	l.openChunk(chunk)
	l.position = 0
	l.unread = chunk.Values
	l.page = l.page.slice(0, 0)
	l.next = 0
}

func (l *repeatedLeaf) entries() entries { return l.run }

func (l *repeatedLeaf) read(r run) (*vec.Vector, error) {
	for l.position < r.start {
		if _, err := l.take(min(r.start-l.position, vec.BatchSize), noRows); err != nil {
			return nil, err
		}
	}
	return l.take(r.n, nil)
}

// take consumes n rows, and returns their items. It returns none if picks is noRows.
func (l *repeatedLeaf) take(n int, picks []int32) (*vec.Vector, error) {
	l.position += n
	if l.next == l.page.len() {
		if err := l.loadNext(); err != nil {
			return nil, err
		}
	}
	n -= l.takeEntries(n)
	if l.isWhole(n) {
		return l.decode(picks)
	}

	l.joined = l.joined.slice(0, 0)
	l.pieces.begin(l.t, l.dictionary.entries)
	for {
		piece, err := l.decode(picks)
		if err != nil {
			return nil, err
		}
		l.pieces.add(piece)
		l.joined.add(l.run)
		if l.isWhole(n) {
			l.run = l.joined
			return l.pieces.joined(), nil
		}

		if err := l.loadNext(); err != nil {
			return nil, err
		}
		n -= l.takeEntries(n)
	}
}

// isWhole reports whether the last row has ended. One that reaches the end of a page may go on in the next.
func (l *repeatedLeaf) isWhole(rowsLeft int) bool {
	return rowsLeft == 0 && (l.next < l.page.len() || l.unread <= 0)
}

// takeEntries makes l.run the entries of the current page that lie before the start of row n+1.
// It returns how many rows start in them.
func (l *repeatedLeaf) takeEntries(n int) (rows int) {
	repetition := l.page.repetition
	end := l.next
	for rows < n && end < len(repetition) {
		stretch := repetition[end:min(end+n-rows, len(repetition))] // in which no more rows can start than are wanted
		rows += count(stretch, 0)
		end += len(stretch)
	}
	for end < len(repetition) && repetition[end] != 0 {
		end++
	}

	l.run = l.page.slice(l.next, end)
	l.next = end
	return rows
}

func (l *repeatedLeaf) loadNext() error {
	header, err := l.nextPage()
	if err != nil {
		return err
	}
	l.unread -= int64(header.Values)
	if l.unread < 0 {
		return page.ErrCorrupt
	}
	if err := l.loadPage(header); err != nil {
		return err
	}

	l.next = 0
	l.page.repetition = vec.Resize(l.page.repetition, header.Values)
	l.page.definition = vec.Resize(l.page.definition, header.Values)
	if err := l.data.Repetition.ReadLevels(l.page.repetition); err != nil {
		return err
	}
	return l.data.Definition.ReadLevels(l.page.definition)
}

// decode consumes the values of l.run.
func (l *repeatedLeaf) decode(picks []int32) (*vec.Vector, error) {
	if picks != nil || !l.run.hasNull(l.node.levels) {
		return l.values.decode(count(l.run.definition, l.node.present), picks)
	}
	l.items = l.run.items(l.node.levels, l.items)
	l.defined.Match(l.items, l.node.present)
	return l.decodeDefined(len(l.items), nil)
}

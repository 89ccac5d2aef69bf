package column

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
)

// flatLeaf reads a leaf that lies in no list, and so has one entry for each row.
type flatLeaf struct {
	*leaf
	keepsLevels bool // for the structs above it

	position int // of the next row in the chunk
	left     int // rows in the current page

	definition []byte // of the run
	pieces     pieces
	picked     vec.Vector
}

func (l *flatLeaf) open(chunk page.Chunk) {
	l.openChunk(chunk)
	l.position, l.left = 0, 0
}

func (l *flatLeaf) entries() entries { return entries{definition: l.definition} }

func (l *flatLeaf) read(r run) (*vec.Vector, error) {
	if err := l.skipTo(r.start); err != nil {
		return nil, err
	}
	l.definition = l.definition[:0]
	if r.n <= l.left {
		return l.decode(r.n, r.rows)
	}

	l.pieces.begin(l.t, l.dictionary.entries)
	for end := r.start + r.n; l.position < end; {
		if err := l.skipTo(l.position); err != nil {
			return nil, err
		}
		piece, err := l.decode(min(end-l.position, l.left), nil)
		if err != nil {
			return nil, err
		}
		l.pieces.add(piece)
	}
	return selected(&l.picked, l.pieces.joined(), r.rows), nil
}

// skipTo moves forward to a row, and loads the page that holds it. The pages between are not read.
func (l *flatLeaf) skipTo(row int) error {
	var header *page.Header
	for l.position+l.left <= row {
		l.position += l.left
		l.left = 0
		var err error
		header, err = l.nextPage()
		if err != nil {
			return err
		}
		l.left = header.Values
	}
	if header != nil {
		if err := l.loadPage(header); err != nil {
			return err
		}
	}

	for l.position < row {
		l.definition = l.definition[:0]
		if _, err := l.decode(min(row-l.position, vec.BatchSize), noRows); err != nil {
			return err
		}
	}
	return nil
}

// decode consumes n rows of the current page.
func (l *flatLeaf) decode(n int, rows []int32) (*vec.Vector, error) {
	l.position += n
	l.left -= n
	present := l.node.present
	if present == 0 || l.data.Definition.SkipRepeats(int32(present), n) {
		if l.keepsLevels {
			page.RepeatLevel(l.moreLevels(n), present)
		}
		return l.values.decode(n, rows)
	}

	if err := l.readDefined(n); err != nil {
		return nil, err
	}
	return l.decodeDefined(n, rows)
}

func (l *flatLeaf) readDefined(n int) error {
	if l.node.present == 1 && !l.keepsLevels {
		return l.defined.Read(&l.data.Definition, n)
	}
	levels := l.moreLevels(n)
	if err := l.data.Definition.ReadLevels(levels); err != nil {
		return err
	}
	l.defined.Match(levels, l.node.present)
	return nil
}

// moreLevels adds n to those of the run, and returns them to be set.
func (l *flatLeaf) moreLevels(n int) []byte {
	known := len(l.definition)
	l.definition = vec.Reserve(l.definition, n)[:known+n]
	return l.definition[known:]
}

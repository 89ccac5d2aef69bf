package parquet

import (
	"math"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
)

// pace ends a run once its rows take about vec.BatchBytes. It goes by the average row of a row group, and
// for a heavy chunk, whose long values may all lie together, by the average of each page.
type pace struct {
	bytesPerRow float64
	heavy       [][]stretch // for each heavy chunk, the pages that do not end before the current run
}

// stretch is the rows of a page.
type stretch struct {
	end         int
	bytesPerRow float64
}

// heavyChunk is the size from which the headers of a chunk's pages are read beforehand.
const heavyChunk = 8 * vec.BatchBytes

// add counts in a chunk of so many rows.
func (p *pace) add(chunk page.Chunk, rows int64) error {
	p.bytesPerRow += float64(chunk.Size) / float64(rows)
	if chunk.Size < heavyChunk || chunk.Values != rows { // the header of a page of lists does not count its rows
		return nil
	}

	var pages page.Reader
	pages.Open(chunk)
	defer pages.Close()
	var stretches []stretch
	for end := 0; int64(end) < rows; {
		header, err := pages.Next()
		if err != nil {
			return err
		}
		average := float64(header.Size) / float64(max(header.Values, 1))
		if header.IsDictionary() {
			p.bytesPerRow = max(p.bytesPerRow, average) // its entries may be copied for each row that has them
			continue
		}
		end += header.Values
		stretches = append(stretches, stretch{end, average})
	}
	p.heavy = append(p.heavy, stretches)
	return nil
}

// limit returns how many of the n rows from start on make a run.
func (p *pace) limit(start, n int) int {
	n = min(n, rowsIn(vec.BatchBytes, p.bytesPerRow))
	for i, pages := range p.heavy {
		for len(pages) > 0 && pages[0].end <= start {
			pages = pages[1:]
		}
		p.heavy[i] = pages
		n = min(n, fitting(pages, start, start+n))
	}
	return n
}

// fitting returns how many of the rows [start, end) the pages hold in vec.BatchBytes.
func fitting(pages []stretch, start, end int) int {
	at, room := start, float64(vec.BatchBytes)
	for _, page := range pages {
		taken := min(page.end-at, rowsIn(room, page.bytesPerRow))
		at += taken
		room -= float64(taken) * page.bytesPerRow
		if at >= end || room <= page.bytesPerRow {
			break
		}
	}
	return at - start
}

// rowsIn returns at least one.
func rowsIn(bytes, bytesPerRow float64) int {
	return int(min(max(bytes/max(bytesPerRow, 1), 1), math.MaxInt32))
}

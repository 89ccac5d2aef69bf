package datafile

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// part is the rows of a file, with its columns converted to the table's.
type part struct {
	format.Part
	file       format.File
	schema     []types.Field
	converters []converter // for each column; most are nil
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Stats() source.Stats {
	stats := p.Part.Stats()
	for c := range stats.Columns {
		if p.converters[c] != nil {
			stats.Columns[c].Min, stats.Columns[c].Max = nil, nil
		}
	}
	return stats
}

func (p *part) Scan(request source.Request) source.Scan {
	request.Filter = request.Filter.Rewrite(func(test source.Predicate) source.Predicate {
		if p.converters[test.Column] != nil { // the file's statistics are of other values
			return source.Always
		}
		return test
	})
	request.Fields = slices.Clone(request.Fields)
	for i, field := range request.Fields {
		if p.converters[field.Column] != nil { // what is stored may have other parts
			request.Fields[i].Pruned = nil
		}
	}
	return scan{Scan: p.Part.Scan(request), part: p, fields: request.Fields}
}

type scan struct {
	source.Scan
	part   *part
	fields []source.Field
}

// Ranges implements format.Ranged.
func (s scan) Ranges(morsel int) []store.Range {
	if ranged, ok := s.Scan.(format.Ranged); ok {
		return ranged.Ranges(morsel)
	}
	return nil
}

func (s scan) NewReader() source.Reader { return reader{s.Scan.NewReader(), s} }

type reader struct {
	source.Reader
	of scan
}

// FirstRow implements format.Numbered.
func (r reader) FirstRow() int64 { return r.Reader.(format.Numbered).FirstRow() }

func (r reader) Column(i int, rows []int32) (*vec.Vector, error) {
	values, err := r.Reader.Column(i, rows)
	convert := r.of.part.converters[r.of.fields[i].Column]
	if convert == nil || err != nil {
		return values, err
	}
	values, err = convert(values)
	if err != nil {
		return nil, r.of.part.file.Unreadable(err)
	}
	return values, nil
}

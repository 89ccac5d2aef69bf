package csv

import (
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// byHeader finds each column under its name in each file, where Spark goes by the header of one.
type byHeader struct {
	format.Format
	names format.Format // the same, but it infers no types
}

// ByHeader returns a way to read files whose headers may differ. names is f without the option inferSchema.
func ByHeader(f, names format.Format) format.Format { return byHeader{f, names} }

// Infer returns the columns of all the files.
func (h byHeader) Infer(all []format.File) (schema []types.Field, _ error) {
	var alike [][]format.File
	positions := map[string]int{}
	for _, file := range all {
		header, err := h.names.Infer([]format.File{file})
		if err != nil {
			return nil, err
		}
		key := types.Struct(header...).SQL()
		if _, isKnown := positions[key]; !isKnown {
			positions[key] = len(alike)
			alike = append(alike, nil)
		}
		alike[positions[key]] = append(alike[positions[key]], file)
	}

	for _, files := range alike {
		own, err := h.Format.Infer(files)
		if err != nil {
			return nil, err
		}
		find := types.FieldFinder(slices.Clone(schema))
		for _, column := range own {
			if at := find(column.Name); at >= 0 {
				schema[at].Type = codec.Wider(schema[at].Type, column.Type)
			} else {
				schema = append(schema, column)
			}
		}
	}
	return schema, nil
}

// Open implements format.Format.
func (h byHeader) Open(file format.File, wanted []types.Field) (format.Part, error) {
	header, err := h.names.Infer([]format.File{file})
	if err != nil {
		return nil, err
	}
	header = slices.Clone(header)
	var p reordered
	find := types.FieldFinder(header)
	for _, column := range wanted {
		if at := find(column.Name); at >= 0 {
			header[at].Type = column.Type
			p.schema = append(p.schema, column)
			p.positions = append(p.positions, at)
		}
	}
	p.Part, err = h.Format.Open(file, header)
	return p, err
}

// reordered is some columns of a file, in another order.
type reordered struct {
	format.Part
	schema    []types.Field
	positions []int // in the file
}

func (p reordered) Schema() []types.Field { return p.schema }

func (p reordered) Stats() source.Stats {
	stats := p.Part.Stats()
	if len(stats.Columns) > 0 {
		stats.Columns = slice.Pick(stats.Columns, p.positions)
	}
	return stats
}

func (p reordered) Scan(request source.Request) source.Scan {
	request.Filter = source.Always
	request.Fields = source.Whole(slice.Pick(p.positions, request.Columns())...)
	return p.Part.Scan(request)
}

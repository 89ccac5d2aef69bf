package united

import (
	"slices"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// part is a file some of whose columns are widened as they are read.
type part struct {
	format.Part
	file   format.File
	schema []types.Field
	env    plan.Env
}

func newPart(f format.File, stored format.Part, wanted []types.Field, env plan.Env) part {
	p := part{Part: stored, file: f, schema: slices.Clone(stored.Schema()), env: env}
	p.env.Mode = plan.ANSI
	match := format.FieldMatcher(wanted)
	for i, column := range p.schema {
		p.schema[i] = wanted[match(i, column.Name)]
	}
	return p
}

func (p part) Schema() []types.Field { return p.schema }

func (p part) widens(column int) bool {
	return !p.Part.Schema()[column].Type.Equal(p.schema[column].Type)
}

func (p part) Stats() source.Stats {
	stats := p.Part.Stats()
	for c := range stats.Columns {
		if p.widens(c) {
			stats.Columns[c].Min, stats.Columns[c].Max = nil, nil
		}
	}
	return stats
}

func (p part) Scan(request source.Request) source.Scan {
	request.Filter = request.Filter.Rewrite(func(test source.Predicate) source.Predicate {
		if p.widens(test.Column) {
			return source.Always
		}
		return test
	})
	return scan{p.Part.Scan(request), p, request.Columns()}
}

type scan struct {
	source.Scan
	part    part
	columns []int
}

func (s scan) NewReader() source.Reader { return reader{s.Scan.NewReader(), s} }

type reader struct {
	source.Reader
	of scan
}

// FirstRow implements format.Numbered, for the formats that number their rows.
func (r reader) FirstRow() int64 {
	if numbered, ok := r.Reader.(format.Numbered); ok {
		return numbered.FirstRow()
	}
	return 0
}

func (r reader) Column(i int, rows []int32) (*vec.Vector, error) {
	p, c := r.of.part, r.of.columns[i]
	stored, err := r.Reader.Column(i, rows)
	if err != nil || !p.widens(c) {
		return stored, err
	}
	stored = new(vec.Vector).Flatten(stored)
	column := p.schema[c]
	if number := p.firstRounded(stored, column.Type); number != "" {
		return nil, sqlerr.New("CANNOT_MERGE_SCHEMAS",
			"`%s` is read as DOUBLE, which cannot hold the value %s in %s.", column.Name, number, p.file.Path).
			WithHint("Read the files of each type on their own, and cast them.")
	}
	widened := vec.New(column.Type)
	return widened, cast.Vector(stored, widened, p.env)
}

// firstRounded returns a number among some values that would change on becoming part of a t, if there is one.
func (p part) firstRounded(v *vec.Vector, t *types.Type) string {
	if v.Type.IsNested() {
		members := []*types.Type{t.Key, t.Elem}
		for _, field := range t.Fields {
			members = append(members, field.Type)
		}
		for i, member := range slices.DeleteFunc(members, func(t *types.Type) bool { return t == nil }) {
			if number := p.firstRounded(v.Kids[i], member); number != "" {
				return number
			}
		}
	}
	if t.Kind != types.DoubleKind || v.Type.Kind != types.LongKind && v.Type.Kind != types.DecimalKind {
		return ""
	}
	for row := range v.Len() {
		number := p.spell(v, row)
		if digits, _ := codec.DigitsOf(number); !digits.FitsDouble() {
			return number
		}
	}
	return ""
}

func (p part) spell(v *vec.Vector, row int) string {
	switch {
	case v.IsNull(row):
		return "0"
	case v.Type.Kind == types.LongKind:
		return strconv.FormatInt(vec.Values[int64](v)[row], 10)
	default:
		return cast.Text(v.Get(row), v.Type, p.env)
	}
}

// Ranges implements format.Ranged.
func (s scan) Ranges(morsel int) []store.Range { return format.RangesOf(s.Scan, morsel) }

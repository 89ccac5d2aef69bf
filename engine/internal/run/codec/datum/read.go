package datum

import (
	"errors"
	"fmt"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Reader consumes a value, and stores it in a row of a built vector. Several goroutines may call it at once.
// Three things decide what it does: the schema that the value was written with, the one that it is read with,
// which may have evolved from that, and the vector's type.
type Reader func(in *Input, out *vec.Vector, row int)

// Read calls r for a value that is no part of another.
func (r Reader) Read(in *Input, out *vec.Vector, row int) error {
	in.empties = 0
	r(in, out, row)
	return in.Err
}

// Reader returns that of some schemas and a type, or an error if the second schema's values cannot be of the type.
// Where the first schema's cannot be the second's, it is an error only to meet one in a union.
func (o Options) Reader(written, read *Schema, t *types.Type) (Reader, error) {
	switch {
	case written.Kind == Union:
		return o.unionReader(written, read, t)
	case written.Kind == Null && read.IsNullable():
		return func(_ *Input, out *vec.Vector, row int) { setNull(out, row) }, nil
	case read.Kind == Union:
		return o.memberReader(written, read, t)
	case !isReadAs(written, read):
		return nil, unresolvedError{written, read}
	case read.Kind == Record && t.Kind == types.StructKind:
		return o.RecordReader(written, read, t, o.Match(read, t.Fields))
	case read.Kind == Array && t.Kind == types.ArrayKind:
		items, err := o.Reader(written.Items, read.Items, t.Elem)
		return listReader(written.Items.isEmpty, items), err
	case read.Kind == Map && t.Kind == types.MapKind && t.Key.Kind == types.StringKind:
		values, err := o.Reader(written.Items, read.Items, t.Elem)
		return listReader(false, readText, values), err
	case read.Logical == "map" && t.Kind == types.MapKind:
		return o.pairsReader(written.Items, t)
	default:
		return o.scalarReader(written, read, t)
	}
}

// unresolvedError is for a schema that has not evolved from another.
type unresolvedError struct{ written, read *Schema }

func (e unresolvedError) Error() string {
	return fmt.Sprintf("Avro's %s cannot be read as %s", e.written, e.read)
}

func mismatch(s *Schema, t *types.Type) error {
	return fmt.Errorf("Avro's %s cannot be read as %s", s, t.SQL()) //nolint:staticcheck // it begins with a name
}

// promotions are the kinds that each may evolve into.
var promotions = map[Kind][]Kind{
	Int: {Long, Float, Double}, Long: {Float, Double}, Float: {Double}, String: {Bytes}, Bytes: {String},
}

// isReadAs reports whether one schema, which is not a union, may have evolved into another. It ignores their parts.
func isReadAs(written, read *Schema) bool {
	isSame := written.Kind == read.Kind && written.Size == read.Size
	return isSame || slices.Contains(promotions[written.Kind], read.Kind)
}

// setNull leaves nothing arbitrary in the fields of a struct either.
func setNull(out *vec.Vector, row int) {
	out.SetNull(row)
	if out.Type.Kind == types.StructKind {
		for _, field := range out.Kids {
			setNull(field, row)
		}
	}
}

func (o Options) unionReader(written, read *Schema, t *types.Type) (Reader, error) {
	branches := make([]Reader, len(written.Branches))
	for i, branch := range written.Branches {
		var err error
		branches[i], err = o.Reader(branch, read, t)
		if _, isUnresolved := err.(unresolvedError); isUnresolved { //nolint:errorlint // not that of a field
			branches[i] = func(in *Input, _ *vec.Vector, _ int) { in.fail(err) }
		} else if err != nil {
			return nil, err
		}
	}
	return func(in *Input, out *vec.Vector, row int) {
		if branch := in.choice(len(branches)); branch >= 0 {
			branches[branch](in, out, row)
		}
	}, nil
}

// memberReader reads a value as the member of a union that suits it best.
func (o Options) memberReader(written, union *Schema, t *types.Type) (Reader, error) {
	members := union.members()
	at := bestMember(written, members)
	switch {
	case at < 0:
		return nil, unresolvedError{written, union}
	case len(members) == 1:
		return o.Reader(written, members[0], t)
	case widerMember(members) != nil && t.Kind != types.StructKind:
		return o.Reader(written, &Schema{Kind: widerMember(members).Kind}, t)
	case t.Kind != types.StructKind || len(t.Fields) != len(members):
		return nil, mismatch(union, t)
	}
	member, err := o.Reader(written, members[at], t.Fields[at].Type)
	return func(in *Input, out *vec.Vector, row int) {
		for i, field := range out.Kids {
			if i != at {
				setNull(field, row)
			}
		}
		member(in, out.Kids[at], row)
	}, err
}

func bestMember(written *Schema, members []*Schema) int {
	for _, suits := range []func(*Schema) bool{
		func(m *Schema) bool { return m == written },
		func(m *Schema) bool {
			return m.Kind == written.Kind && (m.Name == written.Name || slices.Contains(m.Aliases, written.Name))
		},
		func(m *Schema) bool { return m.Kind != written.Kind && isReadAs(written, m) },
	} {
		if at := slices.IndexFunc(members, suits); at >= 0 {
			return at
		}
	}
	return -1
}

// Match returns where each of some fields is in a record, or -1.
func (o Options) Match(record *Schema, fields []types.Field) []int {
	find := types.Finder(record.Fields, func(f Field) string { return f.Name })
	sources := make([]int, len(fields))
	for i, field := range fields {
		switch {
		case !o.ByPosition:
			sources[i] = find(field.Name)
		case i < len(record.Fields):
			sources[i] = i
		default:
			sources[i] = -1
		}
	}
	return sources
}

var errReadTwice = errors.New("a field of the record would be read twice")

// step is what becomes of one written field.
type step struct {
	read    Reader
	target  int     // among the fields of the struct
	skipped *Schema // instead
}

// RecordReader is Reader for records, and a STRUCT whose fields are those of the second record that sources give.
func (o Options) RecordReader(written, read *Schema, t *types.Type, sources []int) (Reader, error) {
	steps := slice.Map(written.Fields, func(f Field) step { return step{skipped: f.Type} })
	positions := make(map[string]int, len(written.Fields))
	for i, f := range written.Fields {
		positions[f.Name] = i
	}
	for target, source := range sources {
		at := -1
		if source >= 0 {
			at = origin(written, read, source, positions)
		}
		s := step{target: target, read: func(_ *Input, out *vec.Vector, row int) { setNull(out, row) }}
		var err error
		switch wanted := t.Fields[target].Type; {
		case at >= 0 && steps[at].skipped == nil:
			err = errReadTwice
		case at >= 0:
			s.read, err = o.Reader(written.Fields[at].Type, read.Fields[source].Type, wanted)
		case source >= 0:
			s.read, err = o.defaultReader(read.Fields[source], wanted)
		}
		if err != nil {
			return nil, fmt.Errorf("in `%s`, %w", t.Fields[target].Name, err)
		}
		if at >= 0 {
			steps[at] = s
		} else {
			steps = append(steps, s)
		}
	}
	return func(in *Input, out *vec.Vector, row int) {
		for i := range steps {
			if s := &steps[i]; s.skipped != nil {
				in.skip(s.skipped, 0)
			} else {
				s.read(in, out.Kids[s.target], row)
			}
		}
	}, nil
}

// origin returns the position among the written fields, whose names are given, of one that is read. It may be -1.
func origin(written, read *Schema, field int, positions map[string]int) int {
	if written == read {
		return field
	}
	for _, name := range append([]string{read.Fields[field].Name}, read.Fields[field].Aliases...) {
		if at, isWritten := positions[name]; isWritten {
			return at
		}
	}
	return -1
}

// listReader reads an array's elements, or a map's keys and values in turn.
func listReader(areEmpty bool, parts ...Reader) Reader {
	return func(in *Input, out *vec.Vector, row int) {
		first := out.Kids[0].Len()
		for count := in.items(areEmpty); count > 0; count = in.items(areEmpty) {
			readItems(in, out.Kids, parts, count)
		}
		vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(first), Len: uint32(out.Kids[0].Len() - first)}
	}
}

// readItems makes room for a few at a time, since a row may be far larger than the byte that vouches for it.
func readItems(in *Input, kids []*vec.Vector, parts []Reader, count int) {
	for ; count > 0 && in.Err == nil; count -= vec.BatchSize {
		var first int
		for _, kid := range kids {
			first = kid.Extend(min(count, vec.BatchSize))
		}
		for item := first; item < kids[0].Len(); item++ {
			for i, read := range parts {
				read(in, kids[i], item)
			}
		}
	}
}

// pairsReader reads a map that is stored as an array of records, each of a key and a value.
func (o Options) pairsReader(pair *Schema, t *types.Type) (Reader, error) {
	if len(pair.Fields) != 2 || pair.Fields[0].Type.IsNullable() {
		return nil, mismatch(pair, t)
	}
	keys, err := o.Reader(pair.Fields[0].Type, pair.Fields[0].Type, t.Key)
	if err != nil {
		return nil, err
	}
	values, err := o.Reader(pair.Fields[1].Type, pair.Fields[1].Type, t.Elem)
	return listReader(pair.isEmpty, keys, values), err
}

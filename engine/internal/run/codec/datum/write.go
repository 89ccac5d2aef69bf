package datum

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Writer appends a row of a flat vector. Several goroutines may call it at once.
type Writer func(dst []byte, v *vec.Vector, row int) ([]byte, error)

// Writer returns that of a type and a schema, or an error if they do not correspond.
func (o Options) Writer(t *types.Type, s *Schema) (Writer, error) {
	w, err := o.writer(t, s, "")
	if err != nil {
		return nil, unwritable("The Avro schema does not fit: %v.", err)
	}
	return w, nil
}

func unwritable(format string, args ...any) error {
	return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", format, args...)
}

func appendLong(dst []byte, n int) []byte { return binary.AppendVarint(dst, int64(n)) }

// AppendText appends a string, or bytes.
func AppendText(dst []byte, text string) []byte { return append(appendLong(dst, len(text)), text...) }

// writer is for a value that may be NULL, in the field of some name.
func (o Options) writer(t *types.Type, s *Schema, field string) (Writer, error) {
	writeNull := nullWriter(s, field)
	if t.Kind == types.NullKind {
		return writeNull, nil
	}
	compile := o.valueWriter
	if s.Kind == Union {
		compile = o.unionWriter
	}
	writeValue, err := compile(t, s, field)
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		if v.IsNull(row) {
			return writeNull(dst, v, row)
		}
		return writeValue(dst, v, row)
	}, err
}

func nullWriter(s *Schema, field string) Writer {
	branch := s.nullBranch()
	return func(dst []byte, _ *vec.Vector, _ int) ([]byte, error) {
		switch {
		case branch >= 0:
			return appendLong(dst, branch), nil
		case s.Kind == Null:
			return dst, nil
		default:
			return nil, sqlerr.New("AVRO_CANNOT_WRITE_NULL_FIELD",
				"`%s` has a NULL, which Avro's %s cannot hold.", field, s).
				WithHint(`Make it a union with "null" in the Avro schema.`)
		}
	}
}

// unionWriter writes the only member that there is, the wider of two, or else the first field that is not NULL.
func (o Options) unionWriter(t *types.Type, union *Schema, field string) (Writer, error) {
	members := union.members()
	if wider := widerMember(members); wider != nil && t.Kind != types.StructKind {
		members = []*Schema{wider}
	}
	if len(members) == 1 {
		return o.branchWriter(t, union, members[0], field)
	}
	if t.Kind != types.StructKind || len(t.Fields) != len(members) {
		return nil, unfit(t, union)
	}
	writers := make([]Writer, len(members))
	for i, member := range members {
		name := fmt.Sprint("member", i)
		if !o.ByPosition && t.Fields[i].Name != name {
			return nil, fmt.Errorf("`%s` must be called `%s`, to be part of a union", t.Fields[i].Name, name)
		}
		var err error
		writers[i], err = o.branchWriter(t.Fields[i].Type, union, member, field)
		if err != nil {
			return nil, err
		}
	}
	writeNull := nullWriter(union, field)
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		for i, member := range v.Kids {
			if !member.IsNull(row) {
				return writers[i](dst, member, row)
			}
		}
		return writeNull(dst, v, row)
	}, nil
}

func (o Options) branchWriter(t *types.Type, union, member *Schema, field string) (Writer, error) {
	branch := slices.Index(union.Branches, member)
	write, err := o.valueWriter(t, member, field)
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		return write(appendLong(dst, branch), v, row)
	}, err
}

func unfit(t *types.Type, s *Schema) error {
	return fmt.Errorf("%s cannot be written as %s", t.SQL(), s)
}

// valueWriter is for a value that is not NULL, and a schema that is not a union.
func (o Options) valueWriter(t *types.Type, s *Schema, field string) (Writer, error) {
	switch {
	case t.Kind == types.StructKind && s.Kind == Record:
		return o.recordWriter(t, s)
	case t.Kind == types.ArrayKind && s.Kind == Array:
		elements, err := o.writer(t.Elem, s.Items, field)
		return listWriter(elements), err
	case t.Kind == types.MapKind && s.Kind == Map && t.Key.Kind == types.StringKind:
		values, err := o.writer(t.Elem, s.Items, field)
		return listWriter(writeText, values), err
	}
	if w := o.scalarWriter(t, s); w != nil {
		return w, nil
	}
	return nil, unfit(t, s)
}

var errNoValue = errors.New("the data lacks it, and it cannot be null")

func (o Options) recordWriter(t *types.Type, record *Schema) (Writer, error) {
	sources := slices.Repeat([]int{-1}, len(record.Fields))
	for i, target := range o.Match(record, t.Fields) {
		if target < 0 || sources[target] >= 0 {
			return nil, fmt.Errorf("%s has no field for `%s`", record, t.Fields[i].Name)
		}
		sources[target] = i
	}
	writers := make([]Writer, len(record.Fields))
	for i, f := range record.Fields {
		var err error
		switch {
		case sources[i] >= 0:
			writers[i], err = o.writer(t.Fields[sources[i]].Type, f.Type, f.Name)
		case f.Type.IsNullable():
			writers[i] = nullWriter(f.Type, f.Name)
		default:
			err = errNoValue
		}
		if err != nil {
			return nil, fmt.Errorf("in `%s`, %w", f.Name, err)
		}
	}
	return func(dst []byte, v *vec.Vector, row int) (_ []byte, err error) {
		for i := 0; i < len(writers) && err == nil; i++ {
			var field *vec.Vector
			if sources[i] >= 0 {
				field = v.Kids[sources[i]]
			}
			dst, err = writers[i](dst, field, row)
		}
		return dst, err
	}, nil
}

// listWriter writes an array's elements, or a map's keys and values in turn, as one block.
func listWriter(parts ...Writer) Writer {
	return func(dst []byte, v *vec.Vector, row int) (_ []byte, err error) {
		items := vec.Values[vec.Span](v)[row]
		if items.Len > 0 {
			dst = appendLong(dst, int(items.Len))
		}
		for item := range items.Len {
			for i, write := range parts {
				dst, err = write(dst, v.Kids[i], int(items.Off+item))
				if err != nil {
					return nil, err
				}
			}
		}
		return appendLong(dst, 0), nil
	}
}

// scalarWriter returns nil if a t is never written as s.
func (o Options) scalarWriter(t *types.Type, s *Schema) Writer {
	switch kind := t.Kind; {
	case kind == types.BooleanKind && s.Kind == Boolean, kind == types.FloatKind && s.Kind == Float,
		kind == types.DoubleKind && s.Kind == Double:
		return func(dst []byte, v *vec.Vector, row int) ([]byte, error) { return append(dst, v.Element(row)...), nil }
	case s.Kind == Int:
		return o.intWriter(t)
	case s.Kind == Long:
		return o.longWriter(t, s)
	case kind == types.DecimalKind && s.Logical == "decimal" && s.Precision == t.Precision && s.Scale == t.Scale:
		return decimalWriter(s)
	case kind == types.StringKind && s.Kind == String, kind == types.BinaryKind && s.Kind == Bytes:
		return writeText
	case kind == types.StringKind && s.Kind == Enum:
		return enumWriter(s)
	case kind == types.BinaryKind && s.Kind == Fixed:
		return fixedWriter(s)
	default:
		return nil
	}
}

func writeText(dst []byte, v *vec.Vector, row int) ([]byte, error) {
	return AppendText(dst, v.Str(row)), nil
}

func writeWhole[T vec.Integer](dst []byte, v *vec.Vector, row int) ([]byte, error) {
	return binary.AppendVarint(dst, int64(vec.Values[T](v)[row])), nil
}

func (o Options) intWriter(t *types.Type) Writer {
	switch kind := t.Kind; {
	case kind == types.ByteKind:
		return writeWhole[int8]
	case kind == types.ShortKind:
		return writeWhole[int16]
	case kind == types.DateKind && o.Calendar == Legacy:
		return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
			return appendLong(dst, int(datetime.HybridDate(vec.Values[int32](v)[row]))), nil
		}
	case kind == types.IntKind || kind == types.DateKind || kind == types.YearMonthKind:
		return writeWhole[int32]
	default:
		return nil
	}
}

func (o Options) longWriter(t *types.Type, s *Schema) Writer {
	if t.Kind == types.LongKind || t.Kind == types.DayTimeKind {
		return writeWhole[int64]
	}
	microsInUnit := timestampUnit(s, t) / 1000
	if t.Kind != types.TimestampKind && t.Kind != types.TimestampNTZKind || microsInUnit == 0 {
		return nil
	}
	rebases := o.Calendar == Legacy && t.Kind == types.TimestampKind
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		micros := vec.Values[int64](v)[row]
		if rebases {
			micros = o.Zone.Legacy(micros, true)
		}
		return binary.AppendVarint(dst, datetime.FloorDiv(micros, microsInUnit)), nil
	}
}

func decimalWriter(s *Schema) Writer {
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		x := v.Decimal(row)
		size := s.Size
		if s.Kind == Bytes {
			size = bytesOf(x)
			dst = appendLong(dst, size)
		}
		for at := size - 1; at >= 8; at-- {
			dst = append(dst, byte(x.Hi>>(8*(at-8))))
		}
		for at := min(size, 8) - 1; at >= 0; at-- {
			dst = append(dst, byte(x.Lo>>(8*at)))
		}
		return dst, nil
	}
}

// bytesOf returns the fewest that hold x in two's complement.
func bytesOf(x decimal.Int128) int {
	sign := uint64(x.Hi >> 63)
	if high := uint64(x.Hi) ^ sign; high != 0 {
		return 8 + bits.Len64(high)/8 + 1
	}
	return bits.Len64(x.Lo^sign)/8 + 1
}

func enumWriter(s *Schema) Writer {
	positions := make(map[string]int, len(s.Symbols))
	for i, symbol := range s.Symbols {
		positions[symbol] = i
	}
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		position, isSymbol := positions[v.Str(row)]
		if !isSymbol {
			return nil, unwritable("Avro's %s has no symbol '%.200s'.", s, v.Str(row))
		}
		return appendLong(dst, position), nil
	}
}

func fixedWriter(s *Schema) Writer {
	return func(dst []byte, v *vec.Vector, row int) ([]byte, error) {
		if size := len(v.Str(row)); size != s.Size {
			return nil, unwritable("Avro's %s holds %d bytes, not %d.", s, s.Size, size)
		}
		return append(dst, v.Str(row)...), nil
	}
}

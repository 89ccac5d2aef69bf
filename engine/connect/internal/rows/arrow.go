package rows

import (
	"bytes"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const nanosPerMicro = 1000

// Decode reads an IPC stream from Spark, and passes its rows to receive in batches of the usual size.
func Decode(stream []byte, columns []types.Field, receive func(*vec.Batch) error) error {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return unreadable(err)
	}

	unchanged := func(leaf arrow.ArrayData, _ *types.Type) arrow.ArrayData { return leaf }
	for reader.Next() {
		whole := &vec.Batch{Len: int(reader.RecordBatch().NumRows())}
		for i := 0; i < len(columns) && whole.Len > 0; i++ {
			renamed := reshape(reader.RecordBatch().Column(i).Data(), columns[i].Type, ownName, unchanged)
			whole.Cols = append(whole.Cols, arrowvec.Import(array.MakeFromData(renamed), columns[i].Type))
		}
		for from := 0; from < whole.Len; from += vec.BatchSize {
			piece := new(vec.Batch).Slice(whole, from, min(from+vec.BatchSize, whole.Len))
			if err := receive(piece.Clone()); err != nil {
				return err
			}
		}
	}

	if err := reader.Err(); err != nil {
		return unreadable(err)
	}
	return nil
}

func unreadable(cause error) error {
	return sqlerr.New("CONNECTION_FAILED", "The rows that Spark sent cannot be read: %v.", cause)
}

// Encode writes batches of the given columns as an IPC stream that Spark reads, with the columns named by position.
func Encode(batches []arrow.RecordBatch, columns []types.Field) (stream []byte, err error) {
	toSpark := func(leaf arrow.ArrayData, t *types.Type) arrow.ArrayData {
		switch t.Kind {
		case types.VariantKind:
			return sparkVariants(leaf)
		case types.CalendarIntervalKind:
			intervals, fit := sparkIntervals(leaf)
			if !fit {
				err = sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW",
					"Spark Connect cannot carry an INTERVAL whose hours, minutes and seconds pass 292 years.")
			}
			return intervals
		default:
			return leaf
		}
	}

	if len(batches) == 0 {
		empty := array.NewRecordBuilder(memory.DefaultAllocator, arrowvec.Schema(columns)).NewRecordBatch()
		batches = append(batches, empty)
	}

	var buffer bytes.Buffer
	var writer *ipc.Writer
	for _, batch := range batches {
		whole := reshape(array.RecordToStructArray(batch).Data(), types.Struct(columns...), positionalName, toSpark)
		converted := array.RecordFromStructArray(array.NewStructData(whole), nil)
		if writer == nil {
			writer = ipc.NewWriter(&buffer, ipc.WithSchema(converted.Schema()))
		}
		if err := writer.Write(converted); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	err = writer.Close()
	return buffer.Bytes(), err
}

// Spark numbers the fields of one name, since Arrow's Java library cannot tell them apart.
// The schema has the real names.
func ownName(_ int, f types.Field) string        { return f.Name }
func positionalName(i int, _ types.Field) string { return "c" + strconv.Itoa(i) }

type (
	fieldNamer    func(position int, f types.Field) string
	leafConverter func(arrow.ArrayData, *types.Type) arrow.ArrayData
)

// reshape returns data of type t with the fields of its structs renamed, and each array that is not nested converted.
func reshape(data arrow.ArrayData, t *types.Type, name fieldNamer, convert leafConverter) arrow.ArrayData {
	var shape arrow.DataType
	var children []arrow.ArrayData
	switch t.Kind {
	case types.ArrayKind:
		children = append(children, reshape(data.Children()[0], t.Elem, name, convert))
		shape = arrow.ListOf(children[0].DataType())
	case types.MapKind:
		entries := data.Children()[0]
		keys := reshape(entries.Children()[0], t.Key, name, convert)
		values := reshape(entries.Children()[1], t.Elem, name, convert)
		mapping := arrow.MapOf(keys.DataType(), values.DataType())
		shape = mapping
		children = append(children, retyped(entries, mapping.Elem(), keys, values))
	case types.StructKind:
		fields := make([]arrow.Field, len(t.Fields))
		for i, f := range t.Fields {
			children = append(children, reshape(data.Children()[i], f.Type, name, convert))
			fields[i] = arrow.Field{Name: name(i, f), Type: children[i].DataType(), Nullable: true}
		}
		shape = arrow.StructOf(fields...)
	default:
		return convert(data, t)
	}
	return retyped(data, shape, children...)
}

func retyped(data arrow.ArrayData, t arrow.DataType, children ...arrow.ArrayData) arrow.ArrayData {
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// sparkVariant is known to Spark by the mark on its second field.
var sparkVariant = arrow.StructOf(
	arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary},
	arrow.Field{
		Name:     "metadata",
		Type:     arrow.BinaryTypes.Binary,
		Metadata: arrow.MetadataFrom(map[string]string{"variant": "true"}),
	},
)

func sparkVariants(data arrow.ArrayData) arrow.ArrayData {
	metadata, value := data.Children()[0], data.Children()[1]
	return retyped(data, sparkVariant, value, metadata)
}

// sparkIntervals counts in nanoseconds, and reports whether every value fits.
func sparkIntervals(data arrow.ArrayData) (_ arrow.ArrayData, fit bool) {
	intervals := arrowvec.Import(array.MakeFromData(data), types.CalendarInterval)
	builder := array.NewMonthDayNanoIntervalBuilder(memory.DefaultAllocator)
	fit = true
	for i, x := range vec.Values[datetime.Interval](intervals) {
		if intervals.IsNull(i) {
			builder.AppendNull()
			continue
		}
		fit = fit && x.Micros <= math.MaxInt64/nanosPerMicro && x.Micros >= math.MinInt64/nanosPerMicro
		builder.Append(arrow.MonthDayNanoInterval{
			Months: x.Months, Days: x.Days, Nanoseconds: x.Micros * nanosPerMicro,
		})
	}
	return builder.NewArray().Data(), fit
}

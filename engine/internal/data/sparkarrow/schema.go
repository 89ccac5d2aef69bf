// Package sparkarrow reads and writes Arrow IPC streams as Spark and PySpark do.
package sparkarrow

import (
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/types"
)

// variantType is known to Spark by the mark on its second field.
var variantType = arrow.StructOf(
	arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary},
	arrow.Field{
		Name:     "metadata",
		Type:     arrow.BinaryTypes.Binary,
		Metadata: arrow.MetadataFrom(map[string]string{"variant": "true"}),
	},
)

func arrowField(name string, t *types.Type, nullable bool, zone *time.Location) arrow.Field {
	return arrow.Field{Name: name, Type: arrowType(t, zone), Nullable: nullable || t.Kind == types.NullKind}
}

func arrowType(t *types.Type, zone *time.Location) arrow.DataType {
	switch t.Kind {
	case types.TimestampKind:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: zone.String()}
	case types.CalendarIntervalKind:
		return arrow.FixedWidthTypes.MonthDayNanoInterval
	case types.VariantKind:
		return variantType
	case types.ArrayKind:
		return arrow.ListOfField(arrowField("element", t.Elem, t.ElemNull, zone))
	case types.MapKind:
		key := arrow.Field{Name: "key", Type: arrowType(t.Key, zone)}
		return arrow.MapOfFields(key, arrowField("value", t.Elem, t.ElemNull, zone))
	case types.StructKind:
		fields := make([]arrow.Field, len(t.Fields))
		for i, name := range numberedNames(t.Fields) {
			fields[i] = arrowField(name, t.Fields[i].Type, t.Fields[i].Nullable, zone)
		}
		return arrow.StructOf(fields...)
	default:
		return arrowvec.Type(t)
	}
}

// numberedNames numbers the fields of one name, as Spark does because Arrow's Java library cannot tell them apart.
func numberedNames(fields []types.Field) []string {
	total := map[string]int{}
	for _, f := range fields {
		total[f.Name]++
	}
	names := make([]string, len(fields))
	seen := map[string]int{}
	for i, f := range fields {
		names[i] = f.Name
		if total[f.Name] > 1 {
			names[i] += "_" + strconv.Itoa(seen[f.Name])
			seen[f.Name]++
		}
	}
	return names
}

// Columns returns the columns of a stream that came with no schema of Spark's.
// Like Spark, it keeps the nullability of Arrow's fields and drops their metadata.
func Columns(stream []byte) (_ []types.Field, err error) {
	defer recoverUnreadable(&err)
	reader, err := open(stream)
	if err != nil {
		return nil, err
	}
	var tr translation
	columns := tr.fields(reader.Schema().Fields())
	if tr.Err != nil {
		return nil, tr.Err
	}
	return columns, nil
}

// translation turns Arrow's types into Spark's. Unlike that of files, it believes what they say of NULLs.
type translation struct{ arrowvec.Translation }

func (tr *translation) fields(stored []arrow.Field) []types.Field {
	fields := make([]types.Field, len(stored))
	for i, f := range stored {
		fields[i] = types.Field{Name: f.Name, Type: tr.typeOf(f.Name, f.Type), Nullable: f.Nullable}
	}
	return fields
}

func (tr *translation) typeOf(name string, stored arrow.DataType) *types.Type {
	switch t := stored.(type) {
	case *arrow.MonthDayNanoIntervalType:
		return types.CalendarInterval
	case *arrow.DictionaryType:
		return tr.typeOf(name, t.ValueType)
	case *extensions.VariantType:
		return types.Variant
	case arrow.ExtensionType:
		return tr.typeOf(name, t.StorageType())
	case *arrow.MapType:
		return types.Map(tr.typeOf(name, t.KeyType()), tr.typeOf(name, t.ItemType()), t.ItemField().Nullable)
	case arrow.ListLikeType:
		return types.Array(tr.typeOf(name, t.Elem()), t.ElemField().Nullable)
	case *arrow.StructType:
		if slices.ContainsFunc(t.Fields(), isVariantMark) {
			return types.Variant
		}
		return types.Struct(tr.fields(t.Fields())...)
	default:
		return tr.TypeOf(name, stored)
	}
}

func isVariantMark(f arrow.Field) bool {
	mark, _ := f.Metadata.GetValue("variant")
	return f.Name == "metadata" && mark == "true"
}

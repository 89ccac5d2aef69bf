package datum

import (
	"encoding/json"
	"strings"
	"unicode"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Style is how a type is given a schema.
type Style struct {
	Name, Namespace string // of the outermost record
	// AllNullable lets every part be null, whatever the type says.
	AllNullable bool
	// OfHive has the schema be one that Hive can read: timestamps in milliseconds, and decimals as bytes.
	OfHive bool
}

// DefaultName is the one that Spark gives the outermost record.
const DefaultName = "topLevelRecord"

// Holds reports whether there is a schema for t.
func Holds(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		hasOtherKeys := t.Kind == types.MapKind && t.Key.Kind != types.StringKind
		return hasOtherKeys || t.Kind == types.VariantKind || t.Kind == types.CalendarIntervalKind
	})
}

// Describe returns the schema that Spark gives a type, as JSON.
func (st Style) Describe(t *types.Type, isNullable bool) (string, error) {
	if !Holds(t) {
		return "", unwritable("Avro cannot hold %s.", t.SQL())
	}
	var invalid []string
	t.Contains(func(t *types.Type) bool {
		for _, field := range t.Fields {
			if !isName(field.Name) {
				invalid = append(invalid, field.Name)
			}
		}
		return invalid != nil
	})
	if invalid != nil {
		return "", sqlerr.New("INVALID_COLUMN_NAME_AS_PATH",
			"Avro cannot have the name `%s`: it must be letters, digits and _, with no digit first.", invalid[0]).
			WithHint("Rename it with AS.")
	}
	text, err := json.Marshal(st.nullable(t, isNullable))
	return string(text), err
}

func isName(name string) bool {
	for at, c := range name {
		if !unicode.IsLetter(c) && c != '_' && (at == 0 || !unicode.IsDigit(c)) {
			return false
		}
	}
	return name != ""
}

func (st Style) nullable(t *types.Type, isNullable bool) any {
	switch described := st.describe(t); {
	case !isNullable || t.Kind == types.NullKind:
		return described
	case st.OfHive:
		return []any{Null, described}
	default:
		return []any{described, Null}
	}
}

var plainKinds = map[types.Kind]Kind{
	types.NullKind: Null, types.BooleanKind: Boolean, types.ByteKind: Int, types.ShortKind: Int, types.IntKind: Int,
	types.LongKind: Long, types.FloatKind: Float, types.DoubleKind: Double, types.BinaryKind: Bytes,
}

// hiveBounds are marks without which Hive cannot read a CHAR or a VARCHAR.
var hiveBounds = map[types.Bound]string{types.CharBound: "char", types.VarcharBound: "varchar"}

func (st Style) describe(t *types.Type) any {
	switch t.Kind {
	case types.StringKind:
		if bound := hiveBounds[t.Bound]; bound != "" && st.OfHive {
			return object{"type": String, "logicalType": bound, "maxLength": t.Length}
		}
		return String
	case types.DateKind:
		return object{"type": Int, "logicalType": "date"}
	case types.TimestampKind:
		if st.OfHive {
			return object{"type": Long, "logicalType": "timestamp-millis"}
		}
		return object{"type": Long, "logicalType": "timestamp-micros"}
	case types.TimestampNTZKind:
		return object{"type": Long, "logicalType": "local-timestamp-micros"}
	case types.YearMonthKind, types.DayTimeKind:
		return object{"type": plainKinds[codec.NumberFor(t).Kind], codec.SparkTypeKey: t.String()}
	case types.DecimalKind:
		return st.describeDecimal(t)
	case types.ArrayKind:
		return object{"type": Array, "items": st.nullable(t.Elem, t.ElemNull || st.AllNullable)}
	case types.MapKind:
		return object{"type": Map, "values": st.nullable(t.Elem, t.ElemNull || st.AllNullable)}
	case types.StructKind:
		return st.describeStruct(t)
	default:
		return plainKinds[t.Kind]
	}
}

// within returns the style of something whose name must differ from those in other fields.
func (st Style) within(name string) Style {
	st.Namespace = strings.TrimPrefix(st.Namespace+"."+st.Name, ".")
	st.Name = name
	return st
}

func (st Style) named(kind Kind) object {
	described := object{"type": kind, "name": st.Name}
	if st.Namespace != "" {
		described["namespace"] = st.Namespace
	}
	return described
}

func (st Style) describeDecimal(t *types.Type) object {
	described := object{"type": Bytes}
	if !st.OfHive {
		described = st.within("fixed").named(Fixed)
		described["size"] = bytesForDigits(t.Precision)
	}
	described["logicalType"] = "decimal"
	described["precision"] = t.Precision
	described["scale"] = t.Scale
	return described
}

func (st Style) describeStruct(t *types.Type) object {
	fields := make([]object, len(t.Fields))
	for i, f := range t.Fields {
		fields[i] = object{"name": f.Name, "type": st.within(f.Name).nullable(f.Type, f.Nullable || st.AllNullable)}
		if st.OfHive {
			fields[i]["default"] = nil
		}
	}
	described := st.named(Record)
	described["fields"] = fields
	return described
}

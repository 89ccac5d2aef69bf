// Package rows converts columns and their values between Spark Connect's form and the back-end contract's.
package rows

import (
	"cmp"
	"encoding/json"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Columns returns the columns of a result's schema. A command that gives no rows has none.
func Columns(schema *pb.DataType) (columns []types.Field, err error) {
	for _, f := range schema.GetStruct().GetFields() {
		column := field(f)
		if column.Type.Contains(func(t *types.Type) bool { return t == unknown }) {
			name := types.QuoteName(f.Name)
			return nil, sqlerr.NotImplemented("the type of the column %s, such as TIME or GEOMETRY", name).
				WithHint("Cast it to STRING.")
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// Type returns a type that a client has named.
func Type(given *pb.DataType) (*types.Type, error) {
	t := typeOf(given)
	if t.Contains(func(t *types.Type) bool { return t == unknown }) {
		return nil, sqlerr.NotImplemented("this type, such as TIME, GEOMETRY or a DECIMAL of over 38 digits")
	}
	return t, nil
}

// unknown stands for a type that Spark has and Matchbook lacks.
var unknown = &types.Type{}

func field(f *pb.DataType_Field) types.Field {
	var metadata struct{ Comment string }
	_ = json.Unmarshal([]byte(f.GetMetadata()), &metadata) // most fields have none
	converted := types.Field{Name: f.Name, Type: typeOf(f.Type), Nullable: f.Nullable, Comment: metadata.Comment}
	if f.GetMetadata() != "{}" {
		converted.Metadata = f.GetMetadata()
	}
	return converted
}

func typeOf(t *pb.DataType) *types.Type {
	switch {
	case t == nil:
		return unknown
	case t.Decimal != nil:
		return decimalOf(t.Decimal)
	case t.Text != nil:
		return stringOf(t.Text)
	case t.Char != nil:
		return types.Char(int(t.Char.Length))
	case t.Varchar != nil:
		return types.Varchar(int(t.Varchar.Length))
	case t.YearMonth != nil:
		return intervalOf(t.YearMonth, types.YearMonth)
	case t.DayTime != nil:
		return intervalOf(t.DayTime, types.DayTime)
	case t.Array != nil:
		return types.Array(typeOf(t.Array.Element), t.Array.ContainsNull)
	case t.Map != nil:
		return types.Map(typeOf(t.Map.Key), typeOf(t.Map.Value), t.Map.ContainsNull)
	case t.Struct != nil:
		fields := make([]types.Field, len(t.Struct.Fields))
		for i, f := range t.Struct.Fields {
			fields[i] = field(f)
		}
		return types.Struct(fields...)
	case t.UserDefined != nil:
		return typeOf(t.UserDefined.StoredAs)
	}
	for plain, mark := range marks(t) {
		if *mark != nil {
			return plain
		}
	}
	return unknown
}

func decimalOf(d *pb.DataType_Decimal) *types.Type {
	const usualPrecision = 10
	precision, scale := cmp.Or(int(d.GetPrecision()), usualPrecision), int(d.GetScale())
	if isValid := 0 <= scale && scale <= precision && precision <= types.MaxPrecision; !isValid {
		return unknown
	}
	return types.Decimal(precision, scale)
}

func stringOf(text *pb.DataType_Text) *types.Type {
	collation, err := syntax.Collation(cmp.Or(text.Collation, "UTF8_BINARY"))
	if err != nil {
		return unknown
	}
	return types.Collated(collation)
}

func intervalOf(units *pb.DataType_Interval, widest *types.Type) *types.Type {
	if units.From == nil {
		return widest
	}
	from, to := units.GetFrom(), max(units.GetFrom(), units.GetTo())
	if from < 0 || to > int32(widest.To-widest.From) {
		return unknown
	}
	return types.Interval(widest.From+types.Unit(from), widest.From+types.Unit(to))
}

// marks returns, for each type without parameters, the field of t that is set for it.
func marks(t *pb.DataType) map[*types.Type]**pb.Empty {
	return map[*types.Type]**pb.Empty{
		types.Null: &t.Null, types.Boolean: &t.Boolean, types.Binary: &t.Binary, types.Variant: &t.Variant,
		types.Byte: &t.Byte, types.Short: &t.Short, types.Int: &t.Integer, types.Long: &t.Long,
		types.Float: &t.Float, types.Double: &t.Double,
		types.Date: &t.Date, types.Timestamp: &t.Timestamp, types.TimestampNTZ: &t.TimestampNtz,
		types.CalendarInterval: &t.CalendarInterval,
	}
}

// Restore gives their names and types back to rows that Encode wrote.
// Arrow has no collations, and no units in its intervals.
func Restore(encoded *pb.Relation, columns []types.Field) *pb.Relation {
	project := &pb.Project{Input: encoded}
	for i, column := range columns {
		value := &pb.Expression{Column: &pb.Expression_Column{Name: positionalName(i, column)}}
		value = &pb.Expression{Cast: &pb.Expression_Cast{Value: value, Type: CastType(column.Type)}}
		value = &pb.Expression{Named: &pb.Expression_Named{Value: value, Names: []string{column.Name}}}
		project.Columns = append(project.Columns, value)
	}
	return &pb.Relation{Project: project}
}

// CastType returns t as a cast can give it, with NULL allowed everywhere.
func CastType(t *types.Type) *pb.DataType { return SparkType(coerce.Nullable(t)) }

// SparkType returns t as a result has it, with STRING for CHAR and VARCHAR.
func SparkType(t *types.Type) *pb.DataType {
	units := func(largest types.Unit) *pb.DataType_Interval {
		return &pb.DataType_Interval{From: new(int32(t.From - largest)), To: new(int32(t.To - largest))}
	}
	spark := &pb.DataType{}
	switch t.Kind {
	case types.DecimalKind:
		spark.Decimal = &pb.DataType_Decimal{Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}
	case types.StringKind:
		spark.Text = &pb.DataType_Text{Collation: t.Collation}
	case types.YearMonthKind:
		spark.YearMonth = units(types.Year)
	case types.DayTimeKind:
		spark.DayTime = units(types.Day)
	case types.ArrayKind:
		spark.Array = &pb.DataType_Array{Element: SparkType(t.Elem), ContainsNull: t.ElemNull}
	case types.MapKind:
		spark.Map = &pb.DataType_Map{Key: SparkType(t.Key), Value: SparkType(t.Elem), ContainsNull: t.ElemNull}
	case types.StructKind:
		spark.Struct = &pb.DataType_Struct{}
		for _, f := range t.Fields {
			spark.Struct.Fields = append(spark.Struct.Fields, &pb.DataType_Field{
				Name: f.Name, Type: SparkType(f.Type), Nullable: f.Nullable, Metadata: metadataOf(f),
			})
		}
	default:
		for plain, mark := range marks(spark) {
			if plain.Kind == t.Kind {
				*mark = &pb.Empty{}
			}
		}
	}
	return spark
}

func metadataOf(f types.Field) *string {
	switch {
	case f.Metadata != "":
		return &f.Metadata
	case f.Comment != "":
		metadata, _ := json.Marshal(map[string]string{"comment": f.Comment}) // which cannot fail
		return new(string(metadata))
	default:
		return nil
	}
}

package syntax

import (
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/types"
)

// DataType parses a type such as ARRAY<INT>.
func DataType(text string) (*types.Type, error) {
	return Catch(func() *types.Type {
		s := Lex(text)
		return s.Type(Parse(s, (*g.SqlParser).WholeType).DataType())
	})
}

// Schema parses either a list of columns, such as "a INT, b STRING", giving a STRUCT, or a type.
func Schema(text string) (*types.Type, error) {
	schema, err := Catch(func() *types.Type {
		s := Lex(text)
		return types.Struct(Each(Parse(s, (*g.SqlParser).WholeSchema).AllSchemaField(), s.SchemaField)...)
	})
	if err == nil {
		return schema, nil
	}
	return DataType(text)
}

var plainTypes = map[string]*types.Type{
	"void": types.Null, "boolean": types.Boolean, "tinyint": types.Byte, "byte": types.Byte,
	"smallint": types.Short, "short": types.Short, "int": types.Int, "integer": types.Int,
	"bigint": types.Long, "long": types.Long, "float": types.Float, "real": types.Float, "double": types.Double,
	"string": types.String, "binary": types.Binary, "date": types.Date, "timestamp": types.Timestamp,
	"timestamp_ltz": types.Timestamp, "timestamp_ntz": types.TimestampNTZ,
	"interval": types.CalendarInterval, "variant": types.Variant,
}

// Type returns the type that tree spells.
func (s *Source) Type(tree g.IDataTypeContext) *types.Type {
	switch t := tree.(type) {
	case *g.ArrayTypeContext:
		return types.Array(s.Type(t.DataType()), true)
	case *g.MapTypeContext:
		return types.Map(s.Type(t.DataType(0)), s.Type(t.DataType(1)), true)
	case *g.StructTypeContext:
		fields := Each(t.AllStructField(), func(f g.IStructFieldContext) types.Field { return s.field(f) })
		return types.Struct(fields...)
	case *g.IntervalTypeContext:
		return s.intervalType(t)
	case *g.ZonedTypeContext:
		if t.TIMESTAMP() == nil {
			s.RejectTime(t)
		}
		if t.WITHOUT() != nil {
			return types.TimestampNTZ
		}
		return types.Timestamp
	default:
		return s.namedType(tree.(*g.NamedTypeContext))
	}
}

// RejectTime fails because of the TIME type, which Spark 4.1 parses and then refuses.
func (s *Source) RejectTime(tree Tree) {
	s.Reject(tree, "UNSUPPORTED_TIME_TYPE", "There is no TIME type; use TIMESTAMP_NTZ or an interval.")
}

func (s *Source) namedType(t *g.NamedTypeContext) *types.Type {
	name := strings.ToLower(t.Word().GetText())
	sizes := Each(t.AllInteger(), s.Integer)
	var result *types.Type
	switch name {
	case "decimal", "dec", "numeric":
		result = s.decimalType(t, sizes)
	case "char", "character", "varchar":
		if len(sizes) != 1 {
			s.Reject(t, "DATATYPE_MISSING_SIZE", "%s needs a length, as in %[1]s(10).", strings.ToUpper(name))
		}
		result = types.Char(sizes[0])
		if name == "varchar" {
			result = types.Varchar(sizes[0])
		}
	case "array", "map", "struct":
		s.Reject(t, "INCOMPLETE_TYPE_DEFINITION."+strings.ToUpper(name),
			"%s needs the types it holds, between < and >.", strings.ToUpper(name))
	case "time":
		s.RejectTime(t)
	case "geometry", "geography":
		s.NotImplemented(t, "geospatial types")
	default:
		result = plainTypes[name]
		if result == nil || t.LPAREN() != nil {
			s.Reject(t, "UNSUPPORTED_DATATYPE", "%s is not a data type.", s.Original(t))
		}
	}

	if t.COLLATE() == nil {
		return result
	}
	if result.Kind != types.StringKind {
		s.Unexpected(t.COLLATE().GetSymbol())
	}

	collated := *result
	collated.Collation = types.Collated(s.Collation(t.QualifiedName())).Collation
	return &collated
}

func (s *Source) decimalType(tree Tree, sizes []int) *types.Type {
	precision, scale := 10, 0
	switch len(sizes) {
	case 0:
	case 1:
		precision = sizes[0]
	case 2:
		precision, scale = sizes[0], sizes[1]
	default:
		s.Reject(tree, "PARSE_SYNTAX_ERROR", "DECIMAL takes only a precision and a scale.")
	}
	return s.Decimal(tree, precision, scale)
}

// Decimal returns DECIMAL(precision, scale), if there is such a type.
func (s *Source) Decimal(tree Tree, precision, scale int) *types.Type {
	if precision > types.MaxPrecision {
		s.Reject(tree, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"A DECIMAL holds at most %d digits, not %d.", types.MaxPrecision, precision)
	}
	if scale > precision {
		s.Reject(tree, "_LEGACY_ERROR_TEMP_1228",
			"A DECIMAL of %d digits cannot have %d after the point.", precision, scale)
	}
	return types.Decimal(precision, scale)
}

// IntervalUnits maps the name of each field of an interval type, in lower case, to its unit.
var IntervalUnits = map[string]types.Unit{
	"year": types.Year, "month": types.Month, "day": types.Day,
	"hour": types.Hour, "minute": types.Minute, "second": types.Second,
}

func (s *Source) intervalType(t *g.IntervalTypeContext) *types.Type {
	from := IntervalUnits[strings.ToLower(t.GetFrom().GetText())]
	if t.GetTo() == nil {
		return types.Interval(from, from)
	}
	to := IntervalUnits[strings.ToLower(t.GetTo().GetText())]
	if (from <= types.Month) != (to <= types.Month) {
		s.Unexpected(t.GetTo().GetStart())
	}
	if to <= from {
		s.Reject(t, "_LEGACY_ERROR_TEMP_0028",
			"An interval runs from a larger unit to a smaller one, not from %s to %s.", from, to)
	}
	return types.Interval(from, to)
}

// SchemaField returns one column of a schema.
func (s *Source) SchemaField(tree g.ISchemaFieldContext) types.Field { return s.field(tree) }

type fieldTree interface {
	Label() g.ILabelContext
	DataType() g.IDataTypeContext
	NOT() antlr.TerminalNode
	Comment() g.ICommentContext
}

func (s *Source) field(tree fieldTree) types.Field {
	return types.Field{
		Name: s.Label(tree.Label()), Type: s.Type(tree.DataType()),
		Nullable: tree.NOT() == nil, Comment: s.Comment(tree.Comment()),
	}
}

// Comment returns the text of a COMMENT clause, or "" if there is none.
func (s *Source) Comment(tree g.ICommentContext) string {
	if tree == nil {
		return ""
	}
	return s.String(tree.Text())
}

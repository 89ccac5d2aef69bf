package datum

import (
	"cmp"
	"strconv"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// A schema can name another again and again, so a short one may stand for a type that is too large to spell out.
const maxTypeParts, maxTypeDepth = 1 << 18, 1000

// Type returns the one that Spark reads a schema as.
func (o Options) Type(s *Schema) (*types.Type, error) {
	ty := typing{Options: o, enclosing: map[*Schema]int{}}
	t := ty.of(s)
	return t, ty.err
}

// IsNullable reports whether a value may be null.
func (s *Schema) IsNullable() bool { return s.Kind == Null || s.nullBranch() >= 0 }

// typing keeps its first error.
type typing struct {
	Options
	enclosing    map[*Schema]int // how often each record is around the current schema
	parts, depth int
	err          error
}

var primitiveTypes = map[Kind]*types.Type{
	Null: types.Null, Boolean: types.Boolean, Int: types.Int, Long: types.Long, Float: types.Float,
	Double: types.Double, Bytes: types.Binary, Fixed: types.Binary, String: types.String, Enum: types.String,
}

var logicalTypes = map[string]*types.Type{
	"date":             types.Date,
	"timestamp-millis": types.Timestamp, "local-timestamp-millis": types.TimestampNTZ,
	"timestamp-micros": types.Timestamp, "local-timestamp-micros": types.TimestampNTZ,
}

// of returns nil for what is left out, since it lies too deep in a recursion.
func (ty *typing) of(s *Schema) *types.Type {
	ty.parts++
	ty.depth++
	defer func() { ty.depth-- }()
	if ty.parts > maxTypeParts || ty.depth > maxTypeDepth {
		ty.fail(sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
			"The Avro schema stands for a type that is too large."))
	}
	switch {
	case ty.err != nil:
		return nil
	case s.Kind == Record:
		return ty.ofRecord(s)
	case s.Kind == Union:
		return ty.ofUnion(s)
	case s.Kind == Array || s.Kind == Map:
		return ty.ofCollection(s)
	case s.Logical == "decimal" && s.Precision > types.MaxPrecision:
		ty.fail(sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"The Avro schema has a decimal of %d digits, and a DECIMAL holds %d.", s.Precision, types.MaxPrecision))
		return nil
	default:
		return scalarType(s)
	}
}

func (ty *typing) fail(err error) { ty.err = cmp.Or(ty.err, err) }

// scalarType is for a schema that has no parts.
func scalarType(s *Schema) *types.Type {
	if s.Logical == "decimal" {
		return types.Decimal(s.Precision, s.Scale)
	}
	return cmp.Or(logicalTypes[s.Logical], codec.MarkedType(primitiveTypes[s.Kind], s.Mark))
}

func (ty *typing) ofRecord(s *Schema) *types.Type {
	if around := ty.enclosing[s]; around > 0 && around >= ty.maxRecursion {
		if ty.maxRecursion <= 0 {
			ty.fail(sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
				"The Avro %s is recursive, and no type of SQL's is.", s).
				WithHint("Set the option recursiveFieldMaxDepth, from 1 to 15, to the levels that are wanted."))
		}
		return nil
	}
	ty.enclosing[s]++
	defer func() { ty.enclosing[s]-- }()
	var fields []types.Field
	for _, f := range s.Fields {
		if t := ty.of(f.Type); t != nil {
			fields = append(fields, types.Field{Name: f.Name, Type: t, Nullable: f.Type.IsNullable()})
		}
	}
	return types.Struct(fields...)
}

func (ty *typing) ofCollection(s *Schema) *types.Type {
	switch items := ty.of(s.Items); {
	case items == nil:
		return nil
	case s.Kind == Array:
		return types.Array(items, s.Items.IsNullable())
	default:
		return types.Map(types.String, items, s.Items.IsNullable())
	}
}

// ofUnion returns a STRUCT with a field for each member, unless one type holds them all.
func (ty *typing) ofUnion(s *Schema) *types.Type {
	members := s.members()
	if wider := widerMember(members); wider != nil {
		return primitiveTypes[wider.Kind]
	}
	if len(members) == 1 {
		return ty.of(members[0])
	}
	var fields []types.Field
	taken := map[string]bool{}
	for i, member := range members {
		name := "member" + strconv.Itoa(i)
		if ty.namesMembers {
			name = ty.memberPrefix + cmp.Or(member.Name, string(member.Kind))
		}
		if taken[strings.ToLower(name)] {
			ty.fail(sqlerr.New("COLUMN_ALREADY_EXISTS", "Two members of the Avro union %s would be `%s`.", s, name))
		}
		taken[strings.ToLower(name)] = true
		if t := ty.of(member); t != nil {
			fields = append(fields, types.Field{Name: name, Type: t, Nullable: true})
		}
	}
	return types.Struct(fields...)
}

// widerMember returns the long of int and long, or the double of float and double. For any others it returns nil.
func widerMember(members []*Schema) *Schema {
	if len(members) != 2 {
		return nil
	}
	for i, wide := range members {
		if narrow := members[1-i].Kind; wide.Kind == Long && narrow == Int || wide.Kind == Double && narrow == Float {
			return wide
		}
	}
	return nil
}

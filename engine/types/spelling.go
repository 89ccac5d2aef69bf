package types

import (
	"fmt"
	"regexp"
	"strings"
)

var kindNames = [...]string{
	NullKind: "void", BooleanKind: "boolean", ByteKind: "tinyint", ShortKind: "smallint", IntKind: "int",
	LongKind: "bigint", FloatKind: "float", DoubleKind: "double", DecimalKind: "decimal", StringKind: "string",
	BinaryKind: "binary", DateKind: "date", TimestampKind: "timestamp", TimestampNTZKind: "timestamp_ntz",
	YearMonthKind: "interval", DayTimeKind: "interval", CalendarIntervalKind: "interval",
	ArrayKind: "array", MapKind: "map", StructKind: "struct", VariantKind: "variant",
}

func (u Unit) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[u]
}

// String spells t as Spark's typeof does: array<decimal(10,2)>.
func (t *Type) String() string {
	switch t.Kind {
	case DecimalKind:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case StringKind:
		return t.stringName()
	case YearMonthKind, DayTimeKind:
		if t.From == t.To {
			return "interval " + t.From.String()
		}
		return fmt.Sprintf("interval %s to %s", t.From, t.To)
	case ArrayKind:
		return fmt.Sprintf("array<%s>", t.Elem)
	case MapKind:
		return fmt.Sprintf("map<%s,%s>", t.Key, t.Elem)
	case StructKind:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = f.Name + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	default:
		return kindNames[t.Kind]
	}
}

func (t *Type) stringName() string {
	name := "string"
	if t.Bound != Unbounded {
		name = fmt.Sprintf("%s(%d)", [...]string{CharBound: "char", VarcharBound: "varchar"}[t.Bound], t.Length)
	}
	if t.Collation != "" {
		name += " collate " + t.Collation
	}
	return name
}

// SQL spells t as it is written in a statement: ARRAY<DECIMAL(10,2)>.
func (t *Type) SQL() string {
	switch t.Kind {
	case ArrayKind:
		return "ARRAY<" + t.Elem.SQL() + ">"
	case MapKind:
		return "MAP<" + t.Key.SQL() + ", " + t.Elem.SQL() + ">"
	case StructKind:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = QuoteName(f.Name) + ": " + f.Type.SQL()
			if !f.Nullable {
				fields[i] += " NOT NULL"
			}
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	default:
		return strings.ToUpper(t.String())
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// QuoteName puts name in backticks unless it is a plain identifier.
func QuoteName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

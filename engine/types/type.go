// Package types describes Spark SQL's data types.
package types

// Kind is the family that a Type belongs to.
type Kind uint8

// The numeric kinds are in order of widening, Decimal aside.
const (
	NullKind Kind = iota
	BooleanKind
	ByteKind
	ShortKind
	IntKind
	LongKind
	FloatKind
	DoubleKind
	DecimalKind
	StringKind
	BinaryKind
	DateKind
	TimestampKind
	TimestampNTZKind
	YearMonthKind
	DayTimeKind
	CalendarIntervalKind
	ArrayKind
	MapKind
	StructKind
	VariantKind
)

// MaxPrecision is the most digits that a DECIMAL holds.
const MaxPrecision = 38

// Type is an immutable data type. Only the fields of its Kind are set.
type Type struct {
	Kind Kind

	Precision, Scale int // DECIMAL

	Collation string // STRING; empty means UTF8_BINARY
	Bound     Bound  // STRING
	Length    int    // CHAR and VARCHAR

	From, To Unit // year-month and day-time intervals

	Key      *Type   // MAP
	Elem     *Type   // an ARRAY's elements, a MAP's values
	ElemNull bool    // whether an Elem may be NULL
	Fields   []Field // STRUCT
}

// Bound tells STRING, CHAR and VARCHAR apart.
type Bound uint8

// The ways in which a string's length is bounded.
const (
	Unbounded Bound = iota
	CharBound
	VarcharBound
)

// Unit is a field of an interval type.
type Unit uint8

// The interval units, from largest to smallest.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// Field is a member of a STRUCT, or a column of a schema.
type Field struct {
	Name     string
	Type     *Type
	Nullable bool
	Comment  string
	Metadata string // a JSON object that a DataFrame's user has attached, or empty
}

// The types that take no parameters, and the widest form of each interval.
var (
	Null             = &Type{Kind: NullKind}
	Boolean          = &Type{Kind: BooleanKind}
	Byte             = &Type{Kind: ByteKind}
	Short            = &Type{Kind: ShortKind}
	Int              = &Type{Kind: IntKind}
	Long             = &Type{Kind: LongKind}
	Float            = &Type{Kind: FloatKind}
	Double           = &Type{Kind: DoubleKind}
	String           = &Type{Kind: StringKind}
	Binary           = &Type{Kind: BinaryKind}
	Date             = &Type{Kind: DateKind}
	Timestamp        = &Type{Kind: TimestampKind}
	TimestampNTZ     = &Type{Kind: TimestampNTZKind}
	CalendarInterval = &Type{Kind: CalendarIntervalKind}
	Variant          = &Type{Kind: VariantKind}
	YearMonth        = Interval(Year, Month)
	DayTime          = Interval(Day, Second)
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) *Type {
	return &Type{Kind: DecimalKind, Precision: precision, Scale: scale}
}

// Char returns CHAR(length).
func Char(length int) *Type { return &Type{Kind: StringKind, Bound: CharBound, Length: length} }

// Varchar returns VARCHAR(length).
func Varchar(length int) *Type { return &Type{Kind: StringKind, Bound: VarcharBound, Length: length} }

// Collated returns STRING COLLATE name, for a name in its normal spelling.
func Collated(name string) *Type {
	if name == "" || name == "UTF8_BINARY" {
		return String
	}
	return &Type{Kind: StringKind, Collation: name}
}

// Interval returns INTERVAL from TO to.
func Interval(from, to Unit) *Type {
	if from <= Month {
		return &Type{Kind: YearMonthKind, From: from, To: to}
	}
	return &Type{Kind: DayTimeKind, From: from, To: to}
}

// Array returns ARRAY<elem>.
func Array(elem *Type, elemNull bool) *Type {
	return &Type{Kind: ArrayKind, Elem: elem, ElemNull: elemNull}
}

// Map returns MAP<key, value>.
func Map(key, value *Type, valueNull bool) *Type {
	return &Type{Kind: MapKind, Key: key, Elem: value, ElemNull: valueNull}
}

// Struct returns STRUCT<fields>.
func Struct(fields ...Field) *Type { return &Type{Kind: StructKind, Fields: fields} }

// IsIntegral reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t *Type) IsIntegral() bool { return t.Kind >= ByteKind && t.Kind <= LongKind }

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t *Type) IsFloating() bool { return t.Kind == FloatKind || t.Kind == DoubleKind }

// IsNumeric reports whether t is integral, floating or DECIMAL.
func (t *Type) IsNumeric() bool { return t.Kind >= ByteKind && t.Kind <= DecimalKind }

// IsDatetime reports whether t is DATE or either TIMESTAMP.
func (t *Type) IsDatetime() bool { return t.Kind >= DateKind && t.Kind <= TimestampNTZKind }

// IsInterval reports whether t is one of the three kinds of interval.
func (t *Type) IsInterval() bool { return t.Kind >= YearMonthKind && t.Kind <= CalendarIntervalKind }

// IsNested reports whether t is an ARRAY, MAP or STRUCT.
func (t *Type) IsNested() bool { return t.Kind >= ArrayKind && t.Kind <= StructKind }

// Children returns the type of an ARRAY's elements, those of a MAP's keys and values, or those of a STRUCT's fields.
func (t *Type) Children() []*Type {
	switch t.Kind {
	case ArrayKind:
		return []*Type{t.Elem}
	case MapKind:
		return []*Type{t.Key, t.Elem}
	}
	children := make([]*Type, len(t.Fields))
	for i, field := range t.Fields {
		children[i] = field.Type
	}
	return children
}

// Contains reports whether match holds for t or for a type nested in it.
func (t *Type) Contains(match func(*Type) bool) bool {
	if match(t) || t.Key != nil && t.Key.Contains(match) || t.Elem != nil && t.Elem.Contains(match) {
		return true
	}
	for _, f := range t.Fields {
		if f.Type.Contains(match) {
			return true
		}
	}
	return false
}

// Orderable reports whether values of t can be compared and sorted.
func (t *Type) Orderable() bool {
	return !t.Contains(func(t *Type) bool {
		return t.Kind == MapKind || t.Kind == VariantKind || t.Kind == CalendarIntervalKind
	})
}

// Equal reports whether t and u are the same type, nullability and comments aside.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t == nil || u == nil || t.Kind != u.Kind || t.Precision != u.Precision || t.Scale != u.Scale ||
		t.Collation != u.Collation || t.Bound != u.Bound || t.Length != u.Length ||
		t.From != u.From || t.To != u.To || len(t.Fields) != len(u.Fields) {
		return false
	}
	for i, f := range t.Fields {
		if f.Name != u.Fields[i].Name || !f.Type.Equal(u.Fields[i].Type) {
			return false
		}
	}
	return t.Key.Equal(u.Key) && t.Elem.Equal(u.Elem)
}

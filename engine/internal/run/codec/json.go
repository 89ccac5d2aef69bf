package codec

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// JSON is how Spark's options say that values are spelled in JSON.
type JSON struct {
	Values
	Syntax json.Syntax
	// Verbatim keeps the very text of a value that is read as a string, as Spark does in files.
	// Otherwise it is spelled anew.
	Verbatim bool
	// AnyCase lets a key fill a field whose name is in another letter case.
	AnyCase bool
	// OmitsNullVariants leaves out the key of a VARIANT that is NULL, since null is one of its values.
	OmitsNullVariants bool

	PrefersDecimal, PrimitivesAsString bool

	ignoreNullFields, pretty, dropUnknown, inferTimestamp bool
}

// JSONOf reads the options of a record of JSON.
func JSONOf(o *Options, env plan.Env) JSON {
	return JSON{
		Values: ValuesOf(o, env),
		Syntax: json.Syntax{
			SingleQuotes:      o.Flag(true, "allowSingleQuotes"),
			UnquotedKeys:      o.Flag(false, "allowUnquotedFieldNames"),
			Comments:          o.Flag(false, "allowComments"),
			ControlCharacters: o.Flag(false, "allowUnquotedControlChars"),
			AnyEscape:         o.Flag(false, "allowBackslashEscapingAnyCharacter"),
			LeadingZeros:      o.Flag(false, "allowNumericLeadingZeros"),
			NonFiniteNumbers:  o.Flag(true, "allowNonNumericNumbers"),
		},
		ignoreNullFields:   o.Flag(true, "ignoreNullFields"),
		pretty:             o.Flag(false, "pretty"),
		PrimitivesAsString: o.Flag(false, "primitivesAsString"),
		PrefersDecimal:     o.Flag(false, "prefersDecimal"),
		inferTimestamp:     o.Flag(false, "inferTimestamp"),
		dropUnknown:        o.Flag(false, "dropFieldIfAllNull"),
	}
}

// Reader converts JSON to a boxed value. If some part does not fit the type, clean is false, and
// the value is what remains: a struct keeps its other fields, and anything else is NULL.
type Reader func(v json.Value) (value any, clean bool)

// Reader returns what reads the values of a type.
func (j JSON) Reader(t *types.Type) Reader {
	var read Reader
	switch t.Kind {
	case types.VariantKind:
		return func(v json.Value) (any, bool) {
			stored, err := variant.FromJSON(v)
			return boxed(stored, err == nil), err == nil
		}
	case types.StructKind:
		read = j.structReader(t)
	case types.ArrayKind, types.MapKind:
		read = j.listReader(t)
	default:
		parse := j.scalarReader(t)
		read = func(v json.Value) (any, bool) {
			value := parse(v)
			return value, value != nil
		}
	}
	return func(v json.Value) (any, bool) {
		if v.Kind == json.Null {
			return nil, true
		}
		return read(v)
	}
}

// Key returns the spelling by which a key and the name of a field are matched.
func (j JSON) Key(written string) string {
	if j.AnyCase {
		return strings.ToLower(written)
	}
	return written
}

func (j JSON) structReader(t *types.Type) Reader {
	readers := make([]Reader, len(t.Fields))
	positions := map[string]int{}
	for i, f := range t.Fields {
		readers[i] = j.Reader(f.Type)
		positions[j.Key(f.Name)] = i
	}
	return func(v json.Value) (any, bool) {
		if v.Kind != json.Object {
			return nil, false
		}
		fields := make([]any, len(readers))
		clean := true
		for member, key := range v.Keys {
			if i, wanted := positions[j.Key(key)]; wanted {
				var ok bool
				fields[i], ok = readers[i](v.Elems[member])
				clean = clean && ok
			}
		}
		return fields, clean
	}
}

func (j JSON) listReader(t *types.Type) Reader {
	read := j.Reader(t.Elem)
	kind := json.Array
	if t.Kind == types.MapKind {
		kind = json.Object
	}
	return func(v json.Value) (any, bool) {
		if v.Kind != kind {
			return nil, false
		}

		members := make([]any, len(v.Elems))
		clean := true
		for i, elem := range v.Elems {
			var ok bool
			members[i], ok = read(elem)
			if !ok && members[i] == nil {
				return nil, false
			}
			clean = clean && ok
		}

		if kind == json.Array {
			return members, clean
		}
		m := vec.Map{Values: members}
		for _, key := range v.Keys {
			m.Keys = append(m.Keys, key)
		}
		return m, clean
	}
}

var nonFinite = []string{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}

// IsNonFinite reports whether a string is how Spark writes a number that JSON lacks.
func IsNonFinite(text string) bool { return text == "NaN" || text == "Infinity" || text == "-Infinity" }

// scalarReader gives nil for a value of the wrong sort. A number in quotes is one, unless it is a DECIMAL.
func (j JSON) scalarReader(t *types.Type) func(json.Value) any {
	parse := j.Parser(t)
	return func(v json.Value) any {
		isNumber := v.Kind == json.Integer || v.Kind == json.Float
		fits := v.Kind == json.String
		switch {
		case t.Kind == types.StringKind && j.Verbatim:
			return v.Text
		case t.Kind == types.StringKind:
			return v.Unquoted()
		case t.Kind == types.BinaryKind:
			decoded, err := base64.StdEncoding.DecodeString(v.Text)
			return boxed(string(decoded), fits && err == nil)
		case t.Kind == types.TimestampKind && v.Kind == json.Integer:
			seconds, err := strconv.ParseInt(v.Text, 10, 64)
			micros, ok := checked.Mul(seconds, datetime.Second)
			return boxed(micros, ok && err == nil)
		case t.Kind == types.BooleanKind:
			fits = v.Kind == json.Boolean
		case t.IsIntegral():
			fits = v.Kind == json.Integer
		case t.IsFloating():
			fits = isNumber || fits && slices.Contains(nonFinite, v.Text)
		case t.Kind == types.DecimalKind:
			fits = fits || isNumber
		}

		if !fits {
			return nil
		}
		return parse(strings.TrimSpace(v.Text))
	}
}

package codec

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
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
		ignoreNullFields:   o.Flag(!env.WritesNullFields, "ignoreNullFields"),
		pretty:             o.Flag(false, "pretty"),
		PrimitivesAsString: o.Flag(false, "primitivesAsString"),
		PrefersDecimal:     o.Flag(false, "prefersDecimal"),
		inferTimestamp:     o.Flag(false, "inferTimestamp"),
		dropUnknown:        o.Flag(false, "dropFieldIfAllNull"),
	}
}

// Key returns the spelling by which a key and the name of a field are matched.
func (j JSON) Key(written string) string {
	if j.AnyCase {
		return strings.ToLower(written)
	}
	return written
}

package datum

import (
	"strconv"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
)

// Options say how Avro's schemas and values correspond to SQL's.
type Options struct {
	ByPosition bool // fields are not matched by name
	Calendar   Calendar
	Zone       datetime.LegacyZone // of the legacy calendar

	namesMembers bool // those of a union by their types, after memberPrefix
	memberPrefix string
	maxRecursion int // how often a record may be within itself, counting the outermost
}

// Calendar is the one in which old dates and times are counted.
type Calendar string

// The calendars, as the option datetimeRebaseMode names them.
const (
	Corrected Calendar = "CORRECTED" // today's
	Legacy    Calendar = "LEGACY"
	Unknown   Calendar = "EXCEPTION"
)

// OptionsOf reads those of Spark's.
func OptionsOf(o *codec.Options, zone *time.Location) Options {
	const depthKey, deepest = "recursiveFieldMaxDepth", 15
	written := o.Text("-1", depthKey)
	depth, err := strconv.Atoi(written)
	if err != nil || depth > deepest {
		o.Refuse(depthKey, written, "a whole number up to "+strconv.Itoa(deepest))
	}
	return Options{
		ByPosition:   o.Flag(false, "positionalFieldMatching"),
		Calendar:     Calendar(o.Choice("datetimeRebaseMode", string(Corrected), string(Legacy), string(Unknown))),
		Zone:         datetime.LegacyZoneOf(zone),
		namesMembers: o.Flag(false, "enableStableIdentifiersForUnionType"),
		memberPrefix: o.Text("member_", "stableIdentifierPrefixForUnionType"),
		maxRecursion: depth,
	}
}

// ParseGiven is Parse for a schema that the user has written.
func ParseGiven(text string) (*Schema, error) {
	s, err := Parse(text)
	if err != nil {
		return nil, sqlerr.New("INVALID_SCHEMA.PARSE_ERROR", "The Avro schema cannot be read: %v.", err)
	}
	return s, nil
}

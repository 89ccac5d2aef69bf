package source

import (
	"strings"

	"matchbook/engine/sqlerr"
)

// The options by which a query reads something other than the latest rows of a table that keeps its history.
// Their keys may come in any letter case. A timestamp without an offset is in the session's time zone.
const (
	VersionOption   = "versionAsOf"
	TimestampOption = "timestampAsOf"

	ChangesOption           = "readChangeFeed"
	StartingVersionOption   = "startingVersion"
	StartingTimestampOption = "startingTimestamp"
	EndingVersionOption     = "endingVersion"
	EndingTimestampOption   = "endingTimestamp"
)

// TravelsInTime reports whether options ask for an earlier version.
func TravelsInTime(options map[string]string) bool {
	for key := range options {
		if strings.EqualFold(key, VersionOption) || strings.EqualFold(key, TimestampOption) {
			return true
		}
	}
	return false
}

// ReadsChanges reports whether options ask for the change feed.
func ReadsChanges(options map[string]string) bool {
	for key, value := range options {
		if strings.EqualFold(key, ChangesOption) && strings.EqualFold(value, "true") {
			return true
		}
	}
	return false
}

// CheckLatest refuses options that ask for the history of something that has none, such as "a view".
func CheckLatest(options map[string]string, what string) error {
	switch {
	case TravelsInTime(options):
		return sqlerr.New("UNSUPPORTED_FEATURE.TIME_TRAVEL",
			"Only a Delta or Iceberg table has earlier versions, and this is %s.", what)
	case ReadsChanges(options):
		return sqlerr.New("DELTA_TABLE_ONLY_OPERATION", "Only a Delta table has a change feed, and this is %s.", what)
	default:
		return nil
	}
}

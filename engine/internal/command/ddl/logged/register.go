package logged

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// CheckAgrees refuses to name the table at a location if the statement declares it to be something else.
// What is left out is taken from the table, but columns come with their layout.
func CheckAgrees(declared, found *table.Metadata, location string) error {
	differs := func(class, what string) error {
		return sqlerr.New("DELTA_CREATE_TABLE_"+class, "The table at %s has %s.", location, what).
			WithHint("Declare it as it is, give only the LOCATION, or write CREATE OR REPLACE TABLE.")
	}
	hasColumns := len(declared.Columns) > 0
	if hasColumns && !sameColumns(declared, found) {
		return differs("SCHEME_MISMATCH", "other columns: "+types.Struct(found.Fields()...).SQL())
	}
	if (hasColumns || len(declared.PartitionedBy) > 0) && !sameNames(declared.PartitionedBy, found.PartitionedBy) {
		return differs("WITH_DIFFERENT_PARTITIONING", "PARTITIONED BY ("+strings.Join(found.PartitionedBy, ", ")+")")
	}
	if (hasColumns || len(declared.ClusteredBy) > 0) && !sameNames(clustering(declared), clustering(found)) {
		return differs("WITH_DIFFERENT_CLUSTERING", "CLUSTER BY ("+strings.Join(clustering(found), ", ")+")")
	}

	for _, key := range slices.Sorted(maps.Keys(declared.Properties)) {
		spelled, isSet := findProperty(found.Properties, key)
		isVersion := hasPrefixFold(key, formatPrefix+"min") || hasPrefixFold(key, formatPrefix+"feature.")
		isOption := strings.HasPrefix(key, "option.") // which also stands by its own name
		if !isVersion && !isOption && (!isSet || found.Properties[spelled] != declared.Properties[key]) {
			return differs("WITH_DIFFERENT_PROPERTY", "another value for the property "+key)
		}
	}
	for _, check := range declared.Checks {
		isSame := func(other table.Check) bool { return sameSQL(other.Condition, check.Condition) }
		if !slices.ContainsFunc(found.Checks, isSame) {
			return differs("WITH_DIFFERENT_PROPERTY", "no constraint CHECK ("+check.Condition+")")
		}
	}
	return nil
}

// CheckMovable refuses to point a table's name at another table that queries of it would not fit.
func CheckMovable(from, to *table.Metadata, location string) error {
	if !sameColumns(from, to) || !sameNames(from.PartitionedBy, to.PartitionedBy) {
		return sqlerr.New("DELTA_SET_LOCATION_SCHEMA_MISMATCH", "The table at %s has other columns or partitions: %s.",
			location, types.Struct(to.Fields()...).SQL())
	}
	return nil
}

func clustering(m *table.Metadata) []string {
	return slice.Map(m.ClusteredBy, func(path []string) string { return strings.Join(path, ".") })
}

func sameNames(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

// sameSQL passes over spaces, which Spark adds between tokens.
func sameSQL(a, b string) bool {
	return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}

// sameColumns minds neither their order nor their comments.
func sameColumns(a, b *table.Metadata) bool {
	if len(a.Columns) != len(b.Columns) {
		return false
	}
	find := types.FieldFinder(b.Fields())
	for _, c := range a.Columns {
		at := find(c.Name)
		if at < 0 || !sameColumn(c, b.Columns[at]) {
			return false
		}
	}
	return true
}

func sameColumn(a, b table.Column) bool {
	if (a.Identity == nil) != (b.Identity == nil) || a.Identity != nil && a.Identity.Identity != b.Identity.Identity {
		return false
	}
	return a.Name == b.Name && a.Type.Equal(b.Type) && a.Nullable == b.Nullable &&
		sameSQL(a.Generated, b.Generated) && sameSQL(a.Default, b.Default)
}

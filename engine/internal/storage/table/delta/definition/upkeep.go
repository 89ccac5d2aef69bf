package definition

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// Features returns those that the protocol supports, in order.
func (d *Definition) Features() []string { return d.Protocol.supported() }

// IndexedColumns returns how many of the columns may have statistics.
func (d *Definition) IndexedColumns() int {
	count, err := strconv.Atoi(d.Metadata.Configuration[indexedColumnsKey])
	if err != nil {
		count = defaultIndexedColumns
	}
	if count < 0 {
		return len(d.fields)
	}
	return min(count, len(d.fields))
}

// CheckZOrder reports an error unless ZORDER BY can take a column, or the path to a field.
func (d *Definition) CheckZOrder(column []string) error {
	path := d.schema.locate(column, nameOf)
	switch {
	case path == nil:
		return sqlerr.New("DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST", "The table has no column %s.", quotePath(column)).
			Suggesting(column[0], names(d.schema.parts))
	case slices.Contains(d.partitioned, path[0]):
		return sqlerr.New("DELTA_ZORDERING_ON_PARTITION_COLUMN",
			"%s is a partition column, so each file has only one value of it.", quotePath(column))
	case !slices.ContainsFunc(d.StatsPaths(), func(leaf []int) bool { return slices.Equal(leaf, path) }):
		return sqlerr.New("DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS",
			"The table keeps no statistics of %s, so no file could be skipped by it.", quotePath(column)).
			WithHint("Name a column or a field that is no STRUCT, and list it in the property %s.", statsColumnsKey)
	default:
		return nil
	}
}

// Restored returns d as the successor of a later version. It gives out no identity value again that the other has.
func (d *Definition) Restored(current *Definition) (*Definition, error) {
	storedName := func(n *node) string { return cmp.Or(n.text(physicalNameKey), n.name) }
	marks := map[string]int64{}
	for _, column := range d.schema.parts {
		own := column.identity()
		at := slices.IndexFunc(current.schema.parts, func(n *node) bool { return storedName(n) == storedName(column) })
		if own == nil || at < 0 {
			continue
		}
		later := current.schema.parts[at].identity()
		if later == nil || later.HighWaterMark == nil {
			continue
		}
		if own.HighWaterMark == nil || *later.HighWaterMark > *own.HighWaterMark == (own.Step > 0) {
			marks[column.name] = *later.HighWaterMark
		}
	}
	if len(marks) > 0 {
		d = d.WithHighWaterMarks(marks)
	}
	return d.succeeding(current, d.Metadata)
}

// Cloned returns d as that of another table, with some more properties. It replaces a table, unless that is nil.
func (d *Definition) Cloned(replaced *Definition, properties map[string]string) (*Definition, error) {
	if err := d.CheckWritable(); err != nil {
		return nil, err
	}
	if len(properties) > 0 {
		var err error
		d, err = d.Alter(table.Alteration{Change: statement.SetProperties{Properties: properties}})
		if err != nil {
			return nil, err
		}
	}
	if replaced == nil {
		replaced = &Definition{Protocol: d.Protocol, Metadata: Metadata{ID: uuid.NewString()}}
	}
	m := d.Metadata
	m.Name, m.Description = replaced.Metadata.Name, "" // as in Delta, a clone has no comment
	m.CreatedTime = new(time.Now().UnixMilli())
	return d.succeeding(replaced, m)
}

// succeeding returns d with other metadata, and with what a table must keep from its current definition: its id, its
// protocol, the ids that it has given to columns, and the version from which its commits have their own times.
func (d *Definition) succeeding(current *Definition, m Metadata) (*Definition, error) {
	kept := current.Metadata.Configuration
	m.ID = current.Metadata.ID
	m.Configuration = maps.Clone(m.Configuration)
	ownID, _ := strconv.Atoi(m.Configuration[maxColumnIDKey])
	if lastID, _ := strconv.Atoi(kept[maxColumnIDKey]); lastID > ownID {
		m.Configuration[maxColumnIDKey] = kept[maxColumnIDKey]
	}
	for _, key := range []string{timestampsSinceKey, timestampsFromKey} {
		delete(m.Configuration, key)
		if value, isSet := kept[key]; isSet && d.Settings.InCommitTimestamps {
			m.Configuration[key] = value
		}
	}
	// A mode that d's own protocol did not honour must not come into force.
	if m.Configuration[mappingModeKey] != "" && mappingMode(d.Protocol, m.Configuration) == noMapping {
		m.Configuration[mappingModeKey] = noMapping
	}

	next, err := Parse(current.Protocol.with(d.Protocol.supported()...), m, d.Clustering)
	if err != nil {
		return nil, err
	}
	return next, next.CheckWritable()
}

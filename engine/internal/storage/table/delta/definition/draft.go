package definition

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// draft is a definition in the course of a change. It refers to fields by their nodes, which may move and be renamed.
type draft struct {
	base  *Definition
	isNew bool // nothing of base's schema is kept

	schema      *node
	partitioned []*node
	clustered   [][]*node
	comment     string
	properties  map[string]string

	// What properties have asked of the protocol.
	asked    versions
	features []string
}

func (d *Definition) edit() *draft {
	e := &draft{
		base:       d,
		schema:     d.schema.clone(),
		comment:    d.Metadata.Description,
		properties: maps.Clone(d.Metadata.Configuration),
	}
	for _, at := range d.partitioned {
		e.partitioned = append(e.partitioned, e.schema.parts[at])
	}
	for _, path := range d.clustered {
		e.clustered = append(e.clustered, e.schema.along(path))
	}
	// A mode that the protocol did not honour must not come into force by the way.
	if d.Metadata.Configuration[mappingModeKey] != "" && mappingMode(d.Protocol, e.properties) == noMapping {
		e.properties[mappingModeKey] = noMapping
	}
	return e
}

// New defines a table. If that replaces another, it keeps the other's id and at least its protocol.
func New(m *table.Metadata, replaced *Definition) (*Definition, error) {
	d := &draft{
		base:       replaced,
		isNew:      true,
		schema:     newNode("", types.Struct(), false),
		comment:    m.Comment,
		properties: map[string]string{},
	}
	if replaced == nil {
		d.base = &Definition{schema: d.schema.clone(), Metadata: Metadata{ID: uuid.NewString()}}
	}
	if err := d.setProperties(m.Properties); err != nil {
		return nil, err
	}
	for _, c := range m.Columns {
		column, err := newColumn(c)
		if err != nil {
			return nil, err
		}
		d.schema.parts = append(d.schema.parts, column)
	}
	for _, c := range m.Checks {
		if err := d.addCheck(c.Name, c.Condition); err != nil {
			return nil, err
		}
	}
	if err := each(m.Keys, d.addKey); err != nil {
		return nil, err
	}
	if err := d.setLayout(m); err != nil {
		return nil, err
	}
	d.inherit()

	created, err := d.finish()
	if err != nil {
		return nil, err
	}
	if err := created.checkClusteringHasStats(); err != nil {
		return nil, err
	}
	return created, nil
}

func newColumn(c table.Column) (*node, error) {
	column := newField(c.Field)
	if err := checkNewField(column); err != nil {
		return nil, err
	}
	column.setText(defaultKey, c.Default)
	column.setText(generatedKey, c.Generated)
	if c.Identity == nil {
		return column, nil
	}

	switch {
	case c.Type.Kind != types.LongKind:
		return nil, sqlerr.New("DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE",
			"The identity column %s must be a BIGINT, not %s.", types.QuoteName(c.Name), c.Type.SQL())
	case c.Identity.Step == 0:
		return nil, sqlerr.New("DELTA_IDENTITY_COLUMNS_ILLEGAL_STEP", "The step of an identity column cannot be 0.")
	}
	column.set(startKey, c.Identity.Start)
	column.set(stepKey, c.Identity.Step)
	column.set(explicitKey, c.Identity.ByDefault)
	if c.Identity.HighWaterMark != nil {
		column.set(highWaterMarkKey, *c.Identity.HighWaterMark)
	}
	return column, nil
}

func (d *draft) setLayout(m *table.Metadata) error {
	switch {
	case len(m.PartitionedBy) > 0 && len(m.ClusteredBy) > 0:
		return sqlerr.New("DELTA_CLUSTER_BY_WITH_PARTITIONED_BY", "A table cannot be both clustered and partitioned.")
	case len(m.PartitionedBy) > 0 && len(d.base.clustered) > 0:
		return sqlerr.New("DELTA_CLUSTERING_REPLACE_TABLE_WITH_PARTITIONED_TABLE",
			"A clustered table cannot be replaced by a partitioned one.").WithHint("Drop it first.")
	}
	if err := d.setPartitioning(m.PartitionedBy); err != nil {
		return err
	}
	if err := d.setClustering(m.ClusteredBy); err != nil {
		return err
	}
	return d.checkStatsColumns()
}

// inherit keeps what must outlast the replacing of a table.
func (d *draft) inherit() {
	keep := func(key string) {
		if value, ok := d.base.Metadata.Configuration[key]; ok {
			d.properties[key] = value
		}
	}
	if isOn(d.properties, inCommitTimestampsKey) && d.base.Settings.InCommitTimestamps {
		keep(timestampsSinceKey)
		keep(timestampsFromKey)
	}
	if askedMode(d.properties) == noMapping || d.base.mapping == nil {
		return
	}
	keep(maxColumnIDKey)
	find := types.FieldFinder(d.base.fields)
	for _, column := range d.schema.parts {
		if at := find(column.name); at >= 0 && d.base.fields[at].Type.Equal(column.dataType()) {
			column.inheritMapping(d.base.schema.parts[at])
		}
	}
}

// finish checks the whole, and raises the protocol to what it uses.
func (d *draft) finish() (*Definition, error) {
	if err := d.checkNames(); err != nil {
		return nil, err
	}
	if askedMode(d.properties) != noMapping {
		d.mapColumns(randomName)
	}
	protocol := d.protocol()
	// Readers of the table may lack this feature, so it does not come with a column.
	wasAsked := d.isNew || d.base.Has(TimestampNTZ) || slices.Contains(d.features, TimestampNTZ)
	if protocol.has(TimestampNTZ) && !wasAsked {
		return nil, sqlerr.New("DELTA_FEATURES_REQUIRE_MANUAL_ENABLEMENT",
			"A Delta table can get its first TIMESTAMP_NTZ column only if it allows that.").
			WithHint("Give it TBLPROPERTIES ('%s%s' = 'supported').", featurePrefix, TimestampNTZ)
	}
	hasDefaults := d.schema.contains(func(n *node) bool { return n.has(defaultKey) })
	if hasDefaults && !protocol.has(AllowColumnDefaults) {
		return nil, sqlerr.New("WRONG_COLUMN_DEFAULTS_FOR_DELTA_FEATURE_NOT_ENABLED",
			"A column of a Delta table can have a DEFAULT only if the table allows that.").
			WithHint("Give it TBLPROPERTIES ('%s%s' = 'supported').", featurePrefix, AllowColumnDefaults)
	}

	m := d.base.Metadata
	m.Description = d.comment
	m.Format.Provider = "parquet"
	m.SchemaString = d.schema.schemaString()
	m.PartitionColumns = names(d.partitioned)
	m.Configuration = d.properties
	if d.isNew {
		m.CreatedTime = new(time.Now().UnixMilli())
	}
	return Parse(protocol, m, d.clustering())
}

func (d *draft) protocol() Protocol {
	current := d.base.Protocol
	// A new table has versions 1 and 2, unless it asks for others.
	asked := versions{
		reader: cmp.Or(d.asked.reader, current.MinReaderVersion, 1),
		writer: cmp.Or(d.asked.writer, current.MinWriterVersion, 2),
	}
	wanted := slices.Concat(asked.implied(), d.features)
	for feature, isUsed := range d.usage() {
		if isUsed && !current.has(feature) && !slices.Contains(wanted, feature+preview) {
			wanted = append(wanted, feature)
		}
	}
	hasShredding := current.has(VariantShredding) || slices.Contains(wanted, VariantShredding)
	if isOn(d.properties, shreddingKey) && !hasShredding {
		wanted = append(wanted, variantShreddingPreview)
	}
	return current.with(wanted...)
}

// usage says, by feature, whether the table uses it.
func (d *draft) usage() map[string]bool {
	hasKind := func(kind types.Kind) bool {
		return d.schema.contains(func(n *node) bool { return n.kind == kind })
	}
	hasKey := func(key string) bool {
		return d.schema.contains(func(n *node) bool { return n.has(key) })
	}
	hasChecks := slices.ContainsFunc(slices.Collect(maps.Keys(d.properties)), func(key string) bool {
		return strings.HasPrefix(key, constraintPrefix)
	})
	return map[string]bool{
		AppendOnly:        isOn(d.properties, appendOnlyKey),
		Invariants:        d.schema.contains(isRequired),
		CheckConstraints:  hasChecks,
		ChangeDataFeed:    isOn(d.properties, changeDataFeedKey),
		GeneratedColumns:  hasKey(generatedKey),
		ColumnMapping:     askedMode(d.properties) != noMapping,
		IdentityColumns:   hasKey(startKey),
		DeletionVectors:   isOn(d.properties, deletionVectorsKey),
		TimestampNTZ:      hasKind(types.TimestampNTZKind),
		VariantType:       hasKind(types.VariantKind),
		V2Checkpoint:      d.properties[checkpointPolicyKey] == "v2",
		TypeWidening:      isOn(d.properties, typeWideningKey),
		InCommitTimestamp: isOn(d.properties, inCommitTimestampsKey),
		Clustering:        len(d.clustered) > 0,
		DomainMetadata:    len(d.clustered) > 0,
	}
}

// checkNewField refuses the types that Delta cannot store, and the NOT NULL that it cannot enforce.
func checkNewField(field *node) error {
	parent := &node{parts: []*node{field}}
	for n, path := range parent.all() {
		if n.leaf != nil && (n.leaf.IsInterval() || n.leaf.Collation != "") {
			return sqlerr.New("DELTA_UNSUPPORTED_DATA_TYPES", "A Delta table cannot store %s, which is %s.",
				spell(path), n.leaf.SQL())
		}
		if n.leaf != nil && n.leaf.Kind == types.NullKind && isInCollection(path) {
			return sqlerr.New("DELTA_COMPLEX_TYPE_COLUMN_CONTAINS_NULL_TYPE",
				"%s has no type, which nothing in an array or a map of a Delta table may lack.", spell(path)).
				WithHint("CAST it.")
		}
		if isRequired(n) && isInCollection(path) {
			return nestedNotNull(path)
		}
	}
	return nil
}

func isInCollection(path []*node) bool {
	return slices.ContainsFunc(path, func(n *node) bool { return !n.isField() })
}

func nestedNotNull(path []*node) error {
	return sqlerr.New("DELTA_NESTED_NOT_NULL_CONSTRAINT", "%s lies in an ARRAY or a MAP, so it cannot be NOT NULL.",
		spell(path))
}

// changeColumns are those that the change feed adds.
var changeColumns = []string{"_change_type", "_commit_version", "_commit_timestamp"}

func (d *draft) checkNames() error {
	type sibling struct {
		parent *node
		name   string
	}
	seen := map[sibling]bool{}
	isMapped := askedMode(d.properties) != noMapping
	for n, path := range d.schema.all() {
		key := sibling{name: strings.ToLower(n.name)}
		if len(path) > 1 {
			key.parent = path[len(path)-2]
		}
		switch {
		case seen[key]:
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "The table would have two columns named %s.", spell(path))
		case !isMapped && strings.ContainsAny(n.name, " ,;{}()\n\t="):
			return sqlerr.New("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
				"The name %s has a space or one of ,;{}()=, which takes column mapping.", spell(path)).
				WithHint("Rename the column, or give the table TBLPROPERTIES ('%s' = 'name').", mappingModeKey)
		case key.parent == nil && isOn(d.properties, changeDataFeedKey) && slices.Contains(changeColumns, key.name):
			return sqlerr.New("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS",
				"A table with a change feed cannot have a column %s, since the feed adds that.", n.name)
		}
		seen[key] = true
	}
	return nil
}

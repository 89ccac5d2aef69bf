package definition

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/sqlerr"
)

// The table properties that mean something here.
const (
	appendOnlyKey         = "delta.appendOnly"
	changeDataFeedKey     = "delta.enableChangeDataFeed"
	checkpointIntervalKey = "delta.checkpointInterval"
	checkpointPolicyKey   = "delta.checkpointPolicy"
	compressionKey        = "delta.parquet.compression.codec"
	deletionVectorsKey    = "delta.enableDeletionVectors"
	fileRetentionKey      = "delta.deletedFileRetentionDuration"
	inCommitTimestampsKey = "delta.enableInCommitTimestamps"
	indexedColumnsKey     = "delta.dataSkippingNumIndexedCols"
	logCleanupKey         = "delta.enableExpiredLogCleanup"
	logRetentionKey       = "delta.logRetentionDuration"
	manifestKey           = "delta.compatibility.symlinkFormatManifest.enabled"
	mappingModeKey        = "delta.columnMapping.mode"
	maxColumnIDKey        = "delta.columnMapping.maxColumnId"
	minReaderKey          = "delta.minReaderVersion"
	minWriterKey          = "delta.minWriterVersion"
	rowTrackingKey        = "delta.enableRowTracking"
	shreddingKey          = "delta.enableVariantShredding"
	isolationLevelKey     = "delta.isolationLevel"
	statsAsJSONKey        = "delta.checkpoint.writeStatsAsJson"
	statsAsStructKey      = "delta.checkpoint.writeStatsAsStruct"
	statsColumnsKey       = "delta.dataSkippingStatsColumns"
	targetFileSizeKey     = "delta.targetFileSize"
	timestampsSinceKey    = "delta.inCommitTimestampEnablementVersion"
	timestampsFromKey     = "delta.inCommitTimestampEnablementTimestamp"
	typeWideningKey       = "delta.enableTypeWidening"

	constraintPrefix = "delta.constraints."
	featurePrefix    = "delta.feature."
)

const invalidValue = "INVALID_PROPERTY_VALUE"

// valueCheck refuses a value that a property cannot have.
type valueCheck func(key, value string) error

var knownProperties = map[string]valueCheck{
	appendOnlyKey:         aBoolean,
	changeDataFeedKey:     aBoolean,
	checkpointIntervalKey: between(1, math.MaxInt32),
	checkpointPolicyKey:   exactly("classic", "v2"),
	compressionKey:        oneOf("uncompressed", "none", "snappy", "gzip", "zstd", "lz4_raw"),
	deletionVectorsKey:    aBoolean,
	fileRetentionKey:      aDuration,
	inCommitTimestampsKey: aBoolean,
	indexedColumnsKey:     between(-1, math.MaxInt32),
	logCleanupKey:         aBoolean,
	logRetentionKey:       aDuration,
	mappingModeKey:        oneOf(noMapping, nameMapping, idMapping),
	minReaderKey:          between(1, listingReader),
	minWriterKey:          between(1, listingWriter),
	shreddingKey:          aBoolean,
	statsAsJSONKey:        aBoolean,
	statsAsStructKey:      aBoolean,
	statsColumnsKey:       aColumnList,
	targetFileSizeKey:     aSize,
	typeWideningKey:       aBoolean,

	maxColumnIDKey:     reserved,
	timestampsSinceKey: reserved,
	timestampsFromKey:  reserved,

	manifestKey:                            onlyAs("false"),
	rowTrackingKey:                         onlyAs("false"),
	"delta.enableIcebergCompatV1":          onlyAs("false"),
	"delta.enableIcebergCompatV2":          onlyAs("false"),
	"delta.enableIcebergCompatV3":          onlyAs("false"),
	"delta.universalFormat.enabledFormats": onlyAs(""),

	// These allow a cluster to do something, or tune how it lays out files. They are stored for its sake.
	"delta.autoOptimize":                    aBoolean,
	"delta.autoOptimize.autoCompact":        oneOf("true", "false", "auto", "legacy"),
	"delta.autoOptimize.optimizeWrite":      aBoolean,
	"delta.checkpointRetentionDuration":     aDuration,
	"delta.dataSkippingStringPrefixLength":  between(0, math.MaxInt32),
	isolationLevelKey:                       oneOf("Serializable", "WriteSerializable"),
	"delta.randomPrefixLength":              between(1, math.MaxInt32),
	"delta.randomizeFilePrefixes":           aBoolean,
	"delta.setTransactionRetentionDuration": aDuration,
	"delta.tuneFileSizesForRewrites":        aBoolean,
}

// lackedFeatures are those of Delta's that a statement cannot ask for.
var lackedFeatures = []string{
	RowTracking, "icebergCompatV1", "icebergCompatV2", "icebergCompatV3", "icebergWriterCompatV1", "catalogManaged",
	"catalogOwned-preview", "checkpointProtection", "collations", "collations-preview", "coordinatedCommits-preview",
	"geospatial", "materializePartitionColumns",
}

func isDerived(key string) bool {
	derived := []string{maxColumnIDKey, timestampsSinceKey, timestampsFromKey, featurePrefix + Clustering}
	return strings.HasPrefix(key, constraintPrefix) || slices.Contains(derived, key)
}

// normalKey returns a key as it is stored. Letter case does not count in those of Delta's own.
func normalKey(key string) string {
	lower := strings.ToLower(key)
	if !strings.HasPrefix(lower, "delta.") {
		return key
	}
	for known := range knownProperties {
		if strings.EqualFold(key, known) {
			return known
		}
	}
	if strings.HasPrefix(lower, constraintPrefix) || strings.HasPrefix(lower, featurePrefix) {
		return lower
	}
	return key
}

// setProperties checks and applies properties. Those that ask for a protocol are not stored.
func (d *draft) setProperties(set map[string]string) error {
	for _, written := range slices.Sorted(maps.Keys(set)) {
		if err := d.setProperty(normalKey(written), set[written]); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) setProperty(key, value string) error {
	if feature, ok := strings.CutPrefix(key, featurePrefix); ok {
		return d.askForFeature(feature, value)
	}
	if name, ok := strings.CutPrefix(key, constraintPrefix); ok {
		return d.addCheck(name, value)
	}
	check := knownProperties[key]
	if check == nil && strings.HasPrefix(strings.ToLower(key), "delta.") {
		return sqlerr.New("DELTA_UNKNOWN_CONFIGURATION", "Delta has no table property %s.", key).
			Suggesting(key, slices.Sorted(maps.Keys(knownProperties)))
	}
	if check != nil {
		if err := check(key, value); err != nil {
			return err
		}
	}

	switch key {
	case commentProperty:
		d.comment = value
	case minReaderKey:
		d.asked.reader, _ = strconv.Atoi(value)
	case minWriterKey:
		d.asked.writer, _ = strconv.Atoi(value)
	default:
		d.properties[key] = value
	}
	return nil
}

func (d *draft) askForFeature(name, status string) error {
	isNamed := func(feature string) bool { return strings.EqualFold(feature, name) }
	if at := slices.IndexFunc(lackedFeatures, isNamed); at >= 0 {
		return sqlerr.NotImplemented("the Delta feature %s", lackedFeatures[at])
	}
	known := slices.Sorted(maps.Keys(features))
	at := slices.IndexFunc(known, isNamed)
	if at < 0 {
		return sqlerr.New("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", "Delta has no table feature %s.", name).
			Suggesting(name, known)
	}
	if !strings.EqualFold(status, "supported") && !strings.EqualFold(status, "enabled") {
		return sqlerr.New("DELTA_UNSUPPORTED_FEATURE_STATUS",
			"The feature %s can be set only to 'supported'.", known[at])
	}
	if known[at] == Clustering {
		class := "DELTA_ALTER_TABLE_SET_CLUSTERING_TABLE_FEATURE_NOT_ALLOWED"
		if d.isNew {
			class = "DELTA_CREATE_TABLE_SET_CLUSTERING_TABLE_FEATURE_NOT_ALLOWED"
		}
		return sqlerr.New(class, "A property cannot turn on clustering.").WithHint("Write CLUSTER BY.")
	}
	d.features = append(d.features, known[at])
	return nil
}

func badValue(key, value, wanted string) error {
	return sqlerr.New(invalidValue, "The property %s must be %s, not '%s'.", key, wanted, value)
}

var aBoolean = oneOf("true", "false")

func oneOf(choices ...string) valueCheck {
	return func(key, value string) error {
		if slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }) {
			return nil
		}
		return badValue(key, value, strings.Join(choices, " or "))
	}
}

// exactly is oneOf where other readers mind the letter case.
func exactly(choices ...string) valueCheck {
	return func(key, value string) error {
		if slices.Contains(choices, value) {
			return nil
		}
		return badValue(key, value, strings.Join(choices, " or "))
	}
}

func between(least, most int) valueCheck {
	return func(key, value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < least || n > most {
			return badValue(key, value, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
		}
		return nil
	}
}

func aDuration(_, value string) error {
	_, err := parseDuration(value)
	return err
}

func aSize(key, value string) error {
	if parseSize(value) == 0 {
		return badValue(key, value, "a size, such as 100mb")
	}
	return nil
}

func aColumnList(key, value string) error {
	if _, ok := parseColumnList(value); !ok {
		return badValue(key, value, "a list of columns")
	}
	return nil
}

func reserved(key, _ string) error {
	return sqlerr.New("DELTA_CANNOT_MODIFY_TABLE_PROPERTY",
		"The property %s is Delta's own, and cannot be changed.", key)
}

// onlyAs is for a property whose other values turn on what we lack.
func onlyAs(off string) valueCheck {
	return func(key, value string) error {
		if !strings.EqualFold(value, off) {
			return sqlerr.NotImplemented("the table property %s = '%s'", key, value)
		}
		return nil
	}
}

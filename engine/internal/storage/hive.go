package storage

import "matchbook/engine/internal/storage/catalog/hive"

// HiveCatalog is the type of a catalog that is a Hive metastore. Kyuubi's connector gives Spark a class for the same.
const (
	HiveCatalog   = hive.Type
	kyuubiCatalog = "org.apache.kyuubi.spark.connector.hive.HiveTableCatalog"
)

// NamesMetastore reports whether some options have the address of one.
func NamesMetastore(options map[string]string) bool { return hive.Addresses(options) != "" }

// IsMetastore reports whether a catalog of some type and options is a Hive metastore.
func IsMetastore(kind string, options map[string]string) bool {
	ofIceberg := icebergType(options) == defaultIcebergType || icebergType(options) == icebergsHive
	return kind == HiveCatalog || kind == kyuubiCatalog || kind == IcebergCatalog && ofIceberg
}

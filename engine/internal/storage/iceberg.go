package storage

import (
	"cmp"
	"context"
	"strings"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/hadoop"
	"matchbook/engine/internal/storage/catalog/hive"
	"matchbook/engine/internal/storage/catalog/rest"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// IcebergCatalog is the class that Spark has for all of Iceberg's catalogs. An option says which is meant.
const IcebergCatalog = "org.apache.iceberg.spark.SparkCatalog"

// icebergCatalogs is by the option type, and by the option catalog-impl.
var icebergCatalogs = map[string]catalog.Provider{
	"rest": rest.Open, "org.apache.iceberg.rest.RESTCatalog": rest.Open,
	"hadoop": hadoop.Open, "org.apache.iceberg.hadoop.HadoopCatalog": hadoop.Open,
	"hive": hive.Open, icebergsHive: hive.Open,
}

const (
	defaultIcebergType = "hive"
	icebergsHive       = "org.apache.iceberg.hive.HiveCatalog"
)

func icebergType(options map[string]string) string {
	return cmp.Or(options["catalog-impl"], strings.ToLower(options["type"]), defaultIcebergType)
}

func openIceberg(
	ctx context.Context, name string, options map[string]string, stores store.Router,
) (catalog.Catalog, error) {
	open := icebergCatalogs[icebergType(options)]
	if open == nil {
		return nil, sqlerr.NotImplemented("Iceberg's catalog type %s, which %s has", icebergType(options), name).
			WithHint("Set spark.sql.catalog.%s.type to rest, hive or hadoop.", name)
	}
	return open(ctx, name, options, stores)
}

// ReplacesSessionCatalog reports whether the options of spark_catalog put one of Iceberg's catalogs in its place.
func ReplacesSessionCatalog(options map[string]string) bool {
	return icebergType(options) != defaultIcebergType
}

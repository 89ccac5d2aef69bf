package conf

import "strings"

const catalogPrefix = "spark.sql.catalog."

// auditBranch has Spark read and write a branch of each Iceberg table in the place of the main one.
const auditBranch = "spark.wap.branch"

// Catalog is what the settings spark.sql.catalog.NAME and spark.sql.catalog.NAME.KEY say of a catalog.
type Catalog struct {
	Type    string
	Options map[string]string // by KEY
}

// catalogsIn returns them by name, in lower case.
func catalogsIn(values map[string]string) map[string]Catalog {
	catalogs := map[string]Catalog{}
	for key, kind := range values {
		name, isCatalogs := strings.CutPrefix(key, catalogPrefix)
		if !isCatalogs || strings.Contains(name, ".") {
			continue
		}
		options := map[string]string{}
		for other, value := range values {
			if option, ok := strings.CutPrefix(other, key+"."); ok {
				options[option] = strings.TrimSpace(value)
			}
		}
		catalogs[strings.ToLower(name)] = Catalog{Type: strings.TrimSpace(kind), Options: options}
	}
	return catalogs
}

// MetastoreOptions returns a copy of the settings that say how to reach a Hive metastore, without Spark's prefixes.
func (s *Settings) MetastoreOptions() map[string]string {
	options := map[string]string{}
	for _, prefix := range []string{"spark.hadoop.", "spark.", ""} {
		for key, value := range s.values {
			if name, ok := strings.CutPrefix(key, prefix); ok && strings.HasPrefix(name, "hive.metastore.") {
				options[name] = strings.TrimSpace(value)
			}
		}
	}
	return options
}

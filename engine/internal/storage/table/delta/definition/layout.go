package definition

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ClusteringDomain is the domain whose metadata names the columns of CLUSTER BY.
const ClusteringDomain = "delta.clustering"

const (
	maxClusteringColumns  = 4
	defaultIndexedColumns = 32
)

type clusteringConfiguration struct {
	Columns [][]string `json:"clusteringColumns"` // by their physical names
	Domain  string     `json:"domainName"`
}

func (d *Definition) readClustering() ([][]int, error) {
	if d.Clustering == "" {
		return nil, nil
	}
	var configuration clusteringConfiguration
	if err := json.Unmarshal([]byte(d.Clustering), &configuration); err != nil {
		return nil, fmt.Errorf("its clustering columns are not valid: %w", err)
	}
	name := physicalName(mappingMode(d.Protocol, d.Metadata.Configuration))
	var paths [][]int
	for _, column := range configuration.Columns {
		// Another writer may have replaced the schema and left the domain.
		if path := d.schema.locate(column, name); path != nil {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// StatsPaths returns the leaves to collect statistics of, as positions through STRUCTs from Fields, in order.
func (d *Definition) StatsPaths() [][]int {
	paths := slices.Concat(d.indexedLeaves(), d.clustered)
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// indexedLeaves returns those that the table's properties choose.
func (d *Definition) indexedLeaves() [][]int {
	var leaves [][]int
	for i, column := range d.schema.parts {
		if !slices.Contains(d.partitioned, i) {
			leaves = column.appendLeaves(leaves, []int{i})
		}
	}

	if list, ok := d.Metadata.Configuration[statsColumnsKey]; ok {
		columns, _ := parseColumnList(list)
		var chosen [][]int
		for _, column := range columns {
			path := d.schema.locate(column, nameOf)
			if path != nil && !slices.Contains(d.partitioned, path[0]) {
				chosen = d.schema.along(path)[len(path)-1].appendLeaves(chosen, path)
			}
		}
		return chosen
	}
	count, err := strconv.Atoi(d.Metadata.Configuration[indexedColumnsKey])
	if err != nil {
		count = defaultIndexedColumns
	}
	if count < 0 {
		return leaves
	}
	return leaves[:min(count, len(leaves))]
}

func (n *node) appendLeaves(leaves [][]int, path []int) [][]int {
	if n.kind != types.StructKind {
		return append(leaves, path)
	}
	for i, p := range n.parts {
		leaves = p.appendLeaves(leaves, append(slices.Clip(path), i))
	}
	return leaves
}

var listedName = regexp.MustCompile("^\\s*(?:`((?:[^`]|``)+)`|([^\\s.,`]+))\\s*([.,]|$)")

// parseColumnList reads a, b.c, `d e`.
func parseColumnList(list string) (columns [][]string, ok bool) {
	var path []string
	for strings.TrimSpace(list) != "" {
		match := listedName.FindStringSubmatch(list)
		if match == nil {
			return nil, false
		}
		list = list[len(match[0]):]
		path = append(path, strings.ReplaceAll(match[1], "``", "`")+match[2])
		if match[3] != "." {
			columns = append(columns, path)
			path = nil
		}
	}
	return columns, path == nil
}

// canSkipBy reports whether statistics hold the least and the greatest value of a type.
func canSkipBy(t *types.Type) bool {
	return t.IsNumeric() || t.IsDatetime() || t.Kind == types.StringKind
}

func (d *draft) setClustering(columns [][]string) error {
	if len(columns) > maxClusteringColumns {
		return sqlerr.New("DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS",
			"CLUSTER BY takes at most %d columns, and %d are given.",
			maxClusteringColumns, len(columns))
	}
	d.clustered = nil
	for _, column := range columns {
		positions := d.schema.locate(column, nameOf)
		if positions == nil {
			return sqlerr.New("UNSUPPORTED_FEATURE.PARTITION_WITH_NESTED_COLUMN_IS_UNSUPPORTED",
				"CLUSTER BY names %s, which is neither a column nor a field of a STRUCT.", quotePath(column)).
				Suggesting(column[0], names(d.schema.parts))
		}
		path := d.schema.along(positions)
		if slices.ContainsFunc(d.clustered, func(other []*node) bool { return slices.Equal(path, other) }) {
			return sqlerr.New("DELTA_DUPLICATE_COLUMNS_FOUND.CLUSTER_BY",
				"CLUSTER BY names %s twice.", quotePath(column))
		}
		if t := path[len(path)-1].dataType(); !canSkipBy(t) {
			return sqlerr.New("DELTA_CLUSTERING_COLUMNS_DATATYPE_NOT_SUPPORTED",
				"A table cannot be clustered by %s, since files cannot be skipped by a %s.", quotePath(column), t.SQL())
		}
		d.clustered = append(d.clustered, path)
	}
	return nil
}

// clustering returns the configuration of ClusteringDomain. A table that once had one keeps it, with no columns.
func (d *draft) clustering() string {
	if len(d.clustered) == 0 && d.base.Clustering == "" {
		return ""
	}
	name := physicalName(askedMode(d.properties))
	configuration := clusteringConfiguration{Columns: [][]string{}, Domain: ClusteringDomain}
	for _, path := range d.clustered {
		var physical []string
		for _, n := range path {
			physical = append(physical, name(n))
		}
		configuration.Columns = append(configuration.Columns, physical)
	}
	return string(encode(configuration))
}

func (d *Definition) checkClusteringHasStats() error {
	indexed := d.indexedLeaves()
	for _, path := range d.clustered {
		if !slices.ContainsFunc(indexed, func(leaf []int) bool { return slices.Equal(leaf, path) }) {
			return sqlerr.New("DELTA_CLUSTERING_COLUMN_MISSING_STATS",
				"A table cannot be clustered by %s, of which it keeps no statistics.", spell(d.schema.along(path))).
				WithHint("List it in the property %s.", statsColumnsKey)
		}
	}
	return nil
}

func (d *draft) setPartitioning(columns []string) error {
	for _, name := range columns {
		column := d.schema.part(name)
		switch {
		case column == nil:
			return sqlerr.New("DELTA_PARTITION_COLUMN_NOT_FOUND", "The table has no column %s to be partitioned by.",
				types.QuoteName(name)).Suggesting(name, names(d.schema.parts))
		case slices.Contains(d.partitioned, column):
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "PARTITIONED BY names %s twice.", types.QuoteName(name))
		case column.leaf == nil || column.kind == types.VariantKind || column.kind == types.NullKind:
			return sqlerr.New("INVALID_PARTITION_COLUMN_DATA_TYPE",
				"A table cannot be partitioned by %s, which is a %s.",
				types.QuoteName(name), column.dataType().SQL())
		case column.has(startKey):
			return sqlerr.New("DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED",
				"A table cannot be partitioned by the identity column %s.", types.QuoteName(name))
		}
		d.partitioned = append(d.partitioned, column)
	}
	if len(columns) > 0 && len(columns) == len(d.schema.parts) {
		return sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column that it is not partitioned by.")
	}
	return nil
}

// checkStatsColumns checks the value of statsColumnsKey.
func (d *draft) checkStatsColumns() error {
	columns, _ := parseColumnList(d.properties[statsColumnsKey])
	seen := map[*node]bool{}
	for _, column := range columns {
		positions := d.schema.locate(column, nameOf)
		if positions == nil {
			return sqlerr.New("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", "The table has no column %s, which %s lists.",
				quotePath(column), statsColumnsKey)
		}
		n := d.schema.along(positions)[len(positions)-1]
		switch {
		case seen[n]:
			return sqlerr.New("DELTA_DUPLICATE_DATA_SKIPPING_COLUMNS",
				"%s lists %s twice.", statsColumnsKey, quotePath(column))
		case slices.Contains(d.partitioned, n):
			return sqlerr.New("DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_PARTITIONED_COLUMN",
				"%s lists the partition column %s, which needs no statistics.", statsColumnsKey, quotePath(column))
		case n.kind != types.StructKind && n.kind != types.VariantKind && !canSkipBy(n.dataType()):
			return sqlerr.New("DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_TYPE",
				"%s lists %s, but files cannot be skipped by a %s.",
				statsColumnsKey, quotePath(column), n.dataType().SQL())
		}
		seen[n] = true
	}
	return nil
}

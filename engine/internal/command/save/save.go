// Package save carries out the writes of DataFrames. Each comes down to a CREATE TABLE, an INSERT or a folder of
// plain files, according to its mode and to what is there already.
package save

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// saving is a Save in progress.
type saving struct {
	statement.Save
	scope   *query.Scope
	storage *catalog.Storage // with the default format if none was asked for, and a resolved path if one was given
}

// Run carries out a Save.
func Run(scope *query.Scope, s *statement.Save) (*outcome.Outcome, error) {
	storage, err := resolve.Storage(scope, s.Storage)
	if err != nil {
		return nil, err
	}
	storage.Format = cmp.Or(s.Storage.Format, strings.ToLower(scope.Settings.DefaultFormat))
	return outcome.ConfirmUnless(saving{*s, scope, storage}.run(), "Saved the rows")
}

func (s saving) run() error {
	if err := s.checkLayout(); err != nil {
		return err
	}
	isPlainPath := s.Method == statement.SaveToPath && s.storage.Format != deltaFormat
	switch settings, _ := store.CutSettings(s.storage.Options); {
	case len(settings) > 0 && !isPlainPath: // its log or its catalog would be reached without them
		return sqlerr.NotImplemented("the settings of a store as options of a write to a table").
			WithHint("Give them to spark.conf.set.")
	case s.Method == statement.SaveToPath && s.storage.Format == "noop":
		return s.scope.NewExecution(s.Query).Each(func(*vec.Batch) (bool, error) { return true, nil })
	case s.Method == statement.SaveToPath && s.storage.Format == table.KafkaFormat:
		return write.SaveRecords(s.scope, &s.Save, s.storage)
	case s.Method == statement.SaveToPath:
		return s.toPath()
	case s.Method == statement.SaveAsTable:
		return s.asTable()
	case s.Method == statement.InsertInto, s.Mode == statement.Append, s.Mode == statement.Overwrite:
		return s.intoTable()
	default:
		return s.createOrReplace()
	}
}

// createOrReplace is writeTo that makes a table. As in SQL, a Delta table stays one unless a format is asked for.
func (s saving) createOrReplace() error {
	existing, _ := resolve.Entry(s.scope, s.Table) // the statement reports a bad name
	if s.Storage.Format == "" && existing != nil && existing.Storage != nil && existing.Storage.Format == deltaFormat {
		s.storage.Format = deltaFormat
	}
	return s.create(s.creation())
}

// checkLayout refuses the ways of arranging rows that do not go together, or with the method.
func (s saving) checkLayout() error {
	isClustered, isPartitioned := len(s.ClusterBy) > 0, len(s.PartitionedBy) > 0
	takesBuckets := s.Method == statement.SaveAsTable || s.Method == statement.WriteTo
	switch {
	case s.Buckets != nil && !takesBuckets:
		return sqlerr.New("_LEGACY_ERROR_TEMP_1312", "Only saveAsTable takes bucketBy.")
	case isClustered && isPartitioned:
		return sqlerr.New("SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED", "Choose clusterBy or partitionBy.")
	case isClustered && s.Buckets != nil:
		return sqlerr.New("SPECIFY_CLUSTER_BY_WITH_BUCKETING_IS_NOT_ALLOWED", "Choose clusterBy or bucketBy.")
	case s.Method == statement.InsertInto && (isPartitioned || isClustered):
		return sqlerr.New("_LEGACY_ERROR_TEMP_1309", "insertInto arranges rows as the table does.").
			WithHint("Leave out partitionBy and clusterBy.")
	default:
		return nil
	}
}

var replacing = []statement.SaveMode{statement.Overwrite, statement.Replace, statement.CreateOrReplace}

// creation returns the statement that makes the table of the rows.
func (s saving) creation() *statement.CreateTable {
	storage := statement.Storage{Format: s.storage.Format, Location: s.storage.Location, Options: s.storage.Options}
	return &statement.CreateTable{
		Table:         s.Table,
		IfNotExists:   s.Mode == statement.Ignore,
		Replace:       slices.Contains(replacing, s.Mode),
		MustExist:     s.Mode == statement.Replace,
		Storage:       storage,
		PartitionedBy: s.PartitionedBy,
		Buckets:       s.Buckets,
		ClusterBy:     s.ClusterBy,
		Comment:       s.Comment,
		Properties:    s.Properties,
		Query:         s.Query,
	}
}

func (s saving) create(c *statement.CreateTable) error {
	if c.Storage.Format == deltaFormat {
		if err := s.applyDeltaOptions(c); err != nil {
			return err
		}
	}
	_, err := ddl.Run(s.scope, c)
	return err
}

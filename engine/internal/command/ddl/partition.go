package ddl

import (
	"errors"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

func partitionExists(p table.Partition) error {
	return sqlerr.New("PARTITIONS_ALREADY_EXIST", "The partition at %s already exists.", p.Location)
}

// addPartitions checks every clause before it makes the first partition.
func addPartitions(scope *query.Scope, t *catalog.Table, change statement.AddPartitions) error {
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return err
	}
	var added []table.Partition
	locations := map[table.Partition]string{}
	for i, clause := range change.Partitions {
		p, exists, err := partitions.One(clause)
		switch {
		case err != nil:
			return err
		case !exists:
			added = append(added, p)
			locations[p] = change.Locations[i]
		case !change.IfNotExists:
			return partitionExists(p)
		}
	}
	for _, p := range added {
		if err := partitions.Table.AddPartition(scope.Context, p, locations[p]); err != nil {
			return err
		}
	}
	return nil
}

func relocatePartition(scope *query.Scope, t *catalog.Table, change statement.SetLocation) error {
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return err
	}
	p, err := partitions.OneExisting(change.Partition)
	if err != nil {
		return err
	}
	return partitions.Table.RelocatePartition(scope.Context, p, change.Location)
}

func dropPartitions(scope *query.Scope, t *catalog.Table, change statement.DropPartitions) error {
	if !t.IsManaged() {
		return sqlerr.NotImplemented("dropping a partition of an external table, whose partitions are its folders")
	}
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return err
	}
	var dropped []table.Partition
	for _, clause := range change.Partitions {
		found, err := partitions.Existing(clause)
		isExcused := change.IfExists && errors.Is(err, resolve.ErrNoPartition)
		if err != nil && !isExcused {
			return err
		}
		dropped = append(dropped, found...)
	}
	return partitions.Table.DropPartitions(scope.Context, dropped)
}

func renamePartition(scope *query.Scope, t *catalog.Table, change statement.RenamePartition) error {
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return err
	}
	from, err := partitions.OneExisting(change.From)
	if err != nil {
		return err
	}
	to, exists, err := partitions.One(change.To)
	if err != nil {
		return err
	}
	if exists {
		return partitionExists(to)
	}
	return partitions.Table.RenamePartition(scope.Context, from, to)
}

func truncateTable(scope *query.Scope, s *statement.TruncateTable) (*outcome.Outcome, error) {
	const operation = "TRUNCATE TABLE"
	t, err := resolve.StoredTable(scope, s.Table, operation)
	if err != nil {
		return nil, err
	}
	if err := checkChangeable(scope, t, operation); err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	if t.Logged != nil && s.Partition != nil {
		return nil, sqlerr.New("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED", "TRUNCATE takes all of a Delta table.").
			WithHint("Write DELETE FROM ... WHERE.").At(s.Table.Span)
	}
	if !t.IsManaged() && t.Logged == nil {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1266",
			"%s is an external table, whose files are not Matchbook's to delete.", t.Name).At(s.Table.Span)
	}
	spec, err := existingSpec(scope, t, s.Partition)
	if err != nil {
		return nil, err
	}
	writable, err := resolve.OpenAs[table.Writable](scope, t, nil, operation)
	if err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(writable.Truncate(scope.Context, spec), "Truncated %s", t.Name)
}

// existingSpec returns the values of a clause that is absent, or matches some partition.
func existingSpec(
	scope *query.Scope, t *catalog.Table, clause []statement.PartitionValue,
) (table.PartitionSpec, error) {
	if clause == nil {
		return nil, nil
	}
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return nil, err
	}
	if _, err := partitions.Existing(clause); err != nil {
		return nil, err
	}
	return resolve.Spec(scope, t, clause)
}

// repairTable has nothing to mend: a table's partitions are whatever folders it has.
func repairTable(scope *query.Scope, s *statement.RepairTable) (*outcome.Outcome, error) {
	t, err := resolve.StoredTable(scope, s.Table, "REPAIR TABLE")
	if err != nil {
		return nil, err
	}
	if t.Logged != nil {
		return nil, sqlerr.New("NOT_SUPPORTED_COMMAND_FOR_V2_TABLE",
			"The log of %s lists its files, so there are no partitions to recover.", t.Name).At(s.Table.Span)
	}
	if t.Storage.Partitioned == 0 {
		return nil, sqlerr.New("NOT_A_PARTITIONED_TABLE", "%s has no partitions to recover.", t.Name).At(s.Table.Span)
	}
	return outcome.Confirm("The partitions of %s are current", t.Name)
}

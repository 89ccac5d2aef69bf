package resolve

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ErrNoPartition is the class of the error for a clause that matches none.
var ErrNoPartition = &sqlerr.Error{Class: "PARTITIONS_NOT_FOUND"}

// Spec returns the values of a PARTITION clause, in the types of a table's columns.
func Spec(scope *query.Scope, t *catalog.Table, clause []statement.PartitionValue) (table.PartitionSpec, error) {
	columns := t.PartitionColumns()
	spec := table.PartitionSpec{}
	for _, written := range clause {
		at := catalog.FindColumn(columns, written.Column)
		if at < 0 {
			return nil, sqlerr.New(ErrNoPartition.Class, "%s is not partitioned by `%s`.", t.Name, written.Column).
				Suggesting(written.Column, catalog.ColumnNames(columns))
		}
		if written.Dynamic {
			continue
		}
		value, err := partitionValue(scope.Env(), written.Value, columns[at].Type.Type)
		if err != nil {
			return nil, err
		}
		spec[columns[at].Name] = value
	}
	return spec, nil
}

func partitionValue(env plan.Env, text *string, t *types.Type) (any, error) {
	if text == nil {
		return nil, nil
	}
	env.Mode = plan.ANSI
	value, err := cast.Value(*text, types.String, t, env)
	if err != nil {
		return nil, err
	}
	return cast.Fit(value, t)
}

// Partitions finds those of one table by PARTITION clauses.
type Partitions struct {
	Table table.Partitioned

	scope      *query.Scope
	definition *catalog.Table
}

// PartitionsOf opens a table that has Storage.
func PartitionsOf(scope *query.Scope, t *catalog.Table) (Partitions, error) {
	opened, err := OpenAs[table.Partitioned](scope, t, nil, "naming partitions")
	return Partitions{Table: opened, scope: scope, definition: t}, err
}

// Matching returns those that agree with a clause.
func (p Partitions) Matching(clause []statement.PartitionValue) ([]table.Partition, error) {
	spec, err := Spec(p.scope, p.definition, clause)
	if err != nil {
		return nil, err
	}
	return p.Table.Partitions(p.scope.Context, spec)
}

// Existing is Matching for a clause that must match at least one.
func (p Partitions) Existing(clause []statement.PartitionValue) ([]table.Partition, error) {
	found, err := p.Matching(clause)
	if err != nil || len(found) > 0 {
		return found, err
	}
	spec, _ := Spec(p.scope, p.definition, clause) // as it just was
	return nil, p.absent(p.Table.Locate(spec))
}

func (p Partitions) absent(wanted table.Partition) error {
	return sqlerr.New(ErrNoPartition.Class, "%s has no partition %s.", p.definition.Name, wanted.Name)
}

// One returns the partition that a clause names, which must give every partition column a value.
func (p Partitions) One(clause []statement.PartitionValue) (named table.Partition, exists bool, err error) {
	spec, err := Spec(p.scope, p.definition, clause)
	if err != nil {
		return named, false, err
	}
	if columns := p.definition.PartitionColumns(); len(spec) != len(columns) {
		return named, false, sqlerr.New("_LEGACY_ERROR_TEMP_1232",
			"Give a value for each of the partition columns %q.", catalog.ColumnNames(columns))
	}
	found, err := p.Table.Partitions(p.scope.Context, spec)
	if len(found) > 0 {
		return found[0], true, err
	}
	return p.Table.Locate(spec), false, err
}

// OneExisting is One for a partition that must exist.
func (p Partitions) OneExisting(clause []statement.PartitionValue) (table.Partition, error) {
	named, exists, err := p.One(clause)
	if err == nil && !exists {
		err = p.absent(named)
	}
	return named, err
}

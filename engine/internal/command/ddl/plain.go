package ddl

import (
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
)

const useDelta = "Create the table with USING delta, or first SET spark.sql.sources.default = delta."

// lackedForPlainTables refuses what Spark records for such a table, and does not act on.
func lackedForPlainTables(what string, at sqlerr.Span) error {
	return sqlerr.NotImplemented("%s on a table of plain files", what).WithHint(useDelta).At(at)
}

// notForPlainTables refuses what needs a log to be kept in.
func notForPlainTables(what string, at sqlerr.Span) error {
	return sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION", "Tables kept as plain files do not support %s.", what).
		WithHint(useDelta).At(at)
}

// checkPlainTable refuses the clauses of CREATE TABLE that a folder of plain files cannot honour.
func checkPlainTable(s *statement.CreateTable) error {
	switch {
	case len(s.Constraints) > 0:
		return notForPlainTables("constraints", s.Constraints[0].Span)
	case len(s.ClusterBy) > 0:
		return lackedForPlainTables("CLUSTER BY", s.ClusterBy[0].Span)
	}
	return checkPlainColumns(s.Columns, s.Table.Span)
}

func checkPlainColumns(columns []statement.Column, at sqlerr.Span) error {
	for _, c := range columns {
		switch {
		case c.Generated != nil:
			return notForPlainTables("generated columns", at)
		case c.Identity != nil:
			return notForPlainTables("identity columns", at)
		case len(c.Parent) > 0:
			return notForPlainTables("adding a field to a nested column", at)
		case c.Position != statement.Position{}:
			return notForPlainTables("FIRST or AFTER", at)
		}
	}
	return nil
}

// checkPlainChange is checkPlainTable for ALTER TABLE.
func checkPlainChange(s *statement.AlterTable) error {
	at := s.Table.Span
	switch c := s.Change.(type) {
	case statement.AddColumns:
		return checkPlainColumns(c.Columns, at)
	case statement.AlterColumns:
		return checkPlainColumnChanges(c.Columns)
	case statement.ReplaceColumns:
		return notForPlainTables("REPLACE COLUMNS", at)
	case statement.RenameColumn:
		return notForPlainTables("RENAME COLUMN", at)
	case statement.DropColumns:
		return notForPlainTables("DROP COLUMN", at)
	case statement.AddConstraint, statement.DropConstraint:
		return lackedForPlainTables("constraints", at)
	case statement.SetClustering:
		return lackedForPlainTables("CLUSTER BY", at)
	default:
		return nil
	}
}

func checkPlainColumnChanges(changes []statement.ColumnChange) error {
	for _, c := range changes {
		switch {
		case c.Position != statement.Position{}:
			return notForPlainTables("moving a column", c.Column.Span)
		case c.SyncIdentity:
			return notForPlainTables("identity columns", c.Column.Span)
		}
	}
	return nil
}

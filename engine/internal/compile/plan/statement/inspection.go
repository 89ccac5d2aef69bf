package statement

import "matchbook/engine/internal/compile/plan"

// A Pattern field below is the text after LIKE, or nil if there is none.

// ShowDatabases is SHOW DATABASES, SCHEMAS or NAMESPACES.
type ShowDatabases struct {
	placed
	In      Name
	Pattern *string
}

// ShowTables is SHOW TABLES.
type ShowTables struct {
	placed
	In      Name
	Pattern *string
}

// ShowViews is SHOW VIEWS.
type ShowViews struct {
	placed
	In      Name
	Pattern *string
}

// ShowTableExtended is SHOW TABLE EXTENDED.
type ShowTableExtended struct {
	placed
	In        Name
	Pattern   string
	Partition []PartitionValue
}

// ShowProperties is SHOW TBLPROPERTIES, of every key if Key is empty.
type ShowProperties struct {
	placed
	Table Name
	Key   string
}

// ShowColumns is SHOW COLUMNS.
type ShowColumns struct {
	placed
	Table, In Name
}

// ShowPartitions is SHOW PARTITIONS.
type ShowPartitions struct {
	placed
	Table     Name
	Partition []PartitionValue
}

// ShowFunctions is SHOW [USER | SYSTEM | ALL] FUNCTIONS.
type ShowFunctions struct {
	placed
	User, System bool
	In           Name
	Pattern      *string
}

// ShowCreateTable is SHOW CREATE TABLE.
type ShowCreateTable struct {
	placed
	Table Name
}

// ShowCurrentDatabase is SHOW CURRENT SCHEMA.
type ShowCurrentDatabase struct{ placed }

// ShowCatalogs is SHOW CATALOGS.
type ShowCatalogs struct {
	placed
	Pattern *string
}

// DescribeFunction is DESCRIBE FUNCTION. An operator's name is its symbol.
type DescribeFunction struct {
	placed
	Function Name
	Extended bool
}

// DescribeDatabase is DESCRIBE DATABASE.
type DescribeDatabase struct {
	placed
	Database Name
	Extended bool
}

// DescribeTable is DESCRIBE [TABLE], of one Column if that is given.
type DescribeTable struct {
	placed
	Table     Name
	Extended  bool // EXTENDED or FORMATTED
	Partition []PartitionValue
	Column    Name
}

// DescribeQuery is DESCRIBE [QUERY].
type DescribeQuery struct {
	placed
	Query plan.Node
}

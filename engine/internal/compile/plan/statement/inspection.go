package statement

import "matchbook/engine/internal/compile/plan"

// Inspection is a SHOW or a DESCRIBE.
type Inspection interface {
	Statement
	isInspection()
}

type inspection struct{ placed }

func (inspection) isInspection() {}

// A Pattern field below is the text after LIKE, or nil if there is none.

// ShowDatabases is SHOW DATABASES, SCHEMAS or NAMESPACES.
type ShowDatabases struct {
	inspection
	In      Name
	Pattern *string
}

// ShowTables is SHOW TABLES.
type ShowTables struct {
	inspection
	In      Name
	Pattern *string
}

// ShowViews is SHOW VIEWS.
type ShowViews struct {
	inspection
	In      Name
	Pattern *string
}

// ShowTableExtended is SHOW TABLE EXTENDED.
type ShowTableExtended struct {
	inspection
	In        Name
	Pattern   string
	Partition []PartitionValue
}

// ShowProperties is SHOW TBLPROPERTIES, of every key if Key is empty.
type ShowProperties struct {
	inspection
	Table Name
	Key   string
}

// ShowColumns is SHOW COLUMNS.
type ShowColumns struct {
	inspection
	Table, In Name
}

// ShowPartitions is SHOW PARTITIONS.
type ShowPartitions struct {
	inspection
	Table     Name
	Partition []PartitionValue
}

// ShowFunctions is SHOW [USER | SYSTEM | ALL] FUNCTIONS.
type ShowFunctions struct {
	inspection
	User, System bool
	In           Name
	Pattern      *string
}

// ShowCreateTable is SHOW CREATE TABLE.
type ShowCreateTable struct {
	inspection
	Table   Name
	AsSerDe bool
}

// ShowCurrentDatabase is SHOW CURRENT SCHEMA.
type ShowCurrentDatabase struct{ inspection }

// ShowCatalogs is SHOW CATALOGS.
type ShowCatalogs struct {
	inspection
	Pattern *string
}

// DescribeFunction is DESCRIBE FUNCTION. An operator's name is its symbol.
type DescribeFunction struct {
	inspection
	Function Name
	Extended bool
}

// DescribeCatalog is DESCRIBE CATALOG.
type DescribeCatalog struct {
	inspection
	Catalog  Name
	Extended bool
}

// DescribeDatabase is DESCRIBE DATABASE.
type DescribeDatabase struct {
	inspection
	Database Name
	Extended bool
}

// DescribeTable is DESCRIBE [TABLE], of one Column if that is given.
type DescribeTable struct {
	inspection
	Table     Name
	Extended  bool // EXTENDED or FORMATTED
	Partition []PartitionValue
	Column    Name
}

// DescribeQuery is DESCRIBE [QUERY].
type DescribeQuery struct {
	inspection
	Query plan.Node
}

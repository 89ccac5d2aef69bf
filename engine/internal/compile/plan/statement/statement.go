// Package statement describes every SQL statement as plain data. The parser
// makes these values, and the session carries them out.
package statement

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Statement is a pointer to one of this package's statement structs.
type Statement interface {
	// Span is the statement's whole text.
	Span() sqlerr.Span
	// Place records the statement's text. Only the parser calls it.
	Place(sqlerr.Span)
}

// KindOf returns the name of a statement's type, such as DropTable.
func KindOf(s Statement) string { return strings.TrimPrefix(fmt.Sprintf("%T", s), "*statement.") }

type placed struct{ span sqlerr.Span }

func (p *placed) Span() sqlerr.Span      { return p.span }
func (p *placed) Place(span sqlerr.Span) { p.span = span }

// Name is the name of a catalog object, variable or column. An absent one has no parts.
type Name struct {
	Parts []string
	Span  sqlerr.Span
}

// Last returns the name without its qualifiers.
func (n Name) Last() string { return n.Parts[len(n.Parts)-1] }

// String spells the name as SQL.
func (n Name) String() string {
	quoted := slice.Map(n.Parts, types.QuoteName)
	return strings.Join(quoted, ".")
}

// Query is a statement that only reads.
type Query struct {
	placed
	Plan plan.Node
}

// Explain is EXPLAIN [Mode] Statement.
type Explain struct {
	placed
	Mode      string // "", EXTENDED, FORMATTED, COST, CODEGEN or ANALYZE
	Statement Statement
}

// Insert is INSERT INTO or INSERT OVERWRITE. A leading WITH clause is part of Query.
type Insert struct {
	placed
	Table       Name
	Overwrite   bool
	Partition   []PartitionValue
	IfNotExists bool // of the partition
	Columns     []string
	ByName      bool
	Options     Properties
	Query       plan.Node

	ReplaceWhere    *Expression // the rows that the query's take the place of
	SchemaEvolution bool
	// KeepsTypes is set for a Save whose values a Delta table must take without a cast.
	KeepsTypes bool
}

// InsertDirectory is INSERT OVERWRITE DIRECTORY.
type InsertDirectory struct {
	placed
	Storage Storage // the directory is its Location, or else its option "path"
	Query   plan.Node
}

// MultiInsert is Hive's FROM ... INSERT ... INSERT .... Each query holds its own copy of the FROM clause.
type MultiInsert struct {
	placed
	Inserts []Statement
}

// Use is USE [DATABASE].
type Use struct {
	placed
	Database Name
}

// UseCatalog is USE CATALOG or SET CATALOG.
type UseCatalog struct {
	placed
	Catalog string
}

// Set is SET key = value; without a Value it shows the key, and without a Key every setting.
// SET TIME ZONE arrives as a Set of spark.sql.session.timeZone.
type Set struct {
	placed
	Key     string
	Value   *string
	Verbose bool // SET -v
}

// Reset is RESET, of every setting if Key is empty.
type Reset struct {
	placed
	Key string
}

// CacheTable is CACHE [LAZY] TABLE [AS Query].
type CacheTable struct {
	placed
	Table   Name
	Lazy    bool
	Options Properties
	Query   plan.Node // or nil
	Text    string    // of Query
}

// UncacheTable is UNCACHE TABLE.
type UncacheTable struct {
	placed
	Table    Name
	IfExists bool
}

// ClearCache is CLEAR CACHE.
type ClearCache struct{ placed }

// RefreshTable is REFRESH TABLE.
type RefreshTable struct {
	placed
	Table Name
}

// RefreshFunction is REFRESH FUNCTION.
type RefreshFunction struct {
	placed
	Function Name
}

// RefreshPath is REFRESH 'path'.
type RefreshPath struct {
	placed
	Path string
}

// AnalyzeTable is ANALYZE TABLE ... COMPUTE STATISTICS.
type AnalyzeTable struct {
	placed
	Table      Name
	Partition  []PartitionValue
	NoScan     bool
	AllColumns bool
	Columns    []string
}

// AnalyzeTables is ANALYZE TABLES [IN Database] COMPUTE STATISTICS.
type AnalyzeTables struct {
	placed
	Database Name
	NoScan   bool
}

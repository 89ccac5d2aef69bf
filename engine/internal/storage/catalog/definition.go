package catalog

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// Database is a namespace for tables, views and functions.
type Database struct {
	Catalog    string            `json:"-"`
	Name       string            `json:"name"`
	Comment    string            `json:"comment,omitempty"`
	Location   string            `json:"location,omitempty"` // empty for its folder in the warehouse
	Properties map[string]string `json:"properties,omitempty"`
}

// Namespace returns the name of d, with that of its catalog.
func (d *Database) Namespace() Namespace { return Namespace{d.Catalog, d.Name} }

// Table is anything that can follow FROM by name. It has one of Storage, View and Rows.
type Table struct {
	Name       Name              `json:"name"`
	Columns    []Column          `json:"columns"`
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	Created    time.Time         `json:"created"`
	Statistics *Statistics       `json:"statistics,omitempty"`

	Storage *Storage       `json:"storage,omitempty"`
	View    *View          `json:"view,omitempty"`
	Rows    *source.Memory `json:"-"` // of an earlier result, which has no Name
	Ordered bool           `json:"-"` // the query of those Rows asked for their order
	// Latest, if set, returns the rows that a streaming query has by now. Any goroutine may call it.
	Latest func() *source.Memory `json:"-"`

	// Logged is the definition of a table that has a log of its own, once that has been read.
	Logged *table.Metadata `json:"-"`
	// ByPath is set for a table such as delta.`path`, which no catalog holds.
	ByPath bool `json:"-"`
}

// IsView reports whether t is a view of any kind. A temporary name for files counts as one.
func (t *Table) IsView() bool { return t.View != nil || t.Name.IsTemporary() }

// NameParts returns the name of t as qualified as it can be. A path is in no catalog.
func (t *Table) NameParts() []string {
	if t.ByPath {
		return t.Name.Parts()[1:]
	}
	return t.Name.Parts()
}

// IsSelection reports whether t is a version or a report of another table, as t.snapshots is.
func (t *Table) IsSelection() bool { return t.Storage != nil && t.Storage.Selector != "" }

// IsResult reports whether t is the result of an earlier statement.
func (t *Table) IsResult() bool { return t.Name == Name{} }

// IsManaged reports whether t's files belong to the warehouse, and so go when t is dropped.
func (t *Table) IsManaged() bool { return t.Storage != nil && t.Storage.Location == "" }

// PartitionColumns returns the columns whose values name folders. Without a log, they come last.
func (t *Table) PartitionColumns() []Column {
	switch {
	case t.Logged != nil:
		named := func(name string) Column { return t.Columns[FindColumn(t.Columns, name)] }
		return slice.Map(t.Logged.PartitionedBy, named)
	case t.Storage == nil:
		return nil
	default:
		return t.Columns[len(t.Columns)-t.Storage.Partitioned:]
	}
}

// Storage says where and how a table's rows are kept.
type Storage struct {
	Format  string            `json:"format"`
	Options map[string]string `json:"options,omitempty"`
	// Deferred is as in Stream.
	Deferred []string `json:"deferred,omitempty"`
	// Location is empty for a managed table, whose files lie in its database's folder.
	Location    string   `json:"location,omitempty"`
	Partitioned int      `json:"partitionColumns,omitempty"`
	Buckets     *Buckets `json:"buckets,omitempty"`
	// Hive is set for a table that was defined with STORED AS or ROW FORMAT, which Spark overwrites by Hive's rules.
	Hive bool `json:"hive,omitempty"`

	// These are as in table.Definition.
	Selector string         `json:"-"`
	Handout  *table.Handout `json:"-"`
	IsFrozen bool           `json:"-"`
	Register table.Register `json:"-"`
	// Unreadable, if set, is why a table of another program's cannot be opened.
	Unreadable error `json:"-"`
}

// Buckets is a CLUSTERED BY clause. It changes no answer, and is kept only to be shown.
type Buckets struct {
	Count    int      `json:"count"`
	Columns  []string `json:"columns"`
	SortedBy []string `json:"sortedBy,omitempty"`
}

// View is a named query.
type View struct {
	Body
	// Sources names, for each of the view's columns, the column of the query that it shows.
	Sources    []string `json:"sources"`
	SchemaMode string   `json:"schemaMode,omitempty"`
}

// Version is equal for views that were defined alike.
func (v *View) Version() string {
	return fmt.Sprintf("%q %q %v %q %v %v", v.Text, v.Database, v.Semantics, v.Sources, v.Temporaries, v.Results)
}

// Body is stored SQL, with all that decides what its names and operators mean.
type Body struct {
	Text string `json:"text"`
	// Database was the current one. It is CATALOG.DATABASE unless it is in the catalog that holds the definition.
	Database  string         `json:"database"`
	Semantics conf.Semantics `json:"semantics"`

	// HasCredentials is set if Text has a signed address or a store's secret, and so may only be temporary.
	HasCredentials bool `json:"-"`

	Query plan.Node `json:"-"` // Text as parsed, if that is at hand
	// Temporaries are the temporary objects that Text named when it was defined. It sees no others.
	Temporaries map[Reference]bool `json:"-"`
	// Results are the earlier results that Text named, which stay the same when a name such as _ moves on.
	// A live result is nil here, since it is found by its name at each use.
	Results map[string]*Table `json:"-"`
	// Views is set for a DataFrame: the temporary views that it read, which stay the same when they are replaced.
	Views map[Name]*Table `json:"-"`
}

// SetNamespace records the current database, for the definition of a name.
func (b *Body) SetNamespace(current Namespace, holder Name) {
	b.Database = current.Database
	if current.Catalog != cmp.Or(holder.Catalog, SessionCatalog) {
		b.Database = current.Catalog + "." + current.Database
	}
}

// Namespace returns what SetNamespace recorded.
func (b *Body) Namespace(holder Name) Namespace {
	if catalog, database, qualified := strings.Cut(b.Database, "."); qualified {
		return Namespace{catalog, database}
	}
	return Namespace{cmp.Or(holder.Catalog, SessionCatalog), b.Database}
}

// Result returns the result that a name in Text stands for, or nil.
func (b *Body) Result(name string, current *Results) *Table {
	t, named := b.Results[strings.ToLower(name)]
	if named && t == nil {
		return current.Get(name)
	}
	return t
}

// Reference is the use of an object by a query.
type Reference struct {
	Kind Kind
	Name Name
}

// Kind is one of the spaces of names. Tables and views share one.
type Kind string

// The kinds, as messages call them.
const (
	TableKind    Kind = "view"
	FunctionKind Kind = "function"
	VariableKind Kind = "variable"
)

// Function is a function defined in SQL, or a temporary one that a client has registered.
type Function struct {
	Name       Name     `json:"name"`
	Parameters []Column `json:"parameters"`
	IsTable    bool     `json:"isTable,omitempty"`
	Returns    Type     `json:"returns"` // a STRUCT of a table function's columns
	// FollowsBody is set if Returns was not declared, and is only what the body's files held at first.
	FollowsBody bool `json:"followsBody,omitempty"`
	Body
	ReadsData bool      `json:"readsData,omitempty"`
	IsQuery   bool      `json:"isQuery,omitempty"` // whether Text is a query rather than an expression
	Comment   string    `json:"comment,omitempty"`
	Created   time.Time `json:"created"`

	Given plan.Function `json:"-"` // takes the place of the parameters and the body, if it was registered
}

// Column is a column of a table, or a parameter of a function.
type Column struct {
	Name    string `json:"name"`
	Type    Type   `json:"type"`
	Comment string `json:"comment,omitempty"`
	Default string `json:"default,omitempty"` // as SQL
	// Missing is, as SQL, the column's value in the files that were written before it was added.
	Missing string `json:"missing,omitempty"`
}

// Columns returns fields as columns without defaults.
func Columns(fields []types.Field) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i] = Column{Name: f.Name, Type: Type{f.Type}, Comment: f.Comment}
	}
	return columns
}

// Fields returns columns as a schema. As in Spark, any stored column may be NULL.
func Fields(columns []Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type.Type, Nullable: true, Comment: c.Comment}
	}
	return fields
}

// ColumnNames returns the name of each column.
func ColumnNames(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// FindColumn is types.FindField for columns.
func FindColumn(columns []Column, name string) int {
	return types.FindByName(columns, name, func(c Column) string { return c.Name })
}

// Type is a data type that is stored as SQL.
type Type struct{ *types.Type }

// MarshalText implements encoding.TextMarshaler.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.SQL()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Type) UnmarshalText(text []byte) (err error) {
	t.Type, err = syntax.DataType(string(text))
	return err
}

// Package backend is the contract between Matchbook's front ends and whatever
// runs their SQL. Text goes in and plain data comes out; plans never cross.
package backend

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"matchbook/engine/types"
)

// Backend runs one statement at a time. Its errors are *sqlerr.Error values,
// and cancelling the context ends the statement but not the session.
type Backend interface {
	// Execute runs one statement.
	Execute(ctx context.Context, request Request) (*Result, error)
	// Explain compiles a statement, or the bare name of a table, and says how.
	Explain(ctx context.Context, question Question) (*Explanation, error)
	// Pin keeps the rows of a query under a name. Without a query, it pins the table or view of that name.
	Pin(ctx context.Context, name, sql string) (*Result, error)
	// Unpin releases the rows kept under a name.
	Unpin(ctx context.Context, name string) (*Result, error)
	// Pinned lists what is pinned, one row for each entry.
	Pinned(ctx context.Context) (*Result, error)
	// Export writes the rows of a query, or of a table by its bare name, to one file.
	// The path's extension names the format.
	Export(ctx context.Context, sql, path string, replace bool) (*Result, error)
	// Names lists what a statement could name now.
	Names(ctx context.Context) (*Names, error)
	// Display returns the current settings for showing results.
	Display() Display
	// Close ends the session, and frees all that it holds. No statement may be running.
	Close()
}

// Request is one statement to run.
type Request struct {
	SQL string
	// ResultName, if set, is the name under which later statements find this one's rows.
	ResultName string
	// Preview lets a query with a very large result stop after its first rows.
	Preview bool
	// Aside marks a query that a magic asks: it may be the bare name of a table, and does not become the latest result.
	Aside bool
}

// Display is how the user wants results shown.
type Display struct {
	TSV  bool // every row as tab-separated text, in place of a table
	Rows int  // the rows that a table shows
	// ScrollRows, if it is more than Rows, is how many a table holds where the reader can scroll.
	ScrollRows    int
	Header        bool // plain text begins with the names of the columns
	GuardFormulas bool // CSV keeps a spreadsheet from computing text
}

// Result is the outcome of a statement: rows if it has Columns, a Confirmation otherwise.
type Result struct {
	Columns []types.Field
	Batches []arrow.RecordBatch
	Zone    *time.Location // in which TIMESTAMP values are shown
	Partial bool           // the query stopped early, and has more rows than Batches hold
	Name    string         // under which later statements find the rows, if any
	Style   Style
	Ordered bool // the statement asked for the order of its rows
	Bounded bool // the statement said how many rows it wants, by a LIMIT or by being no query

	Confirmation string
	Live         *Live        // set if the query goes on in the background
	Explanation  *Explanation // the trees behind the text that EXPLAIN returns
	Pinned       []string     // the names of the pinned rows that the statement read
	Warnings     []string
	FileWarnings []string // those of Warnings that any statement over the same files would give
	Elapsed      time.Duration
	Engine       string // which answered, where there is a choice

	exports []export // the vectors behind Batches, if the embedded engine computed them
}

// HasRows reports whether r is a table, which may be an empty one.
func (r *Result) HasRows() bool { return r.Columns != nil }

// Len returns the number of rows in r's batches.
func (r *Result) Len() int {
	n := 0
	for _, batch := range r.Batches {
		n += int(batch.NumRows())
	}
	return n
}

// Style is how the spark-sql command lays out the rows of a statement.
type Style uint8

// The styles.
const (
	AllColumns Style = iota
	Padded           // DESCRIBE: each value fills 20 characters, and NULL is blank
	NamesOnly        // SHOW TABLES and SHOW VIEWS: only the second column
)

// Cell is a value in some Notation.
type Cell struct {
	Text string
	Null bool // tells NULL from the string 'NULL'
}

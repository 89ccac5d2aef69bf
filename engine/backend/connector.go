package backend

import "context"

// Connector is a back end that can send statements to Spark in place of the embedded engine.
type Connector interface {
	// Connect sends later statements to the Spark at an sc:// address, or for "local" to the embedded engine.
	// With no address, it says where they go. If it fails, nothing changes.
	Connect(ctx context.Context, address string) (*Result, error)
	// Pull runs a query on Spark, and pins all its rows under a name in the embedded engine.
	Pull(ctx context.Context, name, sql string) (*Result, error)
	// Push runs a query in the embedded engine, and makes its rows a temporary view on Spark.
	// Without a query, it sends the table of that name.
	Push(ctx context.Context, name, sql string) (*Result, error)
}

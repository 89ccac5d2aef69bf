package translate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/canonical"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// local is the rows of createDataFrame that came with the plan.
func (t *Translator) local(r *pb.LocalRelation) plan.Node {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", r.GetSchema())
	digest.Write(r.Arrow)
	var streams []func() ([]byte, error)
	if r.Arrow != nil {
		streams = append(streams, func() ([]byte, error) { return r.Arrow, nil })
	}
	return t.decoded(hex.EncodeToString(digest.Sum(nil)), r.Schema, streams)
}

// uploaded is local for rows that were too many, and came before it.
func (t *Translator) uploaded(r *pb.UploadedRelation) plan.Node {
	var schema *string
	if r.SchemaHash != nil {
		schema = new(string(must(t.holdings.Uploads.read(*r.SchemaHash))))
	}
	streams := slice.Map(r.ArrowHashes, func(hash string) func() ([]byte, error) {
		return func() ([]byte, error) { return t.holdings.Uploads.read(hash) }
	})
	digest := sha256.Sum256(fmt.Append(nil, r.GetSchemaHash(), r.ArrowHashes))
	return t.decoded(hex.EncodeToString(digest[:]), schema, streams)
}

// decoded returns the rows of some IPC streams. Every action on a DataFrame sends them again, so the latest are kept.
func (t *Translator) decoded(digest string, schema *string, streams []func() ([]byte, error)) plan.Node {
	if kept, ok := t.holdings.decoded.Get(digest); ok {
		return held(kept)
	}
	var columns []types.Field
	switch {
	case schema != nil:
		columns = fieldsOf(must(ParseSchema(*schema)))
	case len(streams) > 0:
		columns = must(sparkarrow.Columns(must(streams[0]())))
	}

	table := t.hold(columns, func(add func(*vec.Batch) error) error {
		for _, read := range streams {
			check(t.scope.Context.Err())
			check(sparkarrow.Decode(must(read()), columns, add))
		}
		return nil
	})
	table.Rows.IdentifyAs(digest)
	t.holdings.decoded.Add(digest, table)
	return held(table)
}

// checkpoint computes the rows of a relation, and keeps them until the client lets go of them.
func (t *Translator) checkpoint(c *pb.Checkpoint) *pb.Checkpointed {
	x := t.scope.NewExecution(t.relation(c.Input))
	columns := plan.Schema(must(x.Analyzed()).Output())
	table := t.hold(columns, func(add func(*vec.Batch) error) error {
		return x.Each(func(b *vec.Batch) (bool, error) { return true, add(b) })
	})
	return &pb.Checkpointed{Id: t.holdings.Keep(table)}
}

func (t *Translator) checkpointed(r *pb.Checkpointed) plan.Node {
	kept, _ := t.holdings.checkpoints.Load(r.Id)
	table, ok := kept.(*catalog.Table)
	if !ok {
		invalid("The session has no checkpoint %s.", r.Id)
	}
	if table.View == nil {
		return held(table)
	}
	// A cell's result that was too large to keep is its query.
	name := "_" + r.Id
	t.restores = append(t.restores, t.scope.Catalog.Results.Lend(table, name))
	return &plan.UnresolvedRelation{Name: []string{name}}
}

// hold keeps rows as an earlier result is kept: in memory or on disk, for as long as anything refers to them.
func (t *Translator) hold(columns []types.Field, each func(add func(*vec.Batch) error) error) *catalog.Table {
	table := &catalog.Table{Rows: must(t.scope.Store(columns, each))}
	t.scope.Catalog.Results.Hold(table)
	return table
}

// held reads a table that the session holds, wherever its rows are by the time that the plan is analyzed.
func held(table *catalog.Table) plan.Node {
	named := func(f types.Field) plan.Expr { return &plan.Name{Parts: []string{f.Name}} }
	return &plan.Macro{
		Name:   "LocalRelation",
		Args:   slice.Map(table.Rows.Schema(), named),
		Expand: func(plan.Expansion) (plan.Node, error) { return inMemory(table.Rows), nil },
	}
}

// localName is what plans call rows that a client has sent, or that were computed for it.
const localName = "local rows"

func inMemory(table *source.Memory) plan.Node {
	return &plan.InMemoryRelation{Name: localName, Table: table, Attrs: new(plan.IDs).Attributes(table.Schema())}
}

func boxed(columns []types.Field, rows [][]any) plan.Node {
	return &plan.LocalRelation{Attrs: new(plan.IDs).Attributes(columns), Rows: rows}
}

// IsLocal reports whether an analyzed plan is nothing but rows that are at hand.
func IsLocal(analyzed plan.Node) bool {
	switch canonical.Core(analyzed).(type) {
	case *plan.LocalRelation, *plan.InMemoryRelation:
		return true
	default:
		return false
	}
}

package remote

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/client"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// outcome is what a run gives beside its rows.
type outcome struct {
	columns   []types.Field
	rows      int64
	operators []*pb.Metrics_Operator
}

// receiver takes a query's rows as they arrive.
type receiver func([]types.Field, *vec.Batch) error

// stream runs a plan and passes on its rows. Without a receiver, it drops them.
func (s *Session) stream(ctx context.Context, plan *pb.Plan, receive receiver) (o outcome, err error) {
	backend.ProgressOf(ctx).SetTasks(backend.Tasks{})
	err = s.Client.Execute(ctx, plan, func(response *pb.ExecuteResponse) (err error) {
		switch {
		case response.Progress != nil:
			report(backend.ProgressOf(ctx), response.Progress)
		case response.Metrics != nil:
			o.operators = response.Metrics.Operators
		}
		if response.Batch != nil {
			o.rows += response.Batch.Rows
		}
		if receive == nil {
			return nil
		}

		if response.Schema != nil {
			o.columns, err = rows.Columns(response.Schema)
			if err != nil {
				return err
			}
		}
		if response.Batch == nil || o.columns == nil {
			return nil
		}
		return rows.Decode(response.Batch.Data, o.columns, func(b *vec.Batch) error { return receive(o.columns, b) })
	})
	return o, err
}

func report(to *backend.Progress, p *pb.Progress) {
	var tasks backend.Tasks
	for _, stage := range p.Stages {
		tasks.All += stage.Tasks
		tasks.Finished += stage.FinishedTasks
		tasks.BytesRead += stage.BytesRead
	}
	to.SetTasks(tasks)
}

// collect returns the rows of a relation. As a preview, it stops once they are too many to keep.
func (s *Session) collect(ctx context.Context, relation *pb.Relation, preview bool) (*backend.Result, error) {
	if preview { // Spark would compute whole partitions before it sent a row
		relation = &pb.Relation{Limit: &pb.Limit{Input: relation, Rows: conf.KeptRows + 1}}
	}

	result := &backend.Result{}
	count := 0
	size := int64(0)
	limit := s.memoryLimit.Load()
	o, err := s.stream(ctx, &pb.Plan{Root: relation}, func(columns []types.Field, b *vec.Batch) error {
		if result.Partial {
			return client.ErrEnough
		}
		result.Batches = append(result.Batches, arrowvec.Export(arrowvec.Schema(columns), b))
		count += b.Len
		size += b.Bytes()
		result.Partial = preview && (conf.TooLarge(count, size) || size > limit/2)
		if !result.Partial && size > limit {
			return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY",
				"The rows from Spark need more than the %s of matchbook.memory.limit.", humanize.IBytes(uint64(limit))).
				WithHint("Add a LIMIT, or use %%export or %%pull, which take any number of rows.")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	result.Columns = o.columns
	result.Pinned = pinnedRead(o.operators)
	result.Zone, err = s.zoneFor(ctx, o.columns)
	return result, err
}

func pinnedRead(operators []*pb.Metrics_Operator) (names []string) {
	for _, operator := range operators {
		if name, ok := strings.CutPrefix(operator.Name, "Scan In-memory table "); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

const zoneKey = "spark.sql.session.timeZone"

// zoneFor asks for the session's time zone if it matters to the columns. Any statement may have changed it.
func (s *Session) zoneFor(ctx context.Context, columns []types.Field) (*time.Location, error) {
	needsZone := func(t *types.Type) bool { return t.Kind == types.TimestampKind || t.Kind == types.VariantKind }
	if !types.Struct(columns...).Contains(needsZone) {
		return time.UTC, nil
	}
	settings, err := s.Settings(ctx, zoneKey)
	if err != nil {
		return nil, err
	}
	zone, err := datetime.LoadZone(settings[zoneKey])
	if err != nil {
		return nil, sqlerr.NotImplemented("the time zone %q of Spark's session", settings[zoneKey]).
			WithHint("Choose another with SET TIME ZONE.")
	}
	return zone, nil
}

// Query analyzes a query, or the bare name of a table. It runs when its rows are read.
func (s *Session) Query(ctx context.Context, sql string) (*write.Rows, error) {
	st, err := readQuery(sql)
	if err != nil {
		return nil, err
	}
	relation, err := s.relationOf(ctx, st)
	if err != nil {
		return nil, err
	}

	columns, err := s.columnsOf(ctx, relation)
	if err != nil {
		return nil, withDialectHint(err, st)
	}
	zone, err := s.zoneFor(ctx, columns)

	each := func(receive func(*vec.Batch) error) error {
		pass := func(_ []types.Field, b *vec.Batch) error { return receive(b) }
		_, err := s.stream(ctx, &pb.Plan{Root: relation}, pass)
		return err
	}
	return &write.Rows{Columns: columns, Zone: zone, Each: each}, err
}

func (s *Session) columnsOf(ctx context.Context, relation *pb.Relation) ([]types.Field, error) {
	schema, err := s.Schema(ctx, relation)
	if err != nil {
		return nil, err
	}
	return rows.Columns(schema)
}

// table returns rows that were made here as a result.
func table(columns []types.Field, values [][]any) *backend.Result {
	kinds := make([]*types.Type, len(columns))
	for i, column := range columns {
		kinds[i] = column.Type
	}
	result := &backend.Result{Columns: columns}
	result.AppendVectors(vec.BatchOf(kinds, values))
	return result
}

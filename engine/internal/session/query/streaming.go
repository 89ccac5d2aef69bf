package query

import (
	"context"
	"time"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/feed"
)

// FindStream returns the stream of that name, or nil.
func (s *Scope) FindStream(name []string) (*catalog.Stream, error) {
	return s.Catalog.Streams.Find(s.Context, name, s.Catalog.Current, nil)
}

// Feed returns how a stream is read.
func (s *Scope) Feed(d *catalog.Stream) (feed.Definition, error) {
	options, err := s.resolvedOptions(d)
	if err != nil {
		return feed.Definition{}, err
	}
	definition := feed.Definition{
		Format:   d.Format,
		Path:     d.Location,
		Options:  options,
		Host:     s.Host(),
		SpoolDir: s.Settings.SpillDir,
	}
	for _, field := range catalog.Fields(d.Columns) {
		field.Type = coerce.Unbounded(field.Type)
		definition.Schema = append(definition.Schema, field)
	}
	return definition, nil
}

// stream is Relation for a name that no table has. A query's own options add to the stream's.
func (n names) stream(name []string, options map[string]string) (*analyzer.Relation, error) {
	d, err := n.scope.Catalog.Streams.Find(n.scope.Context, name, n.current, nil)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, n.noTable(name)
	}
	n.uses.ReadsStream = true
	for key, value := range options {
		d.SetOption(key, value, false)
	}
	definition, err := n.scope.Feed(d)
	if err != nil {
		return nil, err
	}
	leaf := &stream.Leaf{Name: d.Name.String(), Definition: definition, EventTime: -1}
	if d.Watermark != nil {
		leaf.EventTime = catalog.FindColumn(d.Columns, d.Watermark.Column)
		leaf.Delay = d.Watermark.Delay
	}
	return &analyzer.Relation{Name: d.Name.Parts(), Table: leaf, Format: d.Format + " stream", IsStream: true}, nil
}

// OpenStream starts a query that reads a stream. It outlives the statement, and lasts as long as ctx.
func (x *Execution) OpenStream(ctx context.Context, config stream.Config) (*stream.Query, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	program, err := stream.Compile(analyzed, x.rules.IDs)
	if err != nil {
		return nil, err
	}
	config.Memory = x.scope.Memory
	config.Now = time.Now
	config.Execute = x.detached(ctx).runPart
	config.Reopen = x.Uses.reopen
	return stream.Open(ctx, program, config)
}

// detached returns what runs parts of the query under the settings of now, whatever the session goes on to do.
func (x *Execution) detached(ctx context.Context) *Execution {
	settings := *x.scope.Settings
	state := &State{Shared: x.scope.Shared, Settings: &settings, Tuning: x.scope.Tuning}
	rules := *x.rules
	rules.Context = ctx
	return &Execution{scope: &Scope{State: state, Context: ctx}, rules: &rules}
}

// PlanPart returns the physical plan of a part of a streaming query, which is planned anew at each trigger.
func (x *Execution) PlanPart(part plan.Node) (plan.Node, error) {
	rules := *x.rules
	rules.IDs = new(plan.IDs)
	rules.Trace = nil
	own := Execution{scope: x.scope, rules: &rules}
	optimized, err := own.optimize(plan.Renumber(part, rules.IDs.Next))
	if err != nil {
		return nil, err
	}
	return own.plan(optimized)
}

func (x *Execution) runPart(part plan.Node, emit func(*vec.Batch) error) error {
	root, err := x.PlanPart(part)
	if err != nil {
		return err
	}
	return x.runner(root)(func(b *vec.Batch) (bool, error) { return true, emit(b) })
}

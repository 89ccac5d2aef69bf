package query

import (
	"time"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/feed"
)

// FindStream returns the stream of that name, or nil.
func (s *Scope) FindStream(name []string) (*catalog.Stream, error) {
	return s.Catalog.Streams.Find(name, s.Catalog.Current, nil)
}

// Feed returns how a stream is read.
func (s *Scope) Feed(d *catalog.Stream) (feed.Definition, error) {
	options, err := s.resolvedOptions(d)
	if err != nil {
		return feed.Definition{}, err
	}
	definition := feed.Definition{
		Format: d.Format, Path: d.Location, Options: options,
		Context: s.Context, Env: s.Env(), Warn: s.Warn, Workers: s.Settings.Threads, SpoolDir: s.Settings.SpillDir,
	}
	for _, field := range catalog.Fields(d.Columns) {
		field.Type = coerce.Unbounded(field.Type)
		definition.Schema = append(definition.Schema, field)
	}
	return definition, nil
}

// stream is Relation for a name that no table has. A query's own options add to the stream's.
func (n names) stream(name []string, options map[string]string) (*analyzer.Relation, error) {
	d, err := n.scope.Catalog.Streams.Find(name, n.database, nil)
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
		leaf.EventTime, leaf.Delay = catalog.FindColumn(d.Columns, d.Watermark.Column), d.Watermark.Delay
	}
	return &analyzer.Relation{Name: d.Name.Parts(), Table: leaf, Format: d.Format + " stream", IsStream: true}, nil
}

// OpenStream starts a query that reads a stream. Its scope must have settings of its own, since it outlives the statement.
func (x *Execution) OpenStream(text string, once bool, sink stream.Sink) (*stream.Query, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	program, err := stream.Compile(analyzed, x.rules.IDs, sink != nil)
	if err != nil {
		return nil, err
	}
	return stream.Open(program, analyzed.Output(), stream.Config{
		Text: text, Once: once, Sink: sink, Memory: x.scope.Memory, Now: time.Now, Execute: x.runPart, Reopen: x.Uses.reopen,
	})
}

// PlanPart returns the physical plan of a part of a streaming query, which is planned anew at each trigger.
func (x *Execution) PlanPart(part plan.Node) (plan.Node, error) {
	rules := *x.rules
	rules.IDs, rules.Trace = new(plan.IDs), nil
	own := Execution{scope: x.scope, rules: &rules}
	optimized, err := optimizer.Optimize(own.rules, plan.Renumber(part, rules.IDs.Next))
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
	return x.run(root, func(b *vec.Batch) (bool, error) { return true, emit(b) })
}

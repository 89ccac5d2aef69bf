package query

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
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
	definition := feed.Definition{Format: d.Format, Path: d.Location, SpoolDir: s.Settings.SpillDir}
	definition.Host, definition.Options = withStoreSettings(s.Host(), options)
	if feed.HasOwnColumns(d.Format) {
		return definition, nil
	}
	for _, field := range catalog.Fields(d.Columns) {
		field.Type = coerce.Unbounded(field.Type)
		definition.Schema = append(definition.Schema, field)
	}
	return definition, nil
}

func (n names) Stream(source analyzer.StreamSource) (*analyzer.Relation, error) {
	n.uses.ReadsData = true
	n.uses.hasCredentials = n.uses.hasCredentials || catalog.HasCredentials("", source.Options)
	switch {
	case source.Format != "":
		return n.definedStream(&catalog.Stream{Format: source.Format, Options: source.Options})
	case source.Path != "":
		n.uses.undeclared++
		return n.streamOfFiles("", source.Path, source.Options)
	}

	t, err := n.table(source.Name)
	switch {
	case err != nil:
		return nil, err
	case t == nil && len(source.Name) == 2 && n.scope.isFormat(source.Name[0]):
		return n.streamOfFiles(source.Name[0], source.Name[1], source.Options)
	case t == nil:
		return n.stream(source.Name, source.Options)
	case t.Storage == nil && len(source.Options) > 0:
		return nil, sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "A view or a result takes no options of a stream.")
	case t.Storage == nil:
		return n.Relation(source.Name, nil)
	}
	d, err := n.scope.definition(t, source.Options)
	if err != nil {
		return nil, err
	}
	return n.streamOfTable(t.NameParts(), d)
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
	n.uses.hasCredentials = n.uses.hasCredentials || catalog.HasCredentials("", options)
	for key, value := range options {
		d.SetOption(key, value, false)
	}
	return n.definedStream(d)
}

// definedStream returns a stream of the catalog, or one without a name that a query describes.
func (n names) definedStream(d *catalog.Stream) (*analyzer.Relation, error) {
	definition, err := n.scope.Feed(d)
	if err != nil {
		return nil, err
	}
	leaf, err := n.newLeaf(definition)
	if err != nil {
		return nil, err
	}
	if d.Watermark != nil {
		leaf.Delay = d.Watermark.Delay
		leaf.EventTime = types.FindField(leaf.Schema(), d.Watermark.Column)
		if leaf.EventTime < 0 || leaf.Schema()[leaf.EventTime].Type.Kind != types.TimestampKind {
			return nil, sqlerr.New("INVALID_STREAM_DEFINITION",
				"%s no longer has the TIMESTAMP `%s` of its watermark.", d.Name, d.Watermark.Column).
				WithHint("Change that with ALTER STREAM.")
		}
	}
	if d.Name.Object == "" {
		leaf.Name, err = definition.Origin(n.scope.Context)
		return relationOf(leaf, nil), err
	}
	leaf.Name = d.Name.String()
	return relationOf(leaf, d.Name.Parts()), nil
}

func (n names) streamOfFiles(format, written string, options map[string]string) (*analyzer.Relation, error) {
	d, err := n.located(table.Definition{Format: strings.ToLower(format), Options: options}, []string{written})
	if err != nil {
		return nil, err
	}
	return n.streamOfTable(nil, d)
}

func (n names) streamOfTable(name []string, d table.Definition) (*analyzer.Relation, error) {
	n.uses.hasCredentials = n.uses.hasCredentials || catalog.HasCredentials(d.Location, nil)
	ctx := n.scope.Context
	provider, host, d := claim(ctx, n.scope.Storage, n.scope.Host(), d)
	definition, err := feed.OfTable(ctx, provider, host, d)
	if err != nil {
		return nil, err
	}
	definition.SpoolDir = n.scope.Settings.SpillDir
	leaf, err := n.newLeaf(definition)
	if err != nil {
		return nil, err
	}
	leaf.Name = cmp.Or(d.Name, d.Written)
	return relationOf(leaf, name), nil
}

// newLeaf returns a stream without a name or a watermark.
func (n names) newLeaf(definition feed.Definition) (*stream.Leaf, error) {
	n.uses.ReadsStream = true
	columns, files, err := definition.Describe(n.scope.Context)
	definition.Schema = columns
	return &stream.Leaf{Definition: definition, EventTime: -1, Files: files}, err
}

func relationOf(leaf *stream.Leaf, name []string) *analyzer.Relation {
	return &analyzer.Relation{Name: name, Table: leaf, Format: leaf.Definition.Format + " stream", IsStream: true}
}

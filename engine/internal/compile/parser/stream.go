package parser

import (
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/types"
)

func (b *builder) streamStatement(tree g.IStreamStatementContext) statement.Statement {
	switch t := tree.(type) {
	case *g.CreateStreamContext:
		return b.createStream(t)
	case *g.AlterStreamContext:
		s := &statement.AlterStream{
			Stream:        b.name(t.QualifiedName(0)),
			RenameTo:      b.name(t.GetTo()),
			Storage:       statement.Storage{Options: b.properties(t.Properties())},
			SetsWatermark: t.StreamWatermark() != nil || t.DROP() != nil,
			Watermark:     b.streamWatermark(t.StreamWatermark()),
		}
		if t.Location() != nil {
			s.Storage.Location = b.String(t.Location().Text())
		}
		return s
	case *g.DropStreamContext:
		return &statement.DropStream{Stream: b.name(t.QualifiedName()), IfExists: t.IfExists() != nil}
	default:
		show := tree.(*g.ShowStreamsContext)
		return &statement.ShowStreams{In: b.database(show.InDatabase()), Pattern: b.pattern(show.Pattern())}
	}
}

func (b *builder) createStream(t *g.CreateStreamContext) statement.Statement {
	for _, clause := range t.AllTableClause() {
		switch clause.(type) {
		case *g.OptionsClauseContext, *g.RowFormatClauseContext, *g.StorageClauseContext,
			*g.LocationClauseContext, *g.CommentClauseContext:
		default:
			b.NotImplemented(clause, "this clause on a stream")
		}
	}
	if t.OrReplace() != nil && t.IfNotExists() != nil {
		b.notAllowed(t.IfNotExists(), "OR REPLACE together with IF NOT EXISTS")
	}

	var clauses statement.CreateTable
	b.tableClauses(&clauses, t.GetFormat(), t.AllTableClause())
	s := &statement.CreateStream{
		Stream: b.name(t.QualifiedName(0)), Replace: t.OrReplace() != nil, IfNotExists: t.IfNotExists() != nil,
		Watermark: b.streamWatermark(t.StreamWatermark()), Storage: clauses.Storage, Comment: clauses.Comment,
	}
	if t.LPAREN() != nil {
		s.Schema = syntax.Each(t.AllSchemaField(), b.SchemaField)
	}
	return s
}

func (b *builder) streamWatermark(t g.IStreamWatermarkContext) *statement.Watermark {
	if t == nil {
		return nil
	}
	return &statement.Watermark{Column: b.Name(t.Name()), Delay: b.delay(t.Interval())}
}

// delay returns that of a watermark, in microseconds.
func (b *builder) delay(t g.IIntervalContext) int64 {
	delay, kind := b.intervalValue(t)
	if kind.Kind != types.DayTimeKind || delay < 0 {
		b.Reject(t, "INVALID_STREAM_DEFINITION", "A watermark's delay is a fixed length of time, and not negative.")
	}
	return delay
}

package inspect

import (
	"strings"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

func showStreams(scope *query.Scope, s *statement.ShowStreams) (*outcome.Outcome, error) {
	database, err := resolve.Database(scope, s.In)
	if err != nil {
		return nil, err
	}
	streams, err := scope.Catalog.Streams.All(scope.Context, database.Namespace())
	var rows [][]any
	for _, d := range streams {
		if Matches(s.Pattern, d.Name.Object) {
			rows = append(rows, []any{d.Name.Database, d.Name.Object, d.Format})
		}
	}
	return outcome.Table(outcome.Text("namespace", "streamName", "format"), rows), err
}

// describeStream is DESCRIBE for a name that no table has. It returns notFound if no stream has it either.
func describeStream(scope *query.Scope, s *statement.DescribeTable, notFound error) (*outcome.Outcome, error) {
	name := s.Table
	if s.Column.Parts != nil && strings.EqualFold(name.String(), "stream") { // DESCRIBE STREAM name
		name = s.Column
	} else if s.Column.Parts != nil || s.Partition != nil {
		return nil, notFound
	}
	stream, _ := scope.FindStream(name.Parts) // its faults are those of notFound
	if stream == nil {
		return nil, notFound
	}

	var d description
	d.addColumns(stream.Columns)
	if s.Extended {
		d.addDetails("Detailed Stream Information", streamDetails(scope, stream))
	}
	return d.outcome(), nil
}

func streamDetails(scope *query.Scope, stream *catalog.Stream) []detail {
	details := []detail{
		{"Name", stream.Name.String()},
		{"Provider", stream.Format},
		{"Comment", stream.Comment},
		{"Location", stream.Location},
		{"Options", settingList(scope.Settings.Redactor().Map(stream.Options))},
	}
	if w := stream.Watermark; w != nil {
		delay := time.Duration(w.Delay) * time.Microsecond
		details = append(details, detail{"Watermark", w.Column + ", with a delay of " + delay.String()})
	}
	return withoutEmpty(details)
}

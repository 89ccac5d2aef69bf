package topic

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Receives implements table.Receiver. Nobody can give a record its offset, so a table that has that column is never
// filled by position.
func (t *Table) Receives(offered []types.Field, areNamed bool) ([]types.Field, error) {
	columns, err := t.columns()
	if err != nil {
		return nil, err
	}
	byPosition := !areNamed && !slices.Contains(columns, kafka.OffsetColumn)
	if byPosition && len(offered) != len(columns) {
		return t.def.Schema, nil // the analyzer says which are too many or too few
	}

	received := make([]types.Field, len(offered))
	for i, f := range offered {
		if byPosition {
			f.Name = t.def.Schema[i].Name
		}
		at := types.FindField(kafka.Fields, f.Name)
		if at < 0 {
			return nil, noColumn(f.Name)
		}
		received[i] = kafka.Fields[at]
		if !coerce.Assignable(f.Type, received[i].Type) { // what is not bytes is stored as text
			received[i].Type = asText(kafka.Column(at))
		}
	}
	return received, nil
}

// Truncate implements table.Writable.
func (*Table) Truncate(context.Context, table.PartitionSpec) error { return onlyAppends() }

func onlyAppends() error {
	return sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION", "Records can only be added to a Kafka topic.")
}

// savedColumns are those that Spark's DataFrame.write looks for. It passes over all others.
var savedColumns = []kafka.Column{
	kafka.KeyColumn, kafka.ValueColumn, kafka.TopicColumn, kafka.PartitionColumn, kafka.HeadersColumn,
}

// Sink implements table.Writable.
func (t *Table) Sink(_ context.Context, change table.Change) (source.Sink, error) {
	switch {
	case change.Overwrite:
		return nil, onlyAppends()
	case change.Columns == nil:
		return nil, sqlerr.NotImplemented("this way of writing to Kafka").
			WithHint("Create a table USING kafka, and INSERT INTO it.")
	}

	s := &sink{producer: t.producer, places: map[kafka.Column]int{}}
	if !change.IsSave { // the rows are to be the table's, whichever topic they came from
		s.producer.Topic = cmp.Or(s.producer.Topic, t.source.OnlyTopic())
	}
	for place, f := range slices.Backward(change.Columns) {
		column := kafka.Column(types.FindField(kafka.Fields, f.Name))
		switch {
		case change.IsSave && !slices.Contains(savedColumns, column):
		case column == kafka.TopicColumn && s.producer.Topic != "":
		case !holds(column, f.Type):
			return nil, wrongType(column, f.Type)
		default:
			s.places[column] = place
		}
	}
	if _, hasValue := s.places[kafka.ValueColumn]; !hasValue {
		return nil, sqlerr.New(errColumns.Class, "A Kafka record needs the column `value`.").
			WithHint("Make one, as with to_json(struct(*)) AS value.")
	}
	if _, hasTopic := s.places[kafka.TopicColumn]; !hasTopic && s.producer.Topic == "" {
		return nil, sqlerr.New(errColumns.Class, "A Kafka record needs the option topic, or a column of that name.")
	}
	t.sink = s
	return s, nil
}

type sink struct {
	producer kafka.Producer
	places   map[kafka.Column]int // among the columns of the rows
}

func (*sink) Operation() string { return "AppendData" }

func (s *sink) Begin(ctx context.Context) (source.Transaction, error) {
	tx, err := s.producer.NewTransaction(ctx, uuid.NewString())
	if err != nil {
		return nil, err
	}
	if err := reachAndBegin(tx); err != nil {
		tx.Close()
		return nil, err
	}
	return &transaction{Transaction: tx, sink: s}, nil
}

func reachAndBegin(tx *kafka.Transaction) error {
	if err := tx.Reach(); err != nil {
		return err
	}
	return tx.Begin()
}

// transaction implements source.Transaction.
type transaction struct {
	*kafka.Transaction
	sink      *sink
	lastTopic string // that was written to
}

func (tx *transaction) Write(rows *vec.Batch) error {
	records := make([]*kafka.Record, rows.Len)
	for row := range records {
		records[row] = &kafka.Record{Topic: tx.sink.producer.Topic, Partition: kafka.AnyPartition}
	}
	for column, place := range tx.sink.places {
		if err := fill(records, column, rows.Cols[place]); err != nil {
			return err
		}
	}
	for _, r := range records {
		if r.Topic == "" {
			return sqlerr.New("KAFKA_NULL_TOPIC_IN_DATA", "A row has no topic.").
				WithHint("Give each row one, or all the same with the option topic.")
		}
		tx.lastTopic = r.Topic
	}
	return tx.Send(records)
}

func fill(records []*kafka.Record, column kafka.Column, values *vec.Vector) error {
	for row, r := range records {
		value := values.Get(row)
		if value == nil {
			continue
		}
		if err := column.Set(r, value); err != nil {
			return err
		}
	}
	return nil
}

package topic

import (
	"context"
	"fmt"

	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// stretch is the offsets of a partition from one up to, but not including, another.
type stretch struct {
	kafka.Partition
	from, until int64
}

// snapshot is the stretches that a table's bounds stood for when its statement began.
type snapshot struct {
	table     *Table
	columns   []kafka.Column
	survey    kafka.Survey
	stretches []stretch
}

// Snapshot implements table.Table.
func (t *Table) Snapshot(ctx context.Context) (source.Snapshot, error) {
	columns, err := t.columns()
	if err != nil {
		return nil, err
	}
	if err := t.checkReadable(); err != nil {
		return nil, err
	}
	consumer, err := t.source.NewConsumer()
	if err != nil {
		return nil, err
	}
	defer consumer.Close()
	s := &snapshot{table: t, columns: columns}
	if err := s.resolve(ctx, consumer); err != nil {
		return nil, t.source.Explain(ctx, err)
	}
	return s, nil
}

func (t *Table) checkReadable() error {
	switch {
	case t.start.Names(kafka.Latest):
		return sqlerr.New(kafka.ErrInvalid.Class, "Only a stream can start at the latest offset.")
	case t.end.Names(kafka.Earliest):
		return sqlerr.New(kafka.ErrInvalid.Class, "A query cannot end at the earliest offset.")
	default:
		return t.source.CheckNotEmpty()
	}
}

func (s *snapshot) resolve(ctx context.Context, consumer *kafka.Consumer) (err error) {
	s.survey, err = consumer.Survey(ctx)
	if err != nil {
		return err
	}
	starts, err := consumer.Resolve(ctx, s.table.start.Or(kafka.Earliest))
	if err != nil {
		return err
	}
	ends, err := consumer.Resolve(ctx, s.table.end.Or(kafka.Latest))
	if err != nil {
		return err
	}
	for _, p := range kafka.Sorted(s.survey.Extents) {
		if err := s.add(p, starts[p], ends[p]); err != nil {
			return err
		}
	}
	return nil
}

// add keeps what a partition has between two offsets, which may be Earliest or Latest.
func (s *snapshot) add(p kafka.Partition, from, until int64) error {
	t, has := s.table, s.survey.Extents[p]
	if from == kafka.Latest { // no record is as late as the starting time
		return nil
	}
	// A time may find a record that has come since the survey.
	if t.start.IsTime {
		from = min(from, has.End)
	}
	if until == kafka.Latest || t.end.IsTime && until > has.End {
		until = has.End
	}
	from = has.At(from)

	switch {
	case from > until:
		return sqlerr.New("RESOLVED_START_OFFSET_GREATER_THAN_END_OFFSET",
			"In partition %d of %s, the query would start at the offset %d, after its end at %d.",
			p.Number, p.Topic, from, until)
	case from == until:
		return nil
	case from < has.First && t.source.FailOnLoss:
		return p.Lost(from)
	case until > has.End && t.source.FailOnLoss:
		return p.Lost(until - 1)
	case from < has.First || until > has.End:
		t.host.Warn(fmt.Sprintf("Of the offsets from %d up to %d, %s has only those from %d up to %d.",
			from, until, p, has.First, has.End))
	}
	if has.Visible < min(until, has.End) {
		t.host.Warn(fmt.Sprintf("%s is read up to the offset %d, where a transaction is still open.", p, has.Visible))
	}
	if there := (stretch{p, max(from, has.First), min(until, has.Visible)}); there.from < there.until {
		s.stretches = append(s.stretches, there)
	}
	return nil
}

func (s *snapshot) Schema() []types.Field { return s.table.def.Schema }

func (s *snapshot) offsets() (n int64) {
	for _, st := range s.stretches {
		n += st.until - st.from
	}
	return n
}

// guessedRecordBytes stands for a size that only reading would tell.
const guessedRecordBytes = 256

func (s *snapshot) Stats() source.Stats {
	rows := float64(s.offsets())
	return source.Stats{Rows: rows, Bytes: rows * guessedRecordBytes}
}

func (s *snapshot) Identity() string {
	t := s.table
	return fmt.Sprintf("kafka %s %s %v %v %t %t %s", s.survey.Cluster, t.source.Selection, t.start, t.end,
		t.source.CommittedOnly, t.source.FailOnLoss, types.Struct(t.def.Schema...).SQL())
}

func (s *snapshot) Version() string {
	version := fmt.Append(nil, s.survey.TopicIDs)
	for _, st := range s.stretches {
		version = fmt.Appendf(version, " %s:%d-%d", st.Partition, st.from, st.until)
	}
	return string(version)
}

package topic

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/source"
)

const (
	// morselOffsets is the most offsets of a morsel, unless that would make more than maxMorsels.
	// After compaction, a partition can have few records among very many offsets.
	morselOffsets = 200_000
	maxMorsels    = 4096
)

type scan struct {
	*snapshot
	ctx     context.Context
	fields  []int
	morsels []stretch
}

func (s *snapshot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	total := s.offsets()
	size := min(int64(s.table.maxMorsel), total/int64(s.table.minMorsels))
	size = max(size, total/maxMorsels, 1)

	var morsels []stretch
	for _, whole := range s.stretches {
		for from := whole.from; from < whole.until; from += size {
			morsels = append(morsels, stretch{whole.Partition, from, min(from+size, whole.until)})
		}
	}
	isExcluded := func(m stretch) bool { return request.Filter.Excludes(s.summarizer(m)) }
	return &scan{snapshot: s, ctx: ctx, fields: request.Columns(), morsels: slices.DeleteFunc(morsels, isExcluded)}, nil
}

// summarizer tells a filter what is known of a morsel's rows before they are read.
func (s *snapshot) summarizer(m stretch) func(column int) source.Summary {
	return func(column int) source.Summary {
		t := s.Schema()[column].Type
		switch s.columns[column] {
		case kafka.TopicColumn:
			return source.Summary{Type: t, Min: m.Topic, Max: m.Topic}
		case kafka.PartitionColumn:
			return source.Summary{Type: t, Min: m.Number, Max: m.Number}
		case kafka.OffsetColumn:
			return source.Summary{Type: t, Min: m.from, Max: m.until - 1}
		default:
			return source.Summary{}
		}
	}
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) NewReader() source.Reader {
	vectors := slice.Map(s.fields, func(column int) *vec.Vector { return vec.New(s.Schema()[column].Type) })
	return &reader{scan: s, vectors: vectors}
}

type reader struct {
	*scan
	consumer *kafka.Consumer // nil until the first morsel
	run      []*kafka.Record
	vectors  []*vec.Vector
}

func (r *reader) Open(morsel int) (err error) {
	if r.consumer == nil {
		r.consumer, err = r.table.source.NewConsumer()
		if err != nil {
			return err
		}
		r.consumer.Expect(r.survey)
	}
	m := r.morsels[morsel]
	r.consumer.Discard()
	r.consumer.Offsets = kafka.Offsets{m.Partition: m.from}
	r.consumer.Ends = kafka.Offsets{m.Partition: m.until}
	return nil
}

func (r *reader) Next(limit int) (n int, err error) {
	r.run, err = r.consumer.Read(r.ctx, limit)
	return len(r.run), err
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	records := r.run
	if rows != nil {
		records = slice.Map(rows, func(row int32) *kafka.Record { return r.run[row] })
	}
	column := r.columns[r.fields[i]]
	v := r.vectors[i].Reset(0)
	for _, record := range records {
		v.AppendValue(column.Of(record))
	}
	return v, nil
}

func (r *reader) Close() {
	if r.consumer != nil {
		r.consumer.Close()
	}
}

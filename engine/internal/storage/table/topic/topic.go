// Package topic is the table format of Kafka: a query reads its topics between two bounds, and an INSERT adds records.
package topic

import (
	"context"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Provider implements table.Provider. A table's Location holds no rows, but only the checkpoints of streaming queries.
type Provider struct{}

// Claims implements table.Provider.
func (Provider) Claims(_ context.Context, _ table.Host, d table.Definition) bool {
	return d.Format == kafka.Format
}

// Infer implements table.Provider.
func (p Provider) Infer(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	t, err := p.Open(ctx, host, d)
	if err != nil {
		return nil, err
	}
	return t, t.Check(ctx)
}

// Open implements table.Provider. It does not reach for the brokers.
func (Provider) Open(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	o := codec.NewOptions(d.Options)
	source, err := kafka.SourceOf(ctx, o)
	if err != nil {
		return nil, err
	}
	t := &Table{
		def:        d,
		host:       host,
		source:     source,
		start:      kafka.StartOf(o, source.Selection),
		end:        kafka.EndOf(o, source.Selection),
		minMorsels: kafka.Count(o, 1, "minPartitions"),
		maxMorsel:  kafka.Count(o, morselOffsets, "maxRecordsPerPartition"),
		producer:   kafka.ProducerOf(o, source.Cluster),
	}
	kafka.Count(o, 0, "maxOffsetsPerTrigger") // for FROM STREAM
	if unread := o.Unread(); len(unread) > 0 {
		return nil, sqlerr.NotImplemented("the option `%s` of Kafka", unread[0]).Suggesting(unread[0], o.Asked())
	}
	if d.Schema == nil {
		t.def.Schema = kafka.Schema(source.IncludesHeaders)
	}
	return t, o.Err()
}

// Table is some topics.
type Table struct {
	def  table.Definition
	host table.Host

	source                kafka.Source
	start, end            kafka.Bound
	minMorsels, maxMorsel int

	producer kafka.Producer
	sink     *sink // the last that was asked for
}

// Definition implements table.Table.
func (t *Table) Definition() table.Definition { return t.def }

// Check implements table.Table.
func (t *Table) Check(context.Context) error {
	if t.def.Partitioned > 0 {
		return sqlerr.NotImplemented("PARTITIONED BY for a Kafka table")
	}
	_, err := t.columns()
	return err
}

// columns returns the part of a record that each column holds.
func (t *Table) columns() ([]kafka.Column, error) {
	columns := make([]kafka.Column, len(t.def.Schema))
	for i, f := range t.def.Schema {
		at := types.FindField(kafka.Fields, f.Name)
		if at < 0 {
			return nil, noColumn(f.Name)
		}
		columns[i] = kafka.Column(at)
		if !holds(columns[i], f.Type) {
			return nil, wrongType(columns[i], f.Type)
		}
	}
	return columns, nil
}

// asText returns a column's type with STRING in the place of BINARY.
func asText(c kafka.Column) *types.Type {
	switch c {
	case kafka.KeyColumn, kafka.ValueColumn:
		return types.String
	case kafka.HeadersColumn:
		return kafka.HeadersOf(types.String)
	default:
		return kafka.Fields[c].Type
	}
}

// holds reports whether a type can be that of a column.
func holds(c kafka.Column, t *types.Type) bool {
	is := func(wanted *types.Type) bool { return strings.EqualFold(t.String(), wanted.String()) }
	return is(kafka.Fields[c].Type) || is(asText(c))
}

// errColumns has the class by which Spark refuses the columns of a write to Kafka.
var errColumns = &sqlerr.Error{Class: "_LEGACY_ERROR_TEMP_3080"}

func noColumn(name string) error {
	names := slice.Map(kafka.Fields, func(f types.Field) string { return f.Name })
	return sqlerr.New(errColumns.Class, "A Kafka record has no column `%s`, but only %s.",
		name, strings.Join(names, ", ")).
		WithHint("Name each column, as in SELECT to_json(struct(*)) AS value. from_json reads such a value.")
}

func wrongType(c kafka.Column, t *types.Type) error {
	wanted := kafka.Fields[c].Type.SQL()
	if c == kafka.KeyColumn || c == kafka.ValueColumn {
		wanted = "STRING or BINARY"
	}
	return sqlerr.New(errColumns.Class, "The column `%s` of a Kafka record must be %s, not %s.",
		kafka.Fields[c].Name, wanted, t.SQL())
}

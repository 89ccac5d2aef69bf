package parser

import (
	"maps"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
)

// hiveTable reads how a table without USING is stored. Either clause may be absent.
func (b *builder) hiveTable(s *statement.CreateTable, rows g.IRowFormatContext, file g.IStoredAsContext) {
	handler := ""
	if file != nil && file.BY() != nil {
		handler = b.String(file.Text(0))
	}
	switch log := serde.Log(handler, s.Properties); {
	case log != "":
		s.Storage.Format = log
	case rows != nil || file != nil:
		b.hiveStorage(&s.Storage, rows, file)
	}
}

// dropStandIns leaves only the name and the place of a table with a log, as Hive or Glue describes one that exists.
func dropStandIns(s *statement.CreateTable) {
	if s.Storage.Format != "" && !s.Storage.Hive && s.Storage.Location != "" {
		s.Columns, s.PartitionedBy, s.Buckets = nil, nil, nil
		s.Properties, s.Comment = nil, ""
	}
}

func (b *builder) hiveStorage(storage *statement.Storage, rows g.IRowFormatContext, file g.IStoredAsContext) {
	storage.Hive = true
	var classes serde.Classes
	var place syntax.Tree = rows
	switch {
	case file == nil:
	case file.BY() != nil:
		b.NotImplemented(file, "the storage handler %s", b.String(file.Text(0)))
	case file.Name() != nil:
		storage.Format = b.storedAs(file.Name(), rows)
	default:
		classes = serde.Classes{Input: b.String(file.Text(0)), Output: b.String(file.Text(1))}
		place = file
	}

	switch {
	case rows == nil:
	case rows.SERDE() != nil:
		classes.SerDe = b.String(rows.GetSerde())
		maps.Copy(storage.Options, b.properties(rows.Properties()))
		delete(storage.Options, "path") // in which Spark repeats the location
	default:
		classes.SerDe = lazySimple.SerDe
		b.delimiters(storage.Options, rows)
	}
	if storage.Format != "" && storage.Format != serde.LazySimple {
		return
	}
	format, err := classes.Format()
	if err != nil {
		syntax.Fail(sqlerr.From(err).At(b.Span(place)))
	}
	storage.Format = format
}

var lazySimple, _ = serde.Of(serde.LazySimple)

// storedAs returns the format of a name such as PARQUET. Only that of text leaves room for a ROW FORMAT.
func (b *builder) storedAs(name g.INameContext, rows g.IRowFormatContext) string {
	format := strings.ToLower(b.Name(name))
	switch {
	case format == "jsonfile" && rows == nil:
		return serde.JSON
	case format == serde.LazySimple || rows == nil:
	case rows.SERDE() == nil:
		b.notAllowed(rows, "ROW FORMAT DELIMITED for anything but TEXTFILE")
	default:
		// Hive and Athena take a SerDe that says the same again.
		own, _ := serde.Of(format)
		if own.SerDe != "" && own.SerDe != b.String(rows.GetSerde()) {
			b.Reject(rows, "_LEGACY_ERROR_TEMP_0035", "STORED AS %s has a SerDe of its own.", strings.ToUpper(format))
		}
	}
	return format
}

// delimiters adds ROW FORMAT DELIMITED to some options, under Hive's keys.
func (b *builder) delimiters(options statement.Properties, rows g.IRowFormatContext) {
	if lines := rows.GetLines(); lines != nil && b.String(lines) != "\n" {
		b.Reject(lines, "_LEGACY_ERROR_TEMP_0064", `Lines can only be terminated by '\n'.`)
	}
	for key, text := range map[string]g.ITextContext{
		"field.delim": rows.GetFields(), "escape.delim": rows.GetEscape(), "collection.delim": rows.GetItems(),
		"mapkey.delim": rows.GetKeys(), "line.delim": rows.GetLines(), "serialization.null.format": rows.GetNull(),
	} {
		if text != nil {
			options[key] = b.String(text)
		}
	}
}

func (b *builder) loadData(t *g.LoadDataContext) statement.Statement {
	s := &statement.LoadData{
		Table:     b.name(t.QualifiedName()),
		Path:      b.String(t.Text()),
		IsLocal:   t.LOCAL() != nil,
		Overwrite: t.OVERWRITE() != nil,
		Partition: b.partition(t.PartitionSpec()),
	}
	for _, value := range s.Partition {
		if value.Dynamic {
			b.Reject(t.PartitionSpec(), "INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE",
				"The partition column %s needs a value.", value.Column)
		}
	}
	return s
}

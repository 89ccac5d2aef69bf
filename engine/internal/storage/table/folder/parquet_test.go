package folder_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// Spark 4.1.2 wrote the fixture in its legacy calendar and the zone America/New_York, with timestamps as INT96.
func TestTheLegacyCalendar(t *testing.T) {
	legacy := map[string]string{"t.parquet": string(must(os.ReadFile("testdata/legacy.parquet")))}
	const times = "1066-10-14 09:00:00\n1850-02-03 04:05:06\n9999-12-31 00:00:00"
	for sql, want := range map[string]string{
		"SELECT string(d) AS v FROM 't.parquet'":         "1066-10-14\n1850-02-03\n9999-12-31",
		"SELECT string(t) AS v FROM parquet.`t.parquet`": times,
		"SELECT string(a[0].t) AS v FROM 't.parquet'":    times,

		"SELECT string(a[0].d) AS v FROM 't.parquet' WHERE d = DATE '1066-10-14'": "1066-10-14",
	} {
		table, told := read(t, legacy, "SET TIME ZONE 'America/New_York'", sql)
		check(t, sql, table, told, "v string\n"+want, "")
	}
}

func TestTheCalendarOfAFileThatRecordsNone(t *testing.T) {
	for mode, want := range map[string][2]string{
		"CORRECTED": {"d date\n1066-10-20"},
		"legacy":    {"d date\n1066-10-14"},
		"EXCEPTION": {"INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "datetimeRebaseMode"},
	} {
		table, told := read(t, nil,
			"%export t.parquet SELECT DATE '1066-10-20' AS d",
			"SELECT * FROM read_files('t.parquet', datetimeRebaseMode => '"+mode+"')",
		)
		check(t, mode, table, told, want[0], want[1])

		table, told = read(t, nil,
			"%export t.parquet SELECT DATE '1066-10-20' AS d",
			"SET spark.sql.parquet.datetimeRebaseModeInRead = "+mode,
			"SELECT * FROM parquet.`t.parquet`",
		)
		check(t, mode+", as a setting", table, told, want[0], want[1])
	}
}

func TestNanosecondsAreReadOnlyIfNoneIsLost(t *testing.T) {
	nanos := &arrow.TimestampType{Unit: arrow.Nanosecond}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "whole", Type: nanos, Nullable: true}, {Name: "fine", Type: arrow.ListOf(nanos)},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema,
		strings.NewReader(`[{"whole": 2000, "fine": [1999]}, {"whole": null, "fine": []}]`))
	must(0, err)
	var asParquet, asArrow bytes.Buffer
	for _, w := range []interface {
		Write(arrow.RecordBatch) error
		Close() error
	}{
		must(pqarrow.NewFileWriter(schema, &asParquet, nil, pqarrow.DefaultWriterProps())),
		ipc.NewWriter(&asArrow, ipc.WithSchema(schema)),
	} {
		must(0, w.Write(batch))
		must(0, w.Close())
	}

	for name, content := range map[string]string{"t.parquet": asParquet.String(), "t.arrows": asArrow.String()} {
		for sql, want := range map[string][2]string{
			"SELECT string(max(whole)) AS v FROM 'FILE'": {"v string\n1970-01-01 00:00:00.000002"},
			"SELECT fine FROM 'FILE'":                    {"FAILED_READ_FILE.NO_HINT", "truncateNanoseconds"},
			"SELECT string(explode) AS v FROM read_files('FILE', truncateNanoseconds => true), " +
				"LATERAL explode(fine) AS e(explode)": {"v string\n1970-01-01 00:00:00.000001"},
		} {
			table, told := read(t, map[string]string{name: content}, strings.ReplaceAll(sql, "FILE", name))
			check(t, name+": "+sql, table, told, want[0], want[1])
		}
	}
}

func TestAFileWithNaNRecordsNoRangeThatLeavesItOut(t *testing.T) {
	for value, wantRange := range map[string]bool{"double('NaN')": false, "2D": true} {
		table, told := read(t, nil,
			"%export t.parquet SELECT id, struct(if(id = 1, "+value+", 0D) AS x) AS s FROM range(3)",
			"SELECT id FROM 't.parquet' WHERE s.x > 1",
		)
		check(t, value, table, told, "id bigint\n1", "")
		group := must(file.NewParquetReader(bytes.NewReader(must(os.ReadFile("t.parquet"))))).MetaData().RowGroup(0)
		for leaf := range group.NumColumns() {
			stats := must(must(group.ColumnChunk(leaf)).Statistics())
			if stats.HasMinMax() != (wantRange || stats.Type() != format.Types.Double) {
				t.Errorf("%s: column %d has a range: %t", value, leaf, stats.HasMinMax())
			}
		}
	}
}

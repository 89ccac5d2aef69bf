package folder_test

import (
	"bytes"
	"os"
	"testing"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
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

package orc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/test/formattest"
	"matchbook/engine/test/sqltest"
)

// Spark 4.1.2 wrote the fixtures: version11.orc with LZO and version12.orc with zlib from rows.sql, los_angeles.orc
// on a machine in that zone, and hive.orc through Hive's code. pyarrow wrote instant.orc and union.orc.
func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func plain(t testing.TB) orc.Format {
	return orc.New(formattest.Job(t), codec.NewOptions(nil), datetime.SystemZone())
}

// written returns the file that Matchbook makes of a query.
func written(t testing.TB, options, query string) []byte {
	folder := t.TempDir()
	insert := fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING orc OPTIONS (%s) %s", folder, options, query)
	sqltest.Answer(t, sqltest.Open(t, sqltest.Default), insert)
	paths, _ := filepath.Glob(folder + "/*.orc")
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return content
}

const uncompressed = "compression 'none'"

// retailed returns an uncompressed file with its tail changed.
func retailed(t testing.TB, content []byte, change func(*meta.PostScript, *meta.Footer)) []byte {
	scriptStart := len(content) - 1 - int(content[len(content)-1])
	script, _ := meta.ParsePostScript(content[scriptStart : len(content)-1])
	footerStart := scriptStart - int(script.FooterLength)
	footer, err := meta.ParseFooter(content[footerStart:scriptStart])
	if err != nil {
		t.Fatal(err)
	}
	change(&script, &footer)
	script.FooterLength = int64(len(footer.Encode()))
	return slices.Concat(content[:footerStart], footer.Encode(), script.Encode(), []byte{byte(len(script.Encode()))})
}

func check(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}
}

func TestEveryEncodingGivesTheRowsThatWereWritten(t *testing.T) {
	rows := string(fixture(t, "rows.sql"))
	files := map[string][]byte{"0.11": fixture(t, "version11.orc"), "0.12": fixture(t, "version12.orc")}
	for _, options := range []string{
		"compression 'zstd'",
		"compression 'none', orc.row.index.stride 1001",
		"compression 'snappy', orc.row.index.stride 7, orc.compress.size 300, orc.stripe.row.count 3000",
		"compression 'zlib', orc.create.index false",
		"compression 'lz4', orc.stripe.row.count 500",
		"orc.compress 'BROTLI'",
	} {
		files[options] = written(t, options, rows)
	}
	s := sqltest.Open(t, sqltest.Default)
	for name, content := range files {
		path := filepath.Join(t.TempDir(), "000000_0")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, query := range []string{
			"SELECT * FROM %s",
			"SELECT * FROM %s WHERE id IN (5, 3100, 3499)",     // which seeks by the index
			"SELECT * FROM %s WHERE id %% 1700 = 1699",         // which skips without it
			"SELECT * FROM %s WHERE word = 'k3' AND price > 7", // which picks among rows
			"SELECT list.y, size(list) FROM %s WHERE tiny IS NULL AND day < DATE '1550-01-01' AND NOT flag",
			"SELECT list[1].x, explode(list.x) FROM %s WHERE id < 20", // the fields of a NULL
			"SELECT count(*), sum(size(list)) FROM %s WHERE huge > 0 AND ratio < 0.2 AND note >= 'é9'",
		} {
			got := sqltest.Answer(t, s, fmt.Sprintf(query, "'"+path+"'"))
			if !slices.Equal(got, sqltest.Answer(t, s, fmt.Sprintf(query, "("+rows+")"))) {
				t.Errorf("%s: %s gives %.500s", name, query, strings.Join(got, "\n"))
			}
		}
	}
}

func TestStatisticsRuleOutStripesAndRowGroups(t *testing.T) {
	const rows = `SELECT id, named_struct('s', format_string('%05d', id)) AS nest,
	  if(id = 4200, double('NaN'), id) AS x, id / 10BD AS n,
	  if(id < 6000, NULL, id > 8000) AS flag, timestamp_seconds(id * 86400) AS at FROM range(9000)`
	content := written(t, uncompressed+", orc.stripe.row.count 3000, orc.row.index.stride 1000", rows)
	ofOldHive := retailed(t, content, func(s *meta.PostScript, f *meta.Footer) { s.WriterVersion, f.Writer = 0, 0 })
	between := func(column int, least, greatest any, path ...string) source.Predicate {
		return source.Predicate{Op: source.Between, Column: column, Min: least, Max: greatest, Path: path}
	}
	for name, c := range map[string]struct {
		content      []byte
		filter       source.Predicate
		first, count int
	}{
		"a number":      {content, between(0, int64(4100), int64(4200)), 4000, 1000},
		"a field":       {content, between(1, "08500", nil, "s"), 8000, 1000},
		"NaN":           {content, between(2, 1e9, nil), 4000, 1000},
		"a flag":        {content, between(4, true, true), 8000, 1000},
		"NULL":          {content, source.Predicate{Op: source.IsNotNull, Column: 4}, 6000, 3000},
		"a time":        {content, between(5, 1500*datetime.Day, 1600*datetime.Day), 1000, 1000},
		"an old writer": {ofOldHive, between(0, int64(4100), int64(4200)), 0, 9000},
	} {
		got, err := formattest.Read(plain(t), formattest.File(c.content), nil, c.filter)
		if err != nil || len(got) != c.count {
			t.Fatalf("%s: %d rows, %v", name, len(got), err)
		}
		if got[0].Position != int64(c.first) || !strings.HasPrefix(got[0].Text, fmt.Sprint(c.first, "|")) {
			t.Errorf("%s: the first is %v", name, got[0])
		}
	}
}

func TestATimestampIsWhatItsWritersClockShowed(t *testing.T) {
	const shown = "1500-03-01 01:02:03\n1850-01-01 12:00:00.25\n1969-07-20 13:17:40.5\n" +
		"2024-01-15 08:00:00.000001\n2024-07-15 08:00:00"
	content := fixture(t, "los_angeles.orc")
	check(t, formattest.Text(plain(t), content, nil), shown)
	check(t, formattest.Text(plain(t), content, formattest.Columns(t, "t TIMESTAMP_NTZ")), shown)

	for name, hours := range map[string]int{"Asia/Tokyo": 9, "America/Los_Angeles": -7} {
		zone, _ := datetime.LoadZone(name)
		rows, err := formattest.Read(orc.New(formattest.Job(t), codec.NewOptions(nil), zone),
			formattest.File(content), nil, source.Always)
		if err != nil {
			t.Fatal(err)
		}
		instant := time.Date(2024, 7, 15, 8-hours, 0, 0, 0, time.UTC)
		check(t, rows[4].Text, datetime.FormatTimestamp(instant.UnixMicro(), datetime.SystemZone()))
	}
}

func TestTheSecondsAround1970(t *testing.T) {
	micros := []int64{-1_000_001, -1_000_000, -999_001, -500_000, -1, 0, 1, 3599_500_000, 50399_500_000}
	var listed, want []string
	for _, n := range micros {
		listed = append(listed, strconv.FormatInt(n, 10))
		want = append(want, datetime.FormatTimestamp(n, datetime.SystemZone()))
	}
	content := written(t, uncompressed, "SELECT timestamp_micros(explode) FROM explode(array("+
		strings.Join(listed, ", ")+")) AS t(explode)")
	check(t, formattest.Text(plain(t), content, nil), strings.Join(want, "\n"))

	last := datetime.FormatTimestamp(-500_000, datetime.SystemZone())
	if got := formattest.Text(plain(t), fixture(t, "instant.orc"), nil); !strings.HasSuffix(got, last) {
		t.Errorf("pyarrow's are %s", got)
	}
}

// The answers are Spark's.
func TestColumnsAreConvertedToTheirDeclaredTypes(t *testing.T) {
	content := written(t, uncompressed, `SELECT 300 i, 1.1F f, 2.7D d, 12.340 n, ' 12' blank, '12' s, true b,
	  DATE '2020-01-02' day, X'4142' bytes, INTERVAL '1-2' YEAR TO MONTH months, named_struct('x', 1, 'y', 'a') pair`)
	for columns, want := range map[string]string{
		"i TINYINT, f DOUBLE, d INT, n DECIMAL(4, 1), blank INT, s INT": "NULL|1.100000023841858|2|12.3|NULL|12",
		"I BIGINT, f STRING, n STRING":                                  "300|1.100000023841858|12.34",
		"b STRING, day STRING, bytes STRING":                            "TRUE|2020-01-02|41 42",
		"i DECIMAL(2, 0), b INT, day TIMESTAMP, months INT":             "NULL|1|2020-01-02 00:00:00|14",
		"pair STRUCT<y: STRING, z: INT, X: BIGINT>":                     "{a, null, 1}",
		"pair INT": "FAILED_READ_FILE.NO_HINT The file tested cannot be read: " +
			"its column `pair` holds STRUCT<x: INT, y: STRING>, which cannot be read as INT.",
	} {
		check(t, formattest.Text(plain(t), content, formattest.Columns(t, columns)), want)
	}
}

func TestHivesFiles(t *testing.T) {
	check(t, formattest.Text(plain(t), fixture(t, "hive.orc"), nil), "a  |b ")

	nameless := written(t, uncompressed, "SELECT 1 AS _col0, 1.25 AS _col1")
	check(t, formattest.Text(plain(t), nameless, formattest.Columns(t, "b INT, a DOUBLE, added INT")), "1|1.25")
	check(t, formattest.Text(plain(t), nameless, formattest.Columns(t, "_col1 DOUBLE")), "1.25")
	if got := formattest.Text(plain(t), nameless, formattest.Columns(t, "a INT")); !strings.Contains(got, "position") {
		t.Errorf("too few columns give %s", got)
	}

	undeclared := retailed(t, nameless, func(_ *meta.PostScript, f *meta.Footer) {
		f.Types[2].Precision, f.Types[2].Scale = 0, 0
	})
	check(t, formattest.Text(plain(t), undeclared, nil), "1|1.2500000000")
}

func TestOnlyAUnionItselfCannotBeRead(t *testing.T) {
	content := fixture(t, "union.orc")
	check(t, formattest.Text(plain(t), content, formattest.Columns(t, "a BIGINT")), "1\n2")
	check(t, formattest.Text(plain(t), content, nil), "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE "+
		"The column `u` of tested holds a union, which Spark cannot read either.")
}

func TestMappedColumnsAreFoundByTheirIDs(t *testing.T) {
	without := written(t, uncompressed,
		"SELECT 1 a, array(named_struct('x', 2, 'y', 3)) b, DATE '1500-01-01' c, TIMESTAMP '2024-05-06 07:08:09' d")
	content := retailed(t, without, func(_ *meta.PostScript, f *meta.Footer) {
		f.IsProleptic = false
		for id := 1; id < len(f.Types); id++ {
			f.Types[id].Attributes = map[string]string{meta.IcebergID: strconv.Itoa(id)}
		}
	})
	id := func(id int32, parts ...format.StoredField) format.StoredField {
		return format.StoredField{ID: id, ByID: true, Parts: parts}
	}
	columns := formattest.Columns(t, "a ARRAY<STRUCT<x: BIGINT, y: INT>>, b BIGINT, c INT, day DATE, at TIMESTAMP_NTZ")
	mapped := plain(t).Mapped(columns, format.Mapping{id(2, id(3, id(5), id(98))), id(1), id(99), id(6), id(7)})
	shown := datetime.FormatTimestamp(time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC).UnixMicro(), datetime.SystemZone())
	check(t, formattest.Text(mapped, content, columns), "[{3, null}]|1|1500-01-01|"+shown)
	stored, ids, _ := plain(t).Stored(formattest.File(content))
	check(t, fmt.Sprint(stored[3].Type, ids[1].Part(0).Part(1)), "timestamp_ntz {y 5 true []}")
	if got := formattest.Text(mapped, without, columns); !strings.Contains(got, "by their ids") {
		t.Errorf("a file without ids gives %s", got)
	}
}

func TestAScanNamesOnlyTheBytesOfItsColumns(t *testing.T) {
	content := written(t, uncompressed, "SELECT id % 2 AS small, md5(string(id)) AS large FROM range(1000)")
	part, err := plain(t).Open(formattest.File(content), formattest.Columns(t, "small BIGINT"))
	if err != nil {
		t.Fatal(err)
	}
	var size int64
	for _, r := range format.RangesOf(part.Scan(format.EveryColumn(part)), 0) {
		size += r.End - r.Start
	}
	if size < 1000/4 || size > 1000 {
		t.Errorf("%d bytes of %d", size, len(content))
	}
}

func FuzzDamagedORC(f *testing.F) {
	rows := strings.Replace(string(fixture(f, "rows.sql")), "3500", "40", 1)
	rows = strings.Replace(rows, "SELECT", "SELECT timestamp_micros(id * 1001) AS at,", 1)
	formattest.FuzzDamage(f, plain(f),
		written(f, uncompressed+", orc.create.index false", rows),
		written(f, uncompressed+", orc.stripe.row.count 30", rows),
		written(f, "compression 'zstd'", rows),
		fixture(f, "version11.orc"),
		fixture(f, "version12.orc"),
	)
}

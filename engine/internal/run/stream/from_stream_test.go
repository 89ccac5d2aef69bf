package stream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSpellingsOfFromStream(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE t (n INT) USING parquet LOCATION 'DIR/t'", "INSERT INTO t VALUES (1), (2)",
		"CREATE STREAM defined USING parquet OPTIONS (path 'DIR/t')",
		"CREATE TEMPORARY VIEW v AS SELECT * FROM STREAM t")
	for _, source := range []string{
		"STREAM t", "stream default.t x", "STREAM(t)", "STREAM (t) AS x(n)", "STREAM t AS stream",
		"STREAM t WHERE true", "STREAM t WITH (maxFilesPerTrigger 1) x", "STREAM(t) WITH (maxBytesPerTrigger = '1k')",
		"STREAM IDENTIFIER('default.t')", "STREAM defined", "STREAM(defined) WITH (maxFilesPerTrigger 1)", "STREAM v",
		"STREAM parquet.`DIR/t`", "STREAM 'DIR/t'", "STREAM('DIR/t') x", "STREAM read_files('DIR/t')",
		"STREAM(read_files('DIR/t', format => 'parquet', maxFilesPerTrigger => 1)) x",
		"STREAM read_files('DIR/t') WITH (maxFilesPerTrigger 1)", "STREAM t JOIN range(5) ON n = id",
	} {
		sql := "SELECT sum(n) FROM " + source
		u.equal(source+": "+u.onceIn(sql), source+": 3")
		r, err := u.try("CREATE TABLE copy AS " + strings.Replace(sql, "sum(n)", "n", 1))
		u.fails("STREAM_HAS_NO_END", r, err)
	}
}

// onceIn is once for a query that names DIR.
func (u user) onceIn(sql string) string {
	u.Helper()
	return u.once(strings.ReplaceAll(sql, "DIR", u.dir))
}

func TestATableMayBeCalledStream(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE stream (n INT, ok BOOLEAN)", "INSERT INTO stream VALUES (1, true)")
	for _, sql := range []string{
		"SELECT n FROM stream", "SELECT s.n FROM stream s", "SELECT s.n FROM stream AS s",
		"SELECT a FROM stream s(a, b)", "SELECT n FROM stream WHERE ok",
		"SELECT n FROM stream s WHERE ok", "SELECT n FROM stream JOIN range(1)",
		"SELECT n FROM stream LIMIT 1", "FROM stream SELECT n", "SELECT stream.id FROM range(1, 2) stream",
		"WITH stream AS (SELECT 1 AS n) SELECT s.n FROM stream s", "SELECT watermark.n FROM stream AS watermark",
		"WITH RECURSIVE stream AS (SELECT 0 AS n UNION ALL SELECT s.n + 1 FROM stream s WHERE n < 1) " +
			"SELECT max(n) FROM stream",
	} {
		u.equal(u.sql(sql), "1")
	}
	u.sql("CREATE TABLE d (n INT) USING delta",
		"MERGE INTO d USING stream s ON d.n = s.n WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)")
	u.equal(u.sql("TABLE d"), "1")
	u.equal(u.once("SELECT n FROM STREAM stream"), "1")
}

func TestWhatCannotFollowStream(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE t (ts TIMESTAMP, n INT)", "CREATE VIEW v AS TABLE t")
	const delay = " DELAY OF INTERVAL 1 SECOND"
	for source, class := range map[string]string{
		"STREAM absent":                                             "TABLE_OR_VIEW_NOT_FOUND",
		"STREAM v":                                                  "UNSUPPORTED_STREAMING_OPERATION",
		"STREAM range(3)":                                           "UNSUPPORTED_STREAMING_OPERATION",
		"STREAM iceberg.`/nowhere`":                                 "NOT_IMPLEMENTED",
		"STREAM t WITH (latestFirst true)":                          "NOT_IMPLEMENTED",
		"STREAM t WITH (maxBytesPerTrigger 'much')":                 "INVALID_OPTIONS.INVALID_VALUE",
		"STREAM t WATERMARK n" + delay:                              "EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
		"STREAM t WATERMARK timestamp(n)" + delay:                   "REQUIRES_EXPLICIT_NAME_IN_WATERMARK_CLAUSE",
		"STREAM read_files('x', a => 1) WITH (A 2)":                 "DUPLICATE_KEY",
		"STREAM table_changes('t', 0)":                              "DELTA_TABLE_ONLY_OPERATION",
		"STREAM t WITH (versionAsOf 0)":                             "UNSUPPORTED_FEATURE.TIME_TRAVEL",
		"(STREAM t WATERMARK ts" + delay + ") WATERMARK ts" + delay: "UNSUPPORTED_STREAMING_OPERATION",
		"(SELECT max(ts) ts FROM STREAM t) WATERMARK ts" + delay:    "UNSUPPORTED_STREAMING_OPERATION",
	} {
		t.Run(source, func(t *testing.T) { user{t, u.Session, u.dir}.refuses(class, "q", "SELECT * FROM "+source) })
	}
}

func TestAWatermarkInTheQueryClosesWindows(t *testing.T) {
	const delay = " DELAY OF INTERVAL 10 SECONDS "
	for _, source := range []string{
		"STREAM t WATERMARK ts" + delay + "x",
		"STREAM(t) WATERMARK timestamp_seconds(n) AS at" + delay + "x(ts, other, n)",
		"(SELECT timestamp_seconds(n) AS ts, n FROM STREAM t) WATERMARK ts" + delay,
		"(SELECT * FROM STREAM t WHERE n % 2 = 0 UNION ALL SELECT * FROM patient WHERE n % 2 = 1) WATERMARK ts" + delay,
		"patient WATERMARK ts" + delay,
	} {
		u := newUser(t, t.TempDir())
		u.sql("CREATE TABLE t (ts TIMESTAMP, n INT) USING parquet LOCATION 'DIR/t'", "CREATE TABLE out (at INT, n INT)",
			"CREATE STREAM patient (ts TIMESTAMP, n INT) WATERMARK ts DELAY OF INTERVAL 1 DAY "+
				"USING parquet OPTIONS (path 'DIR/t')")
		load := func(seconds string) string {
			u.sql("INSERT INTO t SELECT timestamp_seconds(col), col FROM explode(array(" + seconds + "))")
			u.once("INSERT INTO out SELECT int(window.start), sum(n) FROM " + source +
				" WHERE n < 130 GROUP BY window(ts, '1 minute')")
			return u.sql("TABLE out")
		}
		u.equal(load("1, 2, 69"), "")
		u.equal(load("3, 70"), "0\t6")
		u.equal(load("4, 130"), "0\t6\n60\t139")
		u.equal(u.status("q", "late"), "1")
	}
}

func TestAWatermarkOfATableChangesNoRow(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.equal(u.sql("SELECT * FROM range(1) WATERMARK timestamp('2025-01-01') AS at DELAY OF INTERVAL 1 DAY"),
		"2025-01-01 00:00:00\t0")
	const timed = "range(%d, 3) WATERMARK timestamp_seconds(id) AS at DELAY OF INTERVAL 1 DAY"
	u.equal(u.sql(fmt.Sprintf("SELECT count(*) FROM "+timed+" a JOIN "+timed+" b ON a.at < b.at", 0, 1)), "3")
}

func TestTwoStreamsEachHaveTheirWatermark(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE a AS SELECT 1 AS k, 10 AS n", "CREATE TABLE b AS SELECT 1 AS k, 20 AS n",
		"CREATE TABLE out (first INT, second INT)")
	const timed = " WATERMARK timestamp_seconds(n) AS at DELAY OF INTERVAL 5 SECONDS "
	load := func() string {
		u.once("INSERT INTO out SELECT x.n, y.n FROM STREAM a" + timed + "x LEFT JOIN STREAM b" + timed +
			"y ON x.k = y.k AND y.at BETWEEN x.at AND x.at + INTERVAL 1 MINUTE")
		return u.sql("TABLE out")
	}
	u.sql("INSERT INTO a VALUES (2, 11), (3, 500)")
	u.equal(load(), "10\t20")
	u.sql("INSERT INTO b VALUES (4, 400)")
	u.equal(load(), "10\t20\n11\tNULL")
}

func TestTheStreamOfAPlainTable(t *testing.T) {
	for _, storage := range []string{
		"USING parquet", "USING orc", "USING avro", "USING json", "USING csv OPTIONS (header true, compression 'gzip')",
		"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' STORED AS TEXTFILE", "USING xml OPTIONS (rowTag 'r')",
	} {
		u := newUser(t, t.TempDir())
		u.sql("CREATE TABLE t (n INT, code CHAR(2), day STRING) "+storage+" PARTITIONED BY (day)",
			"CREATE TABLE out (n INT, code STRING, day STRING)")
		const load = "INSERT INTO out SELECT * FROM STREAM t"
		u.once(load)
		u.sql("INSERT INTO t VALUES (1, 'a', '01'), (2, 'bc', NULL)")
		u.once(load)
		u.sql("INSERT INTO t VALUES (3, NULL, '01')")
		u.once(load)
		u.equal(u.sql("TABLE out"), u.sql("TABLE t"))
	}
}

func TestRowsTellOfTheirFiles(t *testing.T) {
	for _, source := range []string{"s", "STREAM read_files('DIR/in')", "STREAM csv.`DIR/in` WITH (header true)"} {
		in := newInbox(t, ", header true")
		in.sql("CREATE TABLE told (id INT, about STRING)")
		load := "INSERT INTO told SELECT int(id), concat_ws(' ', input_file_name(), x._metadata.file_name, " +
			"_metadata.file_size, input_file_block_start(), _metadata.file_block_length) FROM " + source + " x"
		in.add("a.csv", "id,word\n1,a\n")
		in.onceIn(load)
		in.add("a.csv", "2,b\n")
		in.onceIn(load)
		in.equal(in.sql("TABLE told"),
			fmt.Sprintf("1\tfile://%[1]s a.csv 12 0 12\n2\tfile://%[1]s a.csv 16 12 4", in.path("a.csv")))
	}

	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE t USING parquet AS SELECT id, now() AS ts FROM range(3)", "CREATE STREAM ticks USING rate")
	for _, sql := range []string{
		"SELECT id, _metadata FROM %s t",
		"SELECT x._metadata.row_index FROM %s t WATERMARK ts AS at DELAY OF INTERVAL 1 DAY x",
		"SELECT input_file_name(), count(*) FROM %s t GROUP BY 1",
		"WITH c AS (SELECT * FROM %s t WHERE id > 0) SELECT id, input_file_name() FROM c",
	} {
		u.equal(u.once(fmt.Sprintf(sql, "STREAM")), u.sql(fmt.Sprintf(sql, "")))
	}
	u.refuses("UNRESOLVED_COLUMN.WITH_SUGGESTION", "q", "SELECT _metadata FROM ticks")
	u.equal(u.once("SELECT length(input_file_name()) FROM ticks"), "0")
}

func TestALaterFileMustFitTheInferredColumns(t *testing.T) {
	const misfit, unknown = "CANNOT_MERGE_SCHEMAS", "UNKNOWN_FIELD_EXCEPTION.NEW_FIELDS_IN_FILE"
	const csv, json = "n,x,day\n1,1.5,2025-01-01\n", `{"n": 1, "s": {"x": 1.5}}` + "\n"
	for name, c := range map[string]struct{ first, later, text, options, failure string }{
		"another order and separator": {first: "a.csv", later: "b.csv", text: "day;x;n\n2025-01-02;2,5;2\n"},
		"empty and absent columns":    {first: "a.csv", later: "b.csv", text: "n,x\n2,\n3,\n"},
		"a long number as a double":   {first: "a.csv", later: "b.csv", text: "n,x\n2,3000000000\n"},
		"a document":                  {first: "a.json", later: "b.json", text: "[\n{\"s\": {\"x\": null}}\n]"},
		"a hinted column": {
			first: "a.csv", later: "b.csv", text: "n,x\n007,1\n", options: ", schemaHints => 'n INT'",
		},
		"a fraction":       {"a.csv", "b.csv", "n,x\n2.5,1\n", "", misfit},
		"a code":           {"a.csv", "b.csv", "n,x\n007,1\n", "", misfit},
		"too many digits":  {"a.csv", "b.csv", "n,x\n2,9007199254740993\n", "", misfit},
		"a time of day":    {"a.csv", "b.csv", "n,day\n2,2025-01-02 10:00:00\n", "", misfit},
		"an added line":    {"a.csv", "a.csv", "2.5,1,2025-01-02\n", "", misfit},
		"a nested text":    {"a.json", "b.json", `{"s": {"x": "1"}}`, "", misfit},
		"a folder's value": {"k=1/a.csv", "k=01/b.csv", csv, "", misfit},
		"a new column":     {"a.csv", "b.csv", "n,y\n2,3\n", "", unknown},
		"a new field":      {"a.json", "b.json", `{"s": {"y": 1}}`, "", unknown},
		"another format":   {"a.csv", "b.json", json, "", "DATA_SOURCE_NOT_FOUND"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := newInbox(t, "")
			in.add(c.first, map[string]string{".csv": csv, ".json": json}[filepath.Ext(c.first)])
			source := "read_files('" + in.path("") + "'" + c.options + ")"
			in.start("FROM STREAM " + source)
			in.eventually(in.sql("FROM " + source))
			if c.later == c.first {
				in.add(c.later, c.text)
			} else {
				in.deliver(c.later, c.text)
			}
			if c.failure == "" {
				in.eventually(in.sql("FROM " + source))
				return
			}
			in.awaitFailure(c.failure)
			if c.failure == misfit || c.failure == unknown {
				in.equal(in.once("FROM STREAM "+source), in.sql("FROM "+source))
			}
		})
	}
}

// deliver puts a file in the inbox whole, as one that its writer finished long ago.
func (in inbox) deliver(name, text string) {
	in.add(".next", text)
	in.check(os.Chtimes(in.path(".next"), time.Time{}, time.Now().Add(-time.Minute)))
	in.check(os.MkdirAll(filepath.Dir(in.path(name)), 0o777))
	in.rename(".next", name)
}

func (u user) awaitFailure(class string) {
	u.Helper()
	u.await(class, func() bool { return strings.Contains(u.must(u.Streams(u.Context())).TSV(), class) })
}

func TestAddedLinesAreReadAsTheirWholeFileSuggests(t *testing.T) {
	in := newInbox(t, "")
	in.sql("CREATE TABLE sales (day DATE, amount DOUBLE)")
	const load = "INSERT INTO sales FROM STREAM read_files('DIR/in')"
	in.add("a.csv", "Sales of January\n\nday;amount\n31/01/2025;1.234,5\n30/01/2025;2,25\n")
	in.onceIn(load)
	in.add("a.csv", "01/02/2025;1.234\n")
	in.onceIn(load)
	in.equal(in.sql("TABLE sales"), "2025-01-30\t2.25\n2025-01-31\t1234.5\n2025-02-01\t1234.0")
}

func TestAnInferredFileMayBeReadAtTheEndOfAnyLine(t *testing.T) {
	plain := func(text string) string { return text }
	for name, c := range map[string]struct {
		first, later string
		pack         func(string) string
	}{
		"csv":    {"word,n\na,1\n", "\nword,n\nb,2\n\nc,3\n", plain},
		"csv.gz": {"word,n\na,1\n", "word,n\nb,2\nc,3\n", gzipped},
		"json":   {`{"word": "a", "n": 1}`, `{"word": "b"}` + "\n\n" + `{"n": 3}` + "\n", plain},
	} {
		in := newInbox(t, "")
		in.add("a."+name, c.pack(c.first))
		for line := range strings.Lines(c.later) {
			in.add("b."+name, c.pack(line))
			in.onceIn("INSERT INTO out SELECT n, word FROM STREAM 'DIR/in'")
		}
		in.equal(in.sql("TABLE out"), in.sql("SELECT n, word FROM 'DIR/in'"))
	}
}

func TestATitleThatIsAddedToABlankFileIsNoRow(t *testing.T) {
	in := newInbox(t, "")
	in.add("a.csv", "word,id\na,1\n")
	for _, text := range []string{"\n", "Report\n\nword,id\nb,2\nc,3\n"} {
		in.add("b.csv", text)
		in.onceIn("INSERT INTO out SELECT id, word FROM STREAM 'DIR/in'")
	}
	in.equal(in.rows("out"), "1a 2b 3c")
}

func TestAmountsInAnotherCurrencyAreNotAddedUp(t *testing.T) {
	in := newInbox(t, "")
	in.add("a.csv", "id,price\n1,$1.50\n")
	in.start("SELECT sum(price) FROM STREAM '" + in.path("") + "'")
	in.deliver("b.csv", "id,price\n2,$2.50\n")
	in.eventually("4.0")
	in.deliver("c.csv", "id,price\n3,€3.50\n")
	in.awaitFailure("CANNOT_MERGE_SCHEMAS")
}

package folder_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/xuri/excelize/v2"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnExportKeepsItsTypes(t *testing.T) {
	const flat = `SELECT 1 id, '00421' zip, 'a,"b"\nc' note, 0.125D share, true paid, DATE '2024-02-29' day,
	  TIMESTAMP '2024-03-01 12:30:45.25' at
	  UNION ALL SELECT 2, NULL, NULL, NULL, NULL, NULL, NULL`
	const nested = `SELECT *, 12.5BD price, array(id, NULL) list, map('k', struct(day)) nest, X'00' bytes,
	  make_dt_interval(id) span,
	  parse_json(CASE id WHEN 1 THEN 'null' END) loose, array(parse_json('{"a": [1]}')) inner_loose FROM (` + flat + ")"
	for path, rows := range map[string]string{
		"t.csv": flat, "t.tsv.gz": flat, "T.CSV.zst": flat, "t.xlsx": flat, "t.arrow": nested, "t.parquet": nested,
	} {
		want, _ := read(t, nil, rows)
		table, told := read(t, nil, "%export "+path+" "+rows, "SELECT * FROM '"+path+"'")
		check(t, path, table, told, want, "")
	}
}

func TestTheGuardAgainstFormulas(t *testing.T) {
	const export, raw = "%export t.csv SELECT '=1+1' `@a`, -2 n, 'x' s", "SELECT * FROM text.`t.csv`"
	table, told := read(t, nil, export, raw)
	check(t, "guarded", table, told, "value string\n'@a,n,s\n'=1+1,-2,x", "apostrophe")
	table, told = read(t, nil, "SET matchbook.export.guardFormulas = false", export, raw)
	check(t, "turned off", table, told, "value string\n@a,n,s\n=1+1,-2,x", "")
	table, told = read(t, nil, "INSERT OVERWRITE DIRECTORY 'd' USING csv SELECT '=1+1'", "SELECT * FROM text.d")
	check(t, "as Spark writes", table, told, "value string\n=1+1", "")
}

func TestACellIsReadAsItIsStored(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"kg", "version", "mixed", "padded", "day", "ok"},
		"A2": {2.375, "2.10", 1.125, 7.6, "2024-05-06", true},
		"A3": {0.1, "2.1", "3,5", 3, "1/2/2024", false},
	} {
		must(0, book.SetSheetRow("Sheet1", cell, &row))
	}
	must(0, book.SetCellStyle("Sheet1", "D2", "D3", must(book.NewStyle(&excelize.Style{CustomNumFmt: new("00")}))))
	saved := map[string]string{"t.xlsx": must(book.WriteToBuffer()).String()}
	table, told := read(t, saved, "SELECT * FROM 't.xlsx'")
	check(t, "typed", table, told, "kg double, version string, mixed string, padded double, day string, ok boolean\n"+
		"2.375|2.10|1.125|7.6|2024-05-06|true\n0.1|2.1|3,5|3.0|1/2/2024|false", "`mixed`")
	table, told = read(t, saved, "SELECT * FROM read_files('t.xlsx', schema => 'version DECIMAL(3,2)')")
	check(t, "listed", table, told, "version decimal(3,2)\n2.10\n2.10", "")
	table, told = read(t, saved, "SELECT * FROM read_files('t.xlsx', schema => 'mixed DECIMAL(9,3)')")
	check(t, "not of the listed type", table, told, "FAILED_READ_FILE.NO_HINT", "Row 3 ")

	must(0, book.SetCellFormula("Sheet1", "A4", "SUM(A2:A3)"))
	table, told = read(t, map[string]string{"t.xlsx": must(book.WriteToBuffer()).String()}, "SELECT * FROM 't.xlsx'")
	check(t, "formula", table, told, "FAILED_READ_FILE.NO_HINT", "A4")

	must(0, book.SetCellValue("Sheet1", "A4", 0))
	must(0, book.SetCellFormula("Sheet1", "A4", "SUM(A2:A3)"))
	must(0, book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	table, told = read(t, map[string]string{"t.xlsx": must(book.WriteToBuffer()).String()}, "SELECT * FROM 't.xlsx'")
	check(t, "formula with a placeholder", table, told, "FAILED_READ_FILE.NO_HINT", "A4")
}

func TestAnotherProgramReadsAnExportedWorkbook(t *testing.T) {
	read(t, nil, "%export t.xlsx SELECT '=1+1' AS note, 2.5 AS kg, DATE '2024-05-06' AS day, true AS ok")
	book := must(excelize.OpenFile("t.xlsx"))
	if rows := fmt.Sprint(must(book.GetRows("Sheet1"))); rows != "[[note kg day ok] [=1+1 2.5 2024-05-06 TRUE]]" {
		t.Errorf("got %s", rows)
	}
}

func TestAWorkbookAsPeopleKeepIt(t *testing.T) {
	book := excelize.NewFile()
	must(book.NewSheet("Orders"))
	must(book.NewSheet("Notes"))
	for cell, row := range map[string][]any{
		"B1": {"Orders in March"}, "B3": {"zip", "day", "amount", "opens"},
		"B4": {421, time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC), 1234.567, 0.375},
		"B6": {90210, time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), "#N/A"},
	} {
		must(0, book.SetSheetRow("Orders", cell, &row))
	}
	for column, style := range map[string]excelize.Style{
		"B": {CustomNumFmt: new("00000")},
		"C": {NumFmt: 14},
		"D": {CustomNumFmt: new(`#,##0 "days"`)},
		"E": {NumFmt: 20},
	} {
		must(0, book.SetCellStyle("Orders", column+"4", column+"6", must(book.NewStyle(&style))))
	}
	saved := map[string]string{"My Book.XLSX": must(book.WriteToBuffer()).String(), "cut.xlsx": "PK"}
	table, told := read(t, saved, "SELECT * FROM 'My Book.XLSX'")
	check(t, "first sheet", table, told,
		"zip string, day date, amount double, opens string\n00421|2024-03-04|1234.567|9:00:00\n"+
			"90210|2024-03-05|NULL|NULL",
		"sheet => 'Notes'",
	)
	table, told = read(t, saved, "SELECT * FROM read_files('My Book.XLSX', sheet => 'Order')")
	check(t, "no such sheet", table, told, "INVALID_OPTIONS.INVALID_VALUE", `"Orders"`)
	table, told = read(t, saved, "SELECT * FROM 'cut.xlsx'")
	check(t, "damaged", table, told, "FAILED_READ_FILE.NO_HINT", "cut.xlsx")
}

func TestAnArrowStreamFromAnotherWriter(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{
			Name:     "coded",
			Type:     &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String},
			Nullable: true,
		},
		{Name: "view", Type: arrow.BinaryTypes.StringView}, {Name: "big", Type: arrow.PrimitiveTypes.Uint32},
		{Name: "list", Type: arrow.LargeListOf(arrow.BinaryTypes.LargeString)},
		{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Nanosecond}},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"coded": "x", "view": "v", "big": 4000000000, "list": ["a"], "at": 1999}, `+
			`{"coded": null, "view": "", "big": 0, "list": [], "at": 0}]`))
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema), ipc.WithZstd())
	must(0, err)
	must(0, w.Write(batch))
	must(0, w.Write(batch))
	must(0, w.Close())
	saved := map[string]string{
		"t.arrows":   stream.String(),
		"cut.arrows": stream.String()[:stream.Len()-40],
		"text.arrow": "a,b\n1,2\n",
	}
	table, told := read(t, saved, "SELECT * FROM 't.arrows'")
	check(t, "nanoseconds", table, told, "FAILED_READ_FILE.NO_HINT", "truncateNanoseconds")
	table, told = read(t, saved, "SELECT * FROM read_files('t.arrows', truncateNanoseconds => true) LIMIT 3")
	const first = `x|v|4000000000|["a"]|1970-01-01 00:00:00.000001`
	check(t, "stream", table, told,
		"coded string, view string, big bigint, list array<string>, at timestamp_ntz\n"+first+"\n"+
			"NULL||0|[]|1970-01-01 00:00:00\n"+first,
		"",
	)
	for _, name := range []string{"cut.arrows", "text.arrow"} {
		table, told = read(t, saved, "SELECT * FROM '"+name+"'")
		check(t, name, table, told, "FAILED_READ_FILE.NO_HINT", name)
	}
}

func TestSparkMergesSchemasOnlyWhenAsked(t *testing.T) {
	first, second := "%export t/1.parquet SELECT 1 a, struct(1 x) s", "%export t/2.parquet SELECT struct(2 y) s, 2 b"
	table, told := read(t, nil, first, second, "SELECT * FROM parquet.t")
	check(t, "first file", table, told, "a int, s struct<x:int>\n1|{\"x\":1}\nNULL|{\"x\":null}", "`s.y`")
	table, told = read(t, nil,
		first, second, "CREATE TEMP VIEW v USING parquet OPTIONS (path 't', mergeSchema true)", "TABLE v")
	check(t, "merged", table, told,
		"a int, s struct<x:int,y:int>, b int\n1|{\"x\":1,\"y\":null}|NULL\nNULL|{\"x\":null,\"y\":2}|2",
		"",
	)
}

func TestAFolderOfVariousFiles(t *testing.T) {
	saved := map[string]string{
		"t/a.csv": "n\n1\n", "t/README": "about", "t/old/b.csv": "n\n2\n", "u/a.csv": "n\n1\n", "u/a.json": "{}",
		"z/zip=00421/a.csv": "n\n1\n",
	}
	for from, want := range map[string][2]string{
		"'t'": {"CONFLICTING_DIRECTORY_STRUCTURES", "recursiveFileLookup"},
		"read_files('t', recursiveFileLookup => false)": {"n int\n1", "README"},
		"read_files('t', recursiveFileLookup => true)":  {"n int\n1\n2", "README"},
		"'u'": {"DATA_SOURCE_NOT_FOUND", "several formats"},
		"read_files('u', pathGlobFilter => '*.csv')": {"n int\n1", ""},
		"'z'": {"n int, zip string\n1|00421", ""},
	} {
		table, told := read(t, saved, "SELECT * FROM "+from)
		check(t, from, table, told, want[0], want[1])
	}
}

func TestWhatOnlyTheEndOfALargeFileShows(t *testing.T) {
	const rows = 310_000
	lines := func(format string) string {
		var b strings.Builder
		for id := range rows {
			fmt.Fprintf(&b, format, id)
		}
		return b.String()
	}
	plain, objects := "n,note\n"+lines("%d,some more words\n"), lines("\n  {\"n\": %d,\n   \"note\": \"}\"},")
	found := func(last string) string { return fmt.Sprintf("n bigint, last double\n%d|%s", rows+1, last) }
	for _, c := range []struct{ path, content, table, told string }{
		{"fraction.csv", plain + "999999.5,x\n", found("999999.5"), ""},
		{"break.csv", "\uFEFF" + plain + "999999.5,\"x\n1,y\"\n", found("999999.5"), ""},
		{"wide.csv", plain + "1,x,y\n", "MALFORMED_CSV_RECORD", "Line 310002 "},
		{"bytes.csv", plain + "1,caf\xe9\n", "FAILED_READ_FILE.NO_HINT", "Line 310002 "},
		{"array.json", "[" + objects + `{"n": 1e6}]`, found("1000000.0"), ""},
		{"lines.json", lines(`{"n": %d}`+"\n") + "{\"n\":\n1e6}", found("1000000.0"), ""},
	} {
		table, told := read(t, map[string]string{c.path: c.content}, "SELECT count(*) n, max(n) last FROM '"+c.path+"'")
		check(t, c.path, table, told, c.table, c.told)
	}
}

package maintain_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/sqlerr"
)

const copyCSV = "COPY INTO $t FROM '$d/in' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true', 'inferSchema' = 'true')"

func TestEachFileIsLoadedOnce(t *testing.T) {
	const create = "CREATE OR REPLACE TABLE $t (a INT) USING delta TBLPROPERTIES (delta.checkpointInterval = 2)"
	l := newLake(t, unguarded, create)
	l.Write("in/1.csv", "a\n1\n2\n")
	l.Expect(copyCSV, "2|2|0")
	l.Write("in/2.csv", "a\n3\n")
	l.Expect(copyCSV, "1|1|0")
	l.Exec("DELETE FROM $t WHERE a = 1", "VACUUM $t RETAIN 0 HOURS")
	for version := range 4 {
		l.Check(os.Remove(l.Path(commitName(version))))
	}
	l.Write("in/1.csv", "a\n9\n")
	l.Expect(copyCSV, "0|0|0")
	l.Expect(copyCSV+" FILES = ('2.csv', '2.csv') COPY_OPTIONS ('force' = 'true')", "1|1|0")
	l.Expect("TABLE $t", "2", "3", "3")

	l.Exec("CREATE TABLE deep DEEP CLONE $t", create)
	l.Expect(copyCSV, "2|2|0")
	l.Expect("COPY INTO deep FROM '$d/in' FILEFORMAT = CSV", "0|0|0")
}

func TestKernelsThatLoadAtOnceShareTheFiles(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta")
	kernels := []lake{l, l.another(), l.another()}
	for round := range 5 {
		l.Write(fmt.Sprintf("in/%d.csv", round), fmt.Sprintf("a\n%d\n", round))
		var running sync.WaitGroup
		for _, kernel := range kernels {
			running.Go(func() {
				if err := kernel.Try(copyCSV + " COPY_OPTIONS ('mergeSchema' = 'true')"); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
	}
	l.Expect("TABLE $t", "0", "1", "2", "3", "4")
}

func TestAFailedLoadRecordsNothing(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT CHECK (a > 0), b INT NOT NULL) USING delta")
	l.Write("in/1.csv", "a,b\n1,1\n")
	for content, class := range map[string]string{
		"a,b\n1,\n": "NOT_NULL", "a,b\n-1,1\n": "DELTA_VIOLATE_CONSTRAINT", "a,b\nx,1\n": "CAST_INVALID_INPUT",
		"a,c\n1,1\n": "COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE", "a,b\n1,1,1\n": "FAILED_READ_FILE",
	} {
		l.Write("in/2.csv", content)
		l.ExpectError(copyCSV, class)
		l.ExpectError(copyCSV+" VALIDATE ALL", class)
	}
	l.Write("in/2.csv", "a,b\n2,2\n")
	l.Expect(copyCSV+" VALIDATE 1 ROWS", "1|1")
	l.expectFiles("t/*.parquet", 0)
	l.Expect(copyCSV, "2|2|0")
}

func TestColumnsAreFoundByEachFilesHeader(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (zip STRING, n INT, d DECIMAL(20, 2)) USING delta")
	l.Write("in/1.csv", "zip,n,d\n007,1,123456789012345678.91\n")
	l.Write("in/2.csv", "N,extra,ZIP\n2,1.5,08\n")
	l.Write("in/3.csv", "")
	l.Exec(copyCSV + " COPY_OPTIONS ('mergeSchema' = 'true')")
	l.Write("json/1.json", `{"d": 123456789012345678.92, "n": 3, "zip": 1.50}`)
	l.Exec("COPY INTO $t FROM '$d/json' FILEFORMAT = JSON COPY_OPTIONS ('mergeSchema' = 'true')")
	l.Expect("TABLE $t", "007|1|123456789012345678.91|NULL", "08|2|NULL|1.5", "1.50|3|123456789012345678.92|NULL")
}

func TestAHeaderThatDoesNotFitIsExplained(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT, b INT) USING delta")
	for content, hint := range map[string]string{
		"a;b\n1;2\n": "'delimiter'", "Sales\na,b\n1,2\n": "title",
		"a, b\n1, 2\n": "blanks", "a,c\n1,2\n": "mergeSchema",
	} {
		l.Write("in/1.csv", content)
		if got := sqlerr.From(l.Try(copyCSV)).Hint; !strings.Contains(got, hint) {
			t.Errorf("%q has the hint %q, which lacks %q", content, got, hint)
		}
	}
}

func TestColumnsByPosition(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (id BIGINT GENERATED ALWAYS AS IDENTITY, a INT, b STRING) USING delta")
	l.Write("1.csv", "1;01\n")
	l.Write("2.csv", "x;2\n")
	const format = " FILEFORMAT = CSV FORMAT_OPTIONS ('delimiter' = ';', 'inferSchema' = 'true')"
	l.ExpectError("COPY INTO $t FROM '$d/1.csv'"+format, "_c0")
	l.ExpectError("COPY INTO $t (a) FROM '$d/1.csv'"+format, "COPY_INTO_COLUMN_ARITY_MISMATCH")
	l.ExpectError("COPY INTO $t BY POSITION FROM '$d/1.csv' FILEFORMAT = JSON", "COPY_INTO_UNSUPPORTED_FEATURE")
	l.Exec("COPY INTO $t BY POSITION FROM '$d/1.csv'"+format, "COPY INTO $t (b, a) FROM '$d/2.csv'"+format)
	l.Expect("TABLE $t", "1|1|01", "2|2|x")
}

func TestFilesAreChosenAndTransformed(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT, day INT, file STRING) USING delta")
	l.Write("in/day=1/a.json", `{"a": 1}`)
	l.Write("in/day=2/b.json", `{"a": 2}`)
	l.Write("in/day=2/c.json", `{"a": 3}`)
	const load = "COPY INTO $t FROM (SELECT a * 10 AS a, day, _metadata.file_name AS file FROM '$d/in') " +
		"FILEFORMAT = JSON "
	l.Expect(load+"PATTERN = '*/z*'", "0|0|0")
	l.Expect(load+"PATTERN = '*/{a,z}.json'", "1|1|0")
	l.Expect(load+"FILES = ('day=2/b.json', 'day=1/a.json')", "1|1|0")
	l.Expect(load, "1|1|0")
	l.Expect("TABLE $t", "10|1|a.json", "20|2|b.json", "30|2|c.json")
	l.ExpectError(load+"FILES = ('none.json')", "PATH_NOT_FOUND")
	l.ExpectError(load+"FORMAT_OPTIONS ('nonsense' = '1')", "nonsense")
	l.ExpectError(load+"COPY_OPTIONS ('nonsense' = '1')", "nonsense")
}

func TestALoadChangesNoValue(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (n INT, day DATE, price DECIMAL(5, 1), raw STRING, dear BOOLEAN) USING delta")
	l.Write("1.json", `{"n": 1.5}`)
	l.ExpectError("COPY INTO $t FROM '$d/1.json' FILEFORMAT = JSON", "DELTA_FAILED_TO_MERGE_FIELDS")
	l.Write("2.json", `{"day": "2025-03-01", "price": 10.5, "raw": {"a":1}}`)
	l.Exec("COPY INTO $t FROM (SELECT *, price > '9' AS dear FROM '$d/2.json') FILEFORMAT = JSON " +
		"FORMAT_OPTIONS ('dateFormat' = 'yyyy-dd-MM', 'inferSchema' = 'true')")
	l.Expect("TABLE $t", `NULL|2025-01-03|10.5|{"a":1}|true`)
}

func TestALoadOfParquetLeavesOutNoColumn(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT, b INT) USING delta",
		"INSERT OVERWRITE DIRECTORY '$d/in/1' USING parquet SELECT 1 AS a",
		"INSERT OVERWRITE DIRECTORY '$d/in/2' USING parquet SELECT 2 AS b",
		"COPY INTO $t FROM '$d/in' FILEFORMAT = PARQUET FORMAT_OPTIONS ('recursiveFileLookup' = 'true')")
	l.Expect("TABLE $t", "1|NULL", "NULL|2")
}

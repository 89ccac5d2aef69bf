package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestORCAndAvroServeWhereverParquetDoes(t *testing.T) {
	for _, format := range []string{"orc", "avro"} {
		files := []string{
			"%export in/1.EXT SELECT 1 AS id",
			"%export in/2.EXT SELECT 2 AS id, array('x') AS tags",
		}
		const both = "id int, tags array<string>\n1|NULL\n2|[\"x\"]"
		for name, c := range map[string]struct {
			statements  []string
			table, told string
		}{
			"FROM":    {statements: []string{"FROM 'in'"}, table: both},
			"Spark's": {statements: []string{"FROM EXT.`in`"}, table: "id int\n1\n2", told: "mergeSchema true"},
			"merged": {
				statements: []string{"CREATE TEMP VIEW v USING EXT OPTIONS (path 'in', mergeSchema true)", "TABLE v"},
				table:      both,
			},
			"COPY INTO": {
				statements: []string{
					"CREATE TABLE t (id INT, tags ARRAY<STRING>) USING delta",
					"COPY INTO t FROM 'in' FILEFORMAT = EXT",
					"SELECT * FROM t ORDER BY id",
				},
				table: both,
			},
			"Hive's table": {
				statements: []string{
					"CREATE TABLE t (id TINYINT, c CHAR(2), day DATE) PARTITIONED BY (p INT) STORED AS EXT",
					"INSERT INTO t VALUES (1, 'a', DATE '1500-01-02', 7)",
					"ALTER TABLE t ADD COLUMN added INT",
					"SELECT id, c, day, added, p FROM t WHERE day < DATE '1500-01-03'",
				},
				table: "id tinyint, c string, day date, added int, p int\n1|a |1500-01-02|NULL|7",
			},
		} {
			var statements []string
			for _, sql := range append(files, c.statements...) {
				statements = append(statements, strings.ReplaceAll(sql, "EXT", format))
			}
			table, told := read(t, map[string]string{"in/_SUCCESS": ""}, statements...)
			check(t, format+" "+name, table, told, c.table, c.told)
		}
	}
}

func TestFilesWithoutAnExtensionAreToldByTheirFirstBytes(t *testing.T) {
	run(t, openInFolder(t), "%export t.orc SELECT 1 AS id", "%export t.avro SELECT 2 AS id")
	files := map[string]string{
		"a/000000_0": string(must(os.ReadFile("t.orc"))),
		"b/000000_0": string(must(os.ReadFile("t.avro"))),
		"c/people":   "ORCID,name\n1,a\n",
	}
	table, told := read(t, files, "SELECT * FROM 'a' UNION ALL SELECT * FROM 'b'")
	check(t, "magic", table, told, "id int\n1\n2", "")
	table, told = read(t, files, "FROM 'c'")
	check(t, "text", table, told, "DATA_SOURCE_NOT_FOUND", "does not tell a format")
}

func TestAvroByTheNameOfItsClass(t *testing.T) {
	const create = "CREATE TABLE t USING org.apache.spark.sql.avro.AvroFileFormat AS SELECT 1 AS id"
	table, told := read(t, nil, create, "TABLE t")
	check(t, "class", table, told, "id int\n1", "")
}

func TestHivesAvroHasTheSchemaThatHiveNeeds(t *testing.T) {
	run(t, openInFolder(t),
		"CREATE TABLE t (c CHAR(2), v ARRAY<VARCHAR(3)>, at TIMESTAMP) STORED AS AVRO LOCATION 't'",
		"INSERT INTO t VALUES ('a', NULL, NULL)",
	)
	content := string(must(os.ReadFile(must(filepath.Glob("t/*.avro"))[0])))
	for _, mark := range []string{`"char","maxLength":2`, `"varchar","maxLength":3`, `"timestamp-millis"`} {
		if !strings.Contains(content, mark) {
			t.Errorf("%s is not in %q", mark, content)
		}
	}
}

func TestHivesPropertiesAreOptions(t *testing.T) {
	const schema = `{"type": "record", "name": "r", "fields": [{"name": "Id", "type": "int"},
	  {"name": "kind", "type": ["null", {"type": "enum", "name": "e", "symbols": ["A"]}], "default": null}]}`
	for _, property := range []string{"'avro.schema.literal' = '" + schema + "'", "'avro.schema.url' = 'r.avsc'"} {
		table, told := read(t, map[string]string{"r.avsc": schema},
			"CREATE TABLE t PARTITIONED BY (p INT) STORED AS AVRO TBLPROPERTIES ("+property+")",
			"INSERT INTO t VALUES (1, 'A', 7)",
			"TABLE t",
		)
		check(t, property, table, told, "id int, kind string, p int\n1|A|7", "")
	}

	run(t, openInFolder(t),
		"CREATE TABLE t (id INT) STORED AS ORC LOCATION 't' TBLPROPERTIES ('orc.compress' = 'SNAPPY')",
		"INSERT INTO t VALUES (1)",
	)
	if written := must(filepath.Glob("t/*.snappy.orc")); len(written) != 1 {
		t.Errorf("the files are %q", written)
	}

	const bloom = "CREATE TABLE t (id INT) STORED AS ORC TBLPROPERTIES ('orc.bloom.filter.columns' = 'id')"
	table, told := read(t, nil, bloom, "TABLE t")
	check(t, "reading", table, told, "id int\n", "")
	table, told = read(t, nil, bloom, "INSERT INTO t VALUES (1)")
	check(t, "writing", table, told, "NOT_IMPLEMENTED", "orc.bloom.filter.columns")
}

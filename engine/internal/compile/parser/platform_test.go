package parser

import (
	"testing"

	"matchbook/engine/sqlerr"
)

func TestPlatformSyntaxIsRefusedByName(t *testing.T) {
	for sql, name := range map[string]string{
		"DENY SELECT ON t TO `a`":                                            "DENY",
		"show grants on table t":                                             "SHOW GRANTS",
		"MSCK REPAIR DATABASE d PRIVILEGES":                                  "MSCK REPAIR PRIVILEGES",
		"ALTER TABLE a.b.c SET OWNER TO `a`":                                 "SET OWNER",
		"ALTER TABLE t ALTER COLUMN a SET TAGS ('a' = 'b')":                  "SET TAGS",
		"SET TAG ON TABLE t a = b":                                           "SET TAG",
		"ALTER TABLE t SET ROW FILTER f ON (a)":                              "ROW FILTER",
		"CREATE TABLE t (a STRING) WITH ROW FILTER f ON (a)":                 "ROW FILTER",
		"ALTER TABLE t ALTER COLUMN a SET MASK f":                            "SET MASK",
		"CREATE TABLE t (a STRING MASK f, b INT)":                            "MASK",
		"CREATE EXTERNAL VOLUME v LOCATION 'x'":                              "CREATE EXTERNAL VOLUME",
		"SHOW VOLUMES":                                                       "SHOW VOLUMES",
		"LIST '/Volumes/a'":                                                  "LIST",
		"CREATE SHARE s":                                                     "CREATE SHARE",
		"DESCRIBE EXTERNAL LOCATION l":                                       "DESCRIBE EXTERNAL LOCATION",
		"SHOW STORAGE CREDENTIALS":                                           "SHOW STORAGE CREDENTIALS",
		"COPY INTO t FROM 'x' WITH (CREDENTIAL c) FILEFORMAT = CSV":          "WITH CREDENTIAL",
		"CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT 1":                  "CREATE MATERIALIZED VIEW",
		"REFRESH MATERIALIZED VIEW m":                                        "REFRESH MATERIALIZED VIEW",
		"CREATE OR REFRESH STREAMING TABLE s AS SELECT 1":                    "CREATE STREAMING TABLE",
		"CREATE OR REFRESH STREAMING LIVE TABLE s AS SELECT 1":               "CREATE STREAMING LIVE TABLE",
		"APPLY CHANGES INTO t FROM s KEYS (a)":                               "APPLY CHANGES",
		"CREATE WIDGET TEXT a DEFAULT 'x'":                                   "CREATE WIDGET",
		"CACHE SELECT * FROM t":                                              "CACHE SELECT",
		"FSCK REPAIR TABLE t":                                                "FSCK REPAIR TABLE",
		"GENERATE symlink_format_manifest FOR TABLE t":                       "GENERATE",
		"REORG TABLE t APPLY (PURGE)":                                        "REORG TABLE",
		"SYNC TABLE a FROM b":                                                "SYNC TABLE",
		"UNDROP TABLE t":                                                     "UNDROP",
		"VACUUM t USING INVENTORY i":                                         "VACUUM USING INVENTORY",
		"ALTER TABLE t DROP FEATURE deletionVectors":                         "ALTER TABLE DROP FEATURE",
		"ALTER TABLE t CLUSTER BY AUTO":                                      "CLUSTER BY AUTO; name the columns",
		"ALTER SCHEMA s ENABLE PREDICTIVE OPTIMIZATION":                      "PREDICTIVE OPTIMIZATION",
		"ALTER CATALOG c RENAME TO d":                                        "ALTER CATALOG",
		"INSERT INTO t REPLACE USING (a) SELECT 1":                           "INSERT REPLACE USING",
		"CREATE TABLE t (a INT PRIMARY KEY NOT ENFORCED DEFERRABLE)":         "DEFERRABLE",
		"CREATE FUNCTION f() RETURNS INT LANGUAGE PYTHON AS $$ $$":           "CREATE FUNCTION LANGUAGE PYTHON",
		"BEGIN SELECT 1; IF true THEN /* now */ UNDROP TABLE t; END IF; END": "UNDROP",
	} {
		_, err := Parser{}.Statement(sql)
		if want := sqlerr.NotImplemented("%s", name); err == nil || err.Error() != want.Error() {
			t.Errorf("%s gives %v, want %v", sql, err, want)
		}
	}
}

func TestASlipIsNotTakenForPlatformSyntax(t *testing.T) {
	for _, sql := range []string{
		"CREATE VIEW v AS SELECT a mask FROM t WHERE a = = 1",
		"CREATE VIEW v AS SELECT (1 +, 2, 3, a mask FROM t",
		"ALTER TABLE t RENAME COLUMN owner TO a b",
		"MSCK REPAIR TABLE",
		"SELECT 'UNDROP TABLE t' +",
		";",
	} {
		if _, err := (Parser{}).Statement(sql); err == nil || sqlerr.From(err).Class != "PARSE_SYNTAX_ERROR" {
			t.Errorf("%s gives %v", sql, err)
		}
	}
}

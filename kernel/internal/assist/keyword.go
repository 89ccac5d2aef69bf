package assist

import (
	"slices"
	"strings"
)

// The grammar cannot say which keywords are worth offering, since nearly all of them are also valid as names.
var (
	// statements are the ways in which one begins.
	statements = phrases(`SELECT, WITH, FROM, VALUES, TABLE, BEGIN, USE, USE CATALOG, SET, RESET,
		DECLARE OR REPLACE VARIABLE, EXECUTE IMMEDIATE,
		CREATE TABLE, CREATE VIEW, CREATE DATABASE, CREATE FUNCTION, CREATE TEMPORARY VIEW, CREATE TEMPORARY FUNCTION,
		CREATE OR REPLACE VIEW, CREATE OR REPLACE FUNCTION,
		CREATE OR REPLACE TEMPORARY VIEW, CREATE OR REPLACE TEMPORARY FUNCTION,
		DROP TABLE, DROP VIEW, DROP DATABASE, DROP FUNCTION, DROP TEMPORARY FUNCTION, DROP TEMPORARY VARIABLE,
		ALTER TABLE, ALTER VIEW, ALTER DATABASE,
		INSERT INTO, INSERT OVERWRITE, TRUNCATE TABLE, ANALYZE TABLE, COMMENT ON,
		CREATE STREAM, CREATE OR REPLACE STREAM, ALTER STREAM, DROP STREAM, SHOW STREAMS,
		CACHE TABLE, CACHE LAZY TABLE, UNCACHE TABLE, CLEAR CACHE, REFRESH TABLE,
		DESCRIBE TABLE, DESCRIBE QUERY, DESCRIBE FUNCTION, DESCRIBE DATABASE, DESCRIBE EXTENDED,
		EXPLAIN SELECT, EXPLAIN EXTENDED, EXPLAIN FORMATTED, EXPLAIN COST, EXPLAIN CODEGEN, EXPLAIN ANALYZE,
		SHOW TABLES, SHOW VIEWS, SHOW DATABASES, SHOW COLUMNS IN, SHOW FUNCTIONS, SHOW PARTITIONS,
		SHOW CREATE TABLE, SHOW TBLPROPERTIES, SHOW CATALOGS, SHOW SCHEMAS,
		CREATE CATALOG, CREATE SCHEMA, DROP CATALOG, DROP SCHEMA, DESCRIBE CATALOG, USE SCHEMA,
		COMMENT ON TABLE, COMMENT ON COLUMN, COMMENT ON SCHEMA, COMMENT ON CATALOG,
		CREATE OR REPLACE TABLE, UPDATE, DELETE FROM, MERGE INTO, MERGE WITH SCHEMA EVOLUTION INTO, COPY INTO,
		OPTIMIZE, VACUUM, RESTORE TABLE, CONVERT TO DELTA, DESCRIBE HISTORY, DESCRIBE DETAIL`)

	// idioms are runs of keywords anywhere in a statement.
	idioms = phrases(`GROUP BY, ORDER BY, SORT BY, CLUSTER BY, DISTRIBUTE BY, PARTITION BY, PARTITIONED BY,
		NULLS FIRST, NULLS LAST,
		INNER JOIN, CROSS JOIN, NATURAL JOIN, LEFT JOIN, LEFT OUTER JOIN, LEFT SEMI JOIN, LEFT ANTI JOIN,
		RIGHT JOIN, RIGHT OUTER JOIN, FULL JOIN, FULL OUTER JOIN, LATERAL VIEW,
		UNION ALL SELECT, UNION SELECT, INTERSECT SELECT, EXCEPT SELECT,
		IS NULL, IS NOT NULL, IS TRUE, IS FALSE, IS DISTINCT FROM, IS NOT DISTINCT FROM,
		NOT IN, NOT LIKE, NOT BETWEEN, NOT EXISTS, IF EXISTS, IF NOT EXISTS,
		ROWS BETWEEN, RANGE BETWEEN, UNBOUNDED PRECEDING, UNBOUNDED FOLLOWING, CURRENT ROW, GROUPING SETS,
		DELAY OF INTERVAL, ROW FORMAT DELIMITED FIELDS TERMINATED BY,
		VERSION AS OF, ZORDER BY, DRY RUN, SHALLOW CLONE, DEEP CLONE, GENERATED ALWAYS AS IDENTITY,
		MATCHED THEN UPDATE SET, MATCHED THEN DELETE, MATCHED THEN INSERT, MATCHED BY SOURCE`)

	// streamChanges follow ALTER STREAM and a name.
	streamChanges = phrases(`RENAME TO, SET OPTIONS, SET LOCATION, SET WATERMARK, DROP WATERMARK`)

	// queryClauses are in the order in which a query has them.
	queryClauses = strings.Fields("SELECT FROM JOIN ON USING WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET")

	operandStarts = strings.Fields("CASE CAST NOT NULL TRUE FALSE EXISTS INTERVAL DATE TIMESTAMP")
	operators     = strings.Fields("AND OR IS NOT IN LIKE ILIKE RLIKE BETWEEN WHEN THEN ELSE END OVER FILTER")
	beforeOperand = strings.Fields("SELECT DISTINCT WHERE ON BY HAVING QUALIFY AND OR NOT " +
		"CASE WHEN THEN ELSE LIKE ILIKE RLIKE BETWEEN FROM RETURN")
	typeNames = strings.Fields("BOOLEAN TINYINT SMALLINT INT BIGINT FLOAT DOUBLE DECIMAL " +
		"STRING BINARY DATE TIMESTAMP TIMESTAMP_NTZ INTERVAL ARRAY MAP STRUCT VARIANT")
	beforeTable = strings.Fields("INTO TABLE VIEW DESCRIBE OVERWRITE EXTENDED PARTITIONS TBLPROPERTIES " +
		"UPDATE OPTIMIZE VACUUM RESTORE DELTA HISTORY DETAIL CLONE")
)

func phrases(list string) (phrases [][]string) {
	for phrase := range strings.SplitSeq(list, ",") {
		phrases = append(phrases, strings.Fields(phrase))
	}
	return phrases
}

// continuations returns the next word of each phrase that begins with said.
func continuations(phrases [][]string, said []string) (words []string) {
	for _, phrase := range phrases {
		if len(phrase) > len(said) && slices.Equal(phrase[:len(said)], said) {
			words = append(words, phrase[len(said)])
		}
	}
	return words
}

// phraseKeywords returns what goes on with the longest phrase that is under way.
func (s *scope) phraseKeywords() []string {
	said := s.before
	if len(said) > 0 && said[0] == ";" {
		said = said[1:]
	}
	words := slices.Concat(continuations(statements, said), streamKeywords(said), mergeKeywords(said))
	for said = said[max(0, len(said)-3):]; words == nil && len(said) > 0; said = said[1:] {
		words = continuations(idioms, said)
	}
	return words
}

// mergeKeywords returns what may come next at the start of a clause of MERGE.
func mergeKeywords(said []string) []string {
	switch {
	case len(said) < 3 || said[0] != "MERGE":
		return nil
	case said[len(said)-1] == "WHEN":
		return []string{"MATCHED", "NOT"}
	case said[len(said)-2] == "WHEN" && said[len(said)-1] == "NOT":
		return []string{"MATCHED"}
	default:
		return nil
	}
}

// streamKeywords returns what may come next in the definition of a stream, after its name.
func streamKeywords(said []string) []string {
	at := slices.Index(said, "STREAM")
	if at < 1 || at+1 == len(said) || said[0] != "CREATE" && said[0] != "ALTER" {
		return nil
	}
	switch last := said[len(said)-1]; {
	case said[len(said)-2] == "WATERMARK":
		return []string{"DELAY"}
	case said[0] == "ALTER":
		return continuations(streamChanges, said[at+2:])
	case last == "USING":
		return strings.Fields("JSON CSV PARQUET ORC AVRO TEXT DELTA KAFKA SOCKET RATE")
	case slices.Contains(said, "USING"):
		return []string{"OPTIONS"}
	case last == ")" || len(said) == at+2 && last != "IF":
		return strings.Fields("WATERMARK USING ROW LOCATION")
	case slices.Contains(said, "INTERVAL"):
		return strings.Fields("USING SECONDS MINUTES HOURS")
	default:
		return nil
	}
}

func (s *scope) inFrom() bool { return s.clause == "FROM" || s.clause == "JOIN" }

func (s *scope) expectsTable() bool {
	previous := s.previous()
	if s.clause == "" {
		return slices.Contains(beforeTable, previous) ||
			slices.Contains([]string{"DESC", "FROM", "IN", "EXISTS"}, previous)
	}
	return s.inFrom() && slices.Contains([]string{"FROM", "JOIN", ",", "STREAM"}, previous)
}

// expectsType holds in a cast, and after the name of a column that is being defined.
func (s *scope) expectsType() bool {
	if len(s.before) < 2 || s.before[0] != "(" || slices.Contains(s.before, "SELECT") {
		return false
	}
	return s.previous() == "AS" || s.clause == "" && slices.Contains([]string{"(", ","}, s.before[len(s.before)-2])
}

func (s *scope) expectsOperand() bool {
	previous := s.previous()
	if previous == "*" { // it multiplies, unless it is all of a table's columns
		return len(s.before) > 1 &&
			!slices.Contains([]string{"SELECT", "DISTINCT", ",", "."}, s.before[len(s.before)-2])
	}
	return slices.Contains(beforeOperand, previous) ||
		len(previous) == 1 && strings.ContainsAny(previous, "([,=<>+-/%|&^!~")
}

// operandKeywords returns those that may begin an expression here.
func (s *scope) operandKeywords() []string {
	extra := map[string]string{
		"SELECT": "DISTINCT", "(": "SELECT DISTINCT PARTITION ORDER", "BY": "ALL ROLLUP CUBE GROUPING", "CASE": "WHEN",
	}
	return append(strings.Fields(extra[s.previous()]), operandStarts...)
}

// followingKeywords returns those that may follow a whole expression or table in the current clause.
func (s *scope) followingKeywords() []string {
	later := queryClauses[max(slices.Index(queryClauses, s.clause), 0)+1:]
	later = slices.DeleteFunc(slices.Clone(later), func(word string) bool {
		return word == "JOIN" || (word == "ON" || word == "USING") && s.clause != "JOIN"
	})
	later = append(later, "UNION", "INTERSECT", "EXCEPT")
	joins := strings.Fields("JOIN INNER LEFT RIGHT FULL CROSS NATURAL LATERAL")

	switch s.clause {
	case "SELECT":
		return slices.Concat([]string{"AS"}, later, operators)
	case "FROM", "JOIN":
		return slices.Concat(later, joins, []string{"AS", "SELECT", "PIVOT", "UNPIVOT", "TABLESAMPLE", "VERSION"})
	case "ON", "USING":
		return slices.Concat(operators, later, joins)
	case "ORDER", "SORT":
		return slices.Concat([]string{"ASC", "DESC", "NULLS", "LIMIT", "OFFSET"}, operators)
	case "LIMIT", "OFFSET":
		return later
	default:
		return slices.Concat(operators, later)
	}
}

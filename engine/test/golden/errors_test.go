package golden

import (
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const merge = "MERGE INTO book USING loan "

// mistakes are wrong statements, each with the place of its error between « and ».
var mistakes = []struct{ class, sql string }{
	// The parser.
	{"PARSE_SYNTAX_ERROR", "SELECT title FROM book WHERE «(»pages > 3"},
	{"PARSE_SYNTAX_ERROR", "SELECT 'é' AS a,\n  pages FROM book ORDER BY pages «)»"},
	{"UNCLOSED_BRACKETED_COMMENT", "SELECT 1 «/* open»"},
	{"INVALID_IDENTIFIER", "SELECT 1 AS «due-day»"},
	{"INVALID_TYPED_LITERAL", "SELECT * FROM loan WHERE day > «DATE '2025-13-01'»"},
	{"INVALID_NUMERIC_LITERAL_RANGE", "SELECT 1, «40000S»"},
	{"UNSUPPORTED_DATATYPE", "SELECT CAST(pages AS «whole») FROM book"},
	{"DUPLICATED_CTE_NAMES", "WITH a AS (SELECT 1), «a» AS (SELECT 2) TABLE a"},
	{"DUPLICATE_CLAUSES", "CREATE TABLE t (a INT) COMMENT 'x' «COMMENT 'y'»"},
	{"INVALID_LATERAL_JOIN_TYPE", "SELECT * FROM book «RIGHT JOIN LATERAL (SELECT 1)»"},
	{"INVALID_ESC", "SELECT title LIKE 'a' ESCAPE «'ab'» FROM book"},

	// DELETE, UPDATE and MERGE.
	{"COLUMN_ALIASES_NOT_ALLOWED", "DELETE FROM book b «(a)»"},
	{"PARSE_SYNTAX_ERROR", "UPDATE book b SET pages «1»"},
	{"MERGE_WITHOUT_WHEN", "«" + merge + "ON b»"},
	{"_LEGACY_ERROR_TEMP_0006", merge + "ON b «WHEN NOT MATCHED THEN INSERT (a, b) VALUES (1)»"},
	{"PARSE_SYNTAX_ERROR", merge + "ON b WHEN NOT MATCHED BY SOURCE THEN UPDATE SET «*»"},
	{"NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION", merge + "ON b «WHEN MATCHED THEN DELETE» WHEN MATCHED THEN DELETE"},
	{"NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION",
		merge + "ON b «WHEN NOT MATCHED THEN INSERT *» WHEN NOT MATCHED AND c THEN INSERT *"},
	{"NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION",
		merge + "ON b «WHEN NOT MATCHED BY SOURCE THEN DELETE» WHEN NOT MATCHED BY SOURCE THEN DELETE"},

	// SELECT STREAM, with no stream.
	{"PARSE_SYNTAX_ERROR", "SELECT «STREAM» * FROM book"},
	{"UNRESOLVED_COLUMN.WITH_SUGGESTION", "SELECT «stream» title FROM book"},

	// Names.
	{"TABLE_OR_VIEW_NOT_FOUND", "SELECT * FROM book JOIN «lone» USING (book_id)"},
	{"UNRESOLVED_COLUMN.WITH_SUGGESTION", "SELECT title, «pagse» + 1 FROM book"},
	{"UNRESOLVED_COLUMN.WITH_SUGGESTION", "SELECT '日本' FROM book b WHERE EXISTS (FROM loan SELECT «b.fee»)"},
	{"UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "SELECT 1 + «x»"},
	{"AMBIGUOUS_REFERENCE", "SELECT «book_id» FROM book, loan"},
	{"UNRESOLVED_ROUTINE", "SELECT «letters_in(title)» FROM book"},
	{"FIELD_NOT_FOUND", "SELECT «home.street» FROM reader"},
	{"UNRESOLVED_USING_COLUMN_FOR_JOIN", "SELECT * FROM book «JOIN reader USING (book_id)»"},
	{"CANNOT_RESOLVE_STAR_EXPAND", "SELECT «l.*» FROM book"},
	{"MISSING_WINDOW_SPECIFICATION", "SELECT «sum(pages) OVER w» FROM book"},

	// Types and shapes.
	{"DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", "SELECT * FROM book WHERE «pages + 1»"},
	{"DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "SELECT «CAST(tags AS INT)» FROM book"},
	{"WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "SELECT 1, «upper(title, 2)» FROM book"},
	{"NUM_COLUMNS_MISMATCH", "«SELECT 1, 2 UNION SELECT 3» ORDER BY 1"},
	{"MISSING_AGGREGATION", "SELECT genre, «title» FROM book GROUP BY genre"},
	{"MISSING_GROUP_BY", "SELECT «title», max(pages) FROM book"},
	{"GROUP_BY_POS_OUT_OF_RANGE", "SELECT genre FROM book GROUP BY «2»"},
	{"ORDER_BY_POS_OUT_OF_RANGE", "SELECT genre FROM book ORDER BY 1, «3» DESC"},
	{"NESTED_AGGREGATE_FUNCTION", "SELECT max(«sum(pages)») FROM book"},
	{"INVALID_WHERE_CONDITION", "SELECT 1 FROM book WHERE «count(*)» > 1"},
	{"WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "SELECT «rank()» FROM book"},
	{"INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "SELECT * FROM book LIMIT «-1»"},
	{"UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "SELECT upper(«explode(tags)») FROM book"},
	{"DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "SELECT 1 FROM book WHERE «book_id IN (SELECT 1, 2)»"},

	// Running.
	{"DIVIDE_BY_ZERO", "SELECT title, 1 + «pages / (book_id - 3)» FROM book"},
	{"CAST_INVALID_INPUT", "SELECT sum(«CAST(title AS INT)») FROM book"},
	{"ARITHMETIC_OVERFLOW", "SELECT * FROM book WHERE «pages * 2000000000» > 0"},
	{"INVALID_ARRAY_INDEX", "SELECT «tags[5]» FROM book"},

	// Commands.
	{"TABLE_OR_VIEW_ALREADY_EXISTS", "CREATE TABLE «book» (a INT) USING parquet"},
	{"TABLE_OR_VIEW_NOT_FOUND", "INSERT INTO «books» VALUES (1)"},
	{"UNRESOLVED_COLUMN.WITH_SUGGESTION", "CREATE VIEW v AS SELECT «nope» FROM book"},
	{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "DELETE FROM «book» WHERE pages > 3"},
	{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "UPDATE «book» b SET pages = 1"},
	{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "MERGE INTO «book» USING loan ON true WHEN MATCHED THEN DELETE"},
}

func TestErrorsHaveTheirClassAndPlace(t *testing.T) {
	session := open(t)
	unmarked := strings.NewReplacer("«", "", "»", "")
	for _, mistake := range mistakes {
		_, err := session.Execute(t.Context(), backend.Request{SQL: unmarked.Replace(mistake.sql)})
		if err == nil {
			t.Errorf("%s was accepted", mistake.sql)
			continue
		}
		failure := sqlerr.From(err)
		at := failure.Span
		marked := at.Text[:at.Start] + "«" + at.Fragment() + "»" + at.Text[at.End:]
		if failure.Class != mistake.class || marked != mistake.sql {
			t.Errorf("got  %s: %s\nwant %s: %s", failure.Class, marked, mistake.class, mistake.sql)
		}
	}
}

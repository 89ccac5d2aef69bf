package sqltest_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// reachesOut matches whatever could name a host or a file outside the working folder, or spell such a name indirectly.
var reachesOut = regexp.MustCompile(`(?i)stream|location|directory|options|properties|read_files|identifier|` +
	`immediate|warehouse|spill|\$\{|[~\\]|(^|[^ ])/|/([^ ]|$)|\.['"` + "`" + `\s]*\.`)

var (
	word      = regexp.MustCompile(`\w?'[^']*'|[\w.]+|[<>=!|:-]+|\S`)
	onlyReads = regexp.MustCompile(`^(SELECT|WITH|VALUES|EXPLAIN|SHOW|DESC)`)
)

// edited changes whole words, since few changes to bytes leave SQL that parses. Each edit is four bytes:
// what to do, where, and two that choose the words to do it with.
func edited(sql string, edits []byte, vocabulary []string) string {
	words := word.FindAllString(sql, -1)
	for edit := range slices.Chunk(edits[:min(len(edits), 32)], 4) {
		if len(edit) < 4 || len(words) == 0 {
			break
		}
		at, own := int(edit[1])%len(words), int(edit[2])%len(words)
		other, length := (int(edit[2])<<8|int(edit[3]))%len(vocabulary), 1+int(edit[0])/8%8
		switch edit[0] % 8 {
		case 0:
			words = slices.Delete(words, at, min(at+length, len(words)))
		case 1:
			words = slices.Insert(words, at, vocabulary[other:min(other+length, len(vocabulary))]...)
		case 2:
			words = slices.Insert(words, at, slices.Clone(words[own:min(own+length, len(words))])...)
		case 3, 4:
			words[at] = words[own]
		default:
			words[at] = vocabulary[other]
		}
	}
	return strings.Join(words, " ")
}

// FuzzStatement edits the queries of the scripts, and runs each among its script's tables.
func FuzzStatement(f *testing.F) {
	const seedsPerScript = 25
	var sessions []backend.Backend
	var vocabulary []string
	scripts := sqltest.Scripts(f, "testdata/*.test")
	for i, script := range scripts {
		s := sqltest.Open(f, sqltest.Frugal)
		for n, c := range script.Cases {
			if reachesOut.MatchString(c.SQL) {
				continue
			}
			vocabulary = append(vocabulary, word.FindAllString(c.SQL, -1)...)
			if strings.HasPrefix(c.SQL, "CREATE") {
				sqltest.Survive(f, s, c.SQL)
			}
			if n%(1+len(script.Cases)/seedsPerScript) == 0 {
				f.Add(uint8(i), uint16(n), []byte{byte(n), byte(i), 0, byte(n)})
			}
		}
		sessions = append(sessions, s)
	}
	f.Fuzz(func(t *testing.T, script uint8, n uint16, edits []byte) {
		i := int(script) % len(scripts)
		sql := edited(scripts[i].Cases[int(n)%len(scripts[i].Cases)].SQL, edits, vocabulary)
		if reachesOut.MatchString(sql) {
			t.Skip()
		}
		t.Chdir(t.TempDir())
		if onlyReads.MatchString(sql) {
			sqltest.Survive(t, sessions[i], sql)
			return
		}
		s := sqltest.Open(t, sqltest.Frugal) // which the statement is free to change
		for _, c := range scripts[i].Cases[:int(n)%len(scripts[i].Cases)] {
			if strings.HasPrefix(c.SQL, "CREATE") && !reachesOut.MatchString(c.SQL) {
				sqltest.Survive(t, s, c.SQL)
			}
		}
		sqltest.Survive(t, s, sql)
	})
}

// FuzzSyntax gives the parser any text at all, and runs none of it.
func FuzzSyntax(f *testing.F) {
	for _, sql := range []string{
		`SELECT /*+ BROADCAST(t) */ 'a\u00e9\101' "b", r'\', X'4', 1e3BD, 2Y, -.5F, ` + "`a``b`" + ` FROM t -- end`,
		"SELECT INTERVAL '1 2:3' DAY TO MINUTE, INTERVAL -1.5 SECOND, DATE '2020-1-1', " +
			"v:a[0]['b']::DECIMAL(3, 1), :p, ?",
		"CREATE STREAM s (a MAP<INT, STRUCT<b: CHAR(2)>>) WATERMARK a DELAY OF INTERVAL 1 DAY " +
			"USING json OPTIONS (path 'x')",
		"BEGIN DECLARE EXIT HANDLER FOR SQLSTATE '22012' SELECT 1; l: LOOP LEAVE l; END LOOP; END",
		"FROM t TABLESAMPLE (BUCKET 1 OUT OF 2) |> WHERE a LIKE 'x' ESCAPE '!' |> AGGREGATE sum(a) GROUP BY b",
		"SET a.b = c", "ALTER TABLE t ADD PARTITION (p = 1) LOCATION 'x'",
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		_, _ = syntax.Catch(func() []backend.Token { return syntax.TokensOf(sql) })
		_, _ = parser.Bind(sql, nil)
		if _, err := (parser.Parser{}).Statement(sql); err != nil {
			failure := sqlerr.From(err)
			if fragment := failure.Span.Fragment(); failure.Class == sqlerr.InternalClass {
				t.Errorf("%v at %q", failure, fragment)
			}
		}
	})
}

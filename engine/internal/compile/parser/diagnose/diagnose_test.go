package diagnose

import (
	"strings"
	"testing"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
)

const query = `WITH big AS ( SELECT shop , sum ( price * ( 1 - discount ) ) AS total FROM sale
	WHERE day BETWEEN DATE '2024-01-01' AND DATE '2024-06-30' GROUP BY shop HAVING count ( * ) > 1 )
	SELECT DISTINCT city , CASE WHEN total > 9 THEN 'a' ELSE 'b' END ,
	 rank ( ) OVER ( PARTITION BY city ORDER BY total )
	FROM big LEFT JOIN shop s ON s . id = big . shop WHERE city NOT IN ( 'Oslo' , 'Lima' ) ORDER BY 2 DESC LIMIT 10`

// parseError returns what the parser says of a statement, or nil.
func parseError(t testing.TB, sql string) *sqlerr.Error {
	_, err := syntax.Catch(func() any {
		return syntax.Parse(syntax.LexUntil(t.Context(), sql), (*g.SqlParser).WholeStatement)
	})
	if err != nil {
		return sqlerr.From(err)
	}
	return nil
}

func TestEveryKeywordWithTwoLettersSwappedIsRespelt(t *testing.T) {
	words := strings.Split(query, " ")
	for i, word := range words {
		if len(word) < 4 || strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" || word == "DATE" {
			continue
		}
		swapped := word[:1] + word[2:3] + word[1:2] + word[3:]
		sql := strings.Join(words[:i], " ") + " " + swapped + " " + strings.Join(words[i+1:], " ")
		failure := parseError(t, sql)
		if failure == nil { // it reads as a name
			continue
		}
		got := Explain(t.Context(), failure)
		if got.Span.Fragment() != swapped || got.Hint != "Did you mean "+word+"?" {
			t.Errorf("%s for %s: %s %s, at %q", swapped, word, got.Message, got.Hint, got.Span.Fragment())
		}
	}
}

// FuzzExplain also checks that the two readers of the grammar agree on what a statement is.
func FuzzExplain(f *testing.F) {
	words := strings.Split(query, " ")
	for i := range words {
		f.Add(strings.Join(words[:i], " "))
		f.Add(strings.Join(words[:i], " ") + " " + strings.Join(words[i+1:], " "))
	}
	f.Add("BEGIN IF a THEN SELECT `é`, '\xff' /* c */; END IF; END")
	f.Fuzz(func(t *testing.T, sql string) {
		failure := parseError(t, sql)
		if failure != nil && failure.Class != badSyntax {
			return
		}
		if isStuck := read(lex(t.Context(), sql).asParsed()).isStuck; isStuck != (failure != nil) {
			t.Errorf("%q: the parser says %v, but the reading is stuck: %v", sql, failure, isStuck)
		}
		if failure == nil {
			return
		}
		for _, class := range []string{badSyntax, noColumns, noFunction, badLiteral, badCast} {
			got := Explain(t.Context(), sqlerr.New(class, "Wrong.").At(failure.Span))
			if at := got.Span; got.Class != class || at.Start < 0 || at.Start > at.End || at.End > len(sql) {
				t.Errorf("%q as %s gives %+v", sql, class, got)
			}
		}
	})
}

func BenchmarkExplain(b *testing.B) {
	for name, sql := range map[string]string{
		"short":  strings.Replace(query, "ORDER BY 2", "ODER BY 2", 1),
		"long":   "SELECT " + strings.Repeat("a + b * 2, ", maxTokens/7) + "FROM t WHERE (",
		"nested": "SELECT " + strings.Repeat("(NOT -", 300) + "a b c",
	} {
		failure := parseError(b, sql)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = Explain(b.Context(), failure)
			}
		})
	}
}

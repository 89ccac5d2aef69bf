package function_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/run/function"
	"matchbook/engine/test/sqltest"
)

var (
	trials = flag.Int("trials", 6, "calls with extreme arguments for each example of a function")
	seed   = flag.Uint64("seed", 1, "chooses those arguments")
)

func values(list string) []string { return regexp.MustCompile(`;\s+`).Split(list, -1) }

var (
	extremeNumbers = values(`0; -1; 1; 2; 37; 64; 309; -39; 127Y; -128Y; -32768S; 2147483647; -2147483648; 2147483646;
		9223372036854775807L; -9223372036854775808L;
		0.5; 1e308; -1e308; 4.9e-324; -0.0D; double('NaN'); double('Infinity'); float('-Infinity'); 3.4e38F;
		99999999999999999999999999999999999999BD; -0.99999999999999999999999999999999999999BD; 1e-38BD;
		int(NULL); NULL`)
	extremeText = values(`''; ' '; 'é😀İß'; string(X'FFC3'); string(X'E282'); '\u0000'; '\\\\'; '%'; '['; '$'; '-';
		'1e999999999'; '9223372036854775808'; '0000-00-00'; '+294247-01-10'; '{'; 'null'; '[[]]';
		'a' COLLATE UTF8_LCASE; 'İ ' COLLATE UNICODE_CI_AI; '' COLLATE UTF8_BINARY_RTRIM;
		repeat('ab', 300); X''; X'FF00'; CAST('a' AS CHAR(3)); string(NULL); NULL`)
	extremeTimes = values(`date_from_unix_date(2147483647); date_from_unix_date(-2147483648); DATE '0000-01-01';
		timestamp_micros(9223372036854775807L); timestamp_micros(-9223372036854775808L);
		TIMESTAMP_NTZ '-290000-01-01 00:00:00'; INTERVAL '0' SECOND; INTERVAL '-0.000001' SECOND;
		INTERVAL '-106751991 04:00:54.775808' DAY TO SECOND; INTERVAL '106751991' DAY;
		INTERVAL '-178956970-8' YEAR TO MONTH; INTERVAL '0' MONTH;
		make_interval(0, 2147483647, 0, -2147483648); make_interval(); date(NULL); NULL`)
	extremeNests = values(`array(); array(NULL); array(array(), NULL); array(1, NULL, 2147483647);
		array(double('NaN'), -0.0D); array('', NULL); array(named_struct('a', NULL), NULL); array(map(1, 2));
		array(1e37BD); CAST(NULL AS ARRAY<INT>);
		map(); map('', NULL); map(array(1), map()); CAST(NULL AS MAP<STRING, STRING>);
		struct(); struct(NULL); named_struct('a', array(), 'a', 1); parse_json('null'); parse_json('[{}]');
		true; boolean(NULL); NULL`)
	allExtremes = slices.Concat(extremeNumbers, extremeText, extremeTimes, extremeNests)
)

var (
	literal = regexp.MustCompile(`range\([^)]*\)` +
		`|(?:INTERVAL '[^']*'(?: [A-Z]+(?: TO [A-Z]+)?)?|(?:DATE |TIMESTAMP\w* |\bX|\br)?'(?:[^'\\]|\\.)*')` +
		`|-?\b\d[\w.]*|\b(?:true|false|NULL)\b`)
	nested   = regexp.MustCompile(`\b(?:array|map|struct|named_struct|parse_json)\((?:[^()]|\([^()]*\))*\)`)
	timeLike = regexp.MustCompile(`^(?:INTERVAL|DATE|TIMESTAMP|'\d{4}-\d\d)`)
)

// extremesLike returns the values that a function is likeliest to accept in place of one.
func extremesLike(value string) []string {
	switch {
	case timeLike.MatchString(value):
		return extremeTimes
	case strings.HasSuffix(value, "'"):
		return extremeText
	case strings.HasSuffix(value, ")"):
		return extremeNests
	default:
		return extremeNumbers
	}
}

// withExtremes replaces some of the values in an example, by constants or by columns.
func withExtremes(r *rand.Rand, example string) string {
	places := literal
	if r.IntN(2) == 0 && nested.MatchString(example) {
		places = nested
	}
	odds := 1 + r.IntN(1+len(places.FindAllString(example, -1)))
	asColumn := !isQuery(example) && r.IntN(2) == 0

	changed := places.ReplaceAllStringFunc(example, func(value string) string {
		choices := extremesLike(value)
		if r.IntN(odds) > 0 || strings.HasPrefix(value, "range(") {
			return value
		} else if r.IntN(5) == 0 {
			choices = allExtremes
		}
		value = choices[r.IntN(len(choices))]
		if asColumn {
			return "if(id = 1, NULL, " + value + ")"
		}
		return "(" + value + ")"
	})

	if isQuery(example) {
		return changed
	}
	return "SELECT " + changed + " FROM range(3)"
}

// anyCall needs no example, so it also finds the numbers and types of arguments that none shows.
func anyCall(r *rand.Rand, name string) string {
	args := make([]string, r.IntN(5))
	for i := range args {
		args[i] = allExtremes[r.IntN(len(allExtremes))]
	}
	over := []string{"", "", " OVER (ORDER BY id)"}[r.IntN(3)]
	return "SELECT `" + name + "`(" + strings.Join(args, ", ") + ")" + over + " FROM range(3)"
}

func TestEveryFunctionSurvivesExtremeArguments(t *testing.T) {
	sessions := []sqltest.Condition{sqltest.Frugal, {Settings: map[string]string{
		"matchbook.memory.limit": "256m", "spark.sql.ansi.enabled": "false",
		"spark.sql.session.timeZone": "America/Los_Angeles",
	}}}
	for i, def := range function.All() {
		t.Run(def.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(*seed, uint64(i)))
			for _, condition := range sessions {
				s := sqltest.Open(t, condition)
				for range *trials / len(sessions) {
					sqltest.Survive(t, s, anyCall(r, def.Name))
					for _, example := range slices.Sorted(maps.Keys(def.Examples)) {
						sqltest.Survive(t, s, withExtremes(r, example))
					}
				}
			}
		})
	}
}

package sqlgen

import (
	"flag"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first world")
	queries   = flag.Int("queries", 0, "how many queries to compare, if not the usual few")
	only      = flag.Int("only", -1, "the number of the one query to compare in each world")
	copies    = flag.Int("copies", 0, "how often to repeat the 70 rows of the largest table")
	errorsToo = flag.Bool("errors", false, "also report an error that the other side's plan may have been spared")
)

// worlds yields each world of a run, and the numbers of its queries.
func worlds(usualQueries, perWorld int) iter.Seq2[*World, []int] {
	return func(yield func(*World, []int) bool) {
		left := *queries
		if left == 0 {
			left = max(usualQueries, *only+1)
		}
		for seed := *firstSeed; left > 0; seed++ {
			var numbers []int
			for n := range min(left, perWorld) {
				if *only < 0 || n == *only {
					numbers = append(numbers, n)
				}
			}
			w := NewWorld(seed)
			w.Tables[len(w.Tables)-1].Copies = *copies
			left -= perWorld
			if !yield(w, numbers) {
				return
			}
		}
	}
}

// statement returns the world's of that number, of which one in so many writes to a table.
func statement(w *World, number, changeEvery int) *Query {
	if number%changeEvery == changeEvery-2 {
		return w.Change(number)
	}
	return w.Query(number)
}

// prepare makes the table that a statement writes to, if it has one.
func prepare(t *testing.T, b backend.Backend, q *Query, isPlain bool) {
	if q.Target == nil {
		return
	}
	for _, sql := range q.Target.Prepare(isPlain) {
		execute(t, b, backend.Request{SQL: sql})
	}
}

// outcome is a query's column types and rows, or its error. That of a change is its counts and its table.
type outcome struct {
	types string
	rows  []string
	err   *sqlerr.Error
}

var negativeZero = regexp.MustCompile(`-(0\.0)\b`)

func ask(t *testing.T, b backend.Backend, q *Query) (o outcome) {
	result, err := b.Execute(t.Context(), backend.Request{SQL: q.String()})
	if err != nil {
		return outcome{err: sqlerr.From(err)}
	}
	if q.Target != nil {
		if result.Len() > 0 && !strings.HasPrefix(q.String(), "INSERT") && !strings.HasPrefix(q.String(), "CREATE") {
			o.types = result.TSV() + "; "
		}
		result, err = b.Execute(t.Context(), backend.Request{SQL: q.Target.Read()})
		if err != nil {
			return outcome{err: sqlerr.From(err)}
		}
	}
	for _, column := range result.Columns {
		o.types += column.Type.SQL() + "; "
	}
	o.types = strings.ReplaceAll(o.types, " NOT NULL", "")
	if result.Len() > 0 {
		o.rows = strings.Split(negativeZero.ReplaceAllString(result.TSV(), "$1"), "\n")
	}
	if !q.IsOrdered() {
		slices.Sort(o.rows)
	}
	return o
}

func execute(t *testing.T, b backend.Backend, request backend.Request) *backend.Result {
	result, err := b.Execute(t.Context(), request)
	if err != nil {
		t.Fatalf("%.200s\n%v", request.SQL, err)
	}
	return result
}

// failedOnData reports an error of SQL's class 22, such as an overflow, which depends on the rows that a plan looks at.
func (o outcome) failedOnData() bool { return o.err != nil && strings.HasPrefix(o.err.State(), "22") }

// verdict is how two outcomes compare.
type verdict string

const (
	sameRows  verdict = "same rows"
	noRows    verdict = "no rows from either"
	bothFail  verdict = "both fail on the data"
	oneFails  verdict = "one fails on the data"
	regrouped verdict = "gathered constants overflow elsewhere"
	otherRows verdict = "OTHER ROWS"
	newError  verdict = "FAILS ON THE DATA ALONE"
	lostError verdict = "MISSES AN ERROR"
)

func (v verdict) isFault() bool { return strings.ToUpper(string(v)) == string(v) }

func judge(q *Query, got, want outcome) verdict {
	switch {
	case got.err != nil && !got.failedOnData():
		return verdict("RAISES " + got.err.Class)
	case want.err != nil && !want.failedOnData():
		return verdict("THE REFERENCE RAISES " + want.err.Class)
	case got.err != nil && want.err != nil:
		return bothFail
	case got.err != nil && (q.IsRowByRow || *errorsToo):
		return newError
	case want.err != nil && q.IsRowByRow && *errorsToo:
		return lostError
	case got.err != nil || want.err != nil:
		return oneFails
	case got.types != want.types || !slices.Equal(got.rows, want.rows):
		return otherRows
	case len(got.rows) == 0:
		return noRows
	default:
		return sameRows
	}
}

// tally counts the verdicts of a run.
type tally map[verdict]int

func newTally(t *testing.T) tally {
	counts := tally{}
	t.Cleanup(func() { t.Log(counts) })
	return counts
}

func (counts tally) String() string {
	total, lines := 0, ""
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		total += counts[v]
		lines += fmt.Sprintf("; %s: %d", v, counts[v])
	}
	return fmt.Sprint(total, " queries", lines)
}

// report shrinks a query for as long as compare gives the same verdict, and fails the test with it.
func report(t *testing.T, place string, q *Query, v verdict, compare func() (v verdict, got, want outcome)) {
	t.Helper()
	whole := q.String()
	q.Shrink(func() bool {
		again, _, _ := compare()
		return again == v
	})
	_, got, want := compare()
	t.Errorf("%s: %s\n%s\ngot:  %s\nwant: %s\nshrunk from: %s", place, v, q, got.beside(want), want.beside(got), whole)
}

// beside shows o from the first row in which it differs from other.
func (o outcome) beside(other outcome) string {
	if o.err != nil {
		return o.err.Error() + " " + o.err.Hint
	}
	same := 0
	for same < min(len(o.rows), len(other.rows)) && o.rows[same] == other.rows[same] {
		same++
	}
	shown := o.rows[same:min(same+6, len(o.rows))]
	return fmt.Sprintf("%s%d rows, after %d alike: %q", o.types, len(o.rows), same, shown)
}

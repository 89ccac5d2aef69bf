package sqlgen

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/sqltest"
)

// way is how to run a query.
type way struct {
	storage
	sqltest.Condition
	cachesParts bool
}

func (w way) String() string {
	return fmt.Sprintf("%s, %v, batches of %d, spilling %t, estimates times %g, %d rules off, cached %t",
		w.storage, w.Settings, w.Tuning.BatchSize, w.Tuning.AlwaysSpill,
		max(1, w.Tuning.Overestimate), len(w.Tuning.Excluded), w.cachesParts)
}

var plainest = way{storage: inMemory, Condition: sqltest.RequiredRulesOnly}

// anyWay mixes the conditions that must not change an answer.
func anyWay(random *rand.Rand) way {
	w := way{storage: pick(random, inMemory, inParquet, inParquet, inDelta)}
	if random.IntN(16) == 0 { // which is slow
		w.storage = asValues
	}
	w.cachesParts = random.IntN(20) == 0
	w.Settings = map[string]string{
		"matchbook.threads":                    pick(random, "1", "2", "4"),
		"spark.sql.autoBroadcastJoinThreshold": pick(random, "-1", "10485760"),
	}
	w.Tuning.BatchSize = min(pick(random, 0, 0, 1, 3, 16)*max(1, *copies), vec.BatchSize)
	w.Tuning.AlwaysSpill = random.IntN(6) == 0
	w.Tuning.Overestimate = pick(random, 0, 1e3, 1e5)
	if random.IntN(4) == 0 {
		optional := sqltest.RequiredRulesOnly.Tuning.Excluded
		w.Tuning.Excluded = some(random, optional, random.IntN(len(optional)))
	}
	return w
}

type sessions map[storage]*session.Session

func (all sessions) ask(t *testing.T, q *Query, w way) outcome {
	s := all[w.storage]
	s.Tuning = w.Tuning
	s.Tuning.Strict = true
	settings := map[string]string{"matchbook.threads": "1", "spark.sql.autoBroadcastJoinThreshold": "10485760"}
	maps.Copy(settings, w.Settings)
	for key, value := range settings {
		if _, err := s.Settings.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}

	prepare(t, s, q, w.storage == inMemory)
	if w.cachesParts && q.Target == nil {
		defer execute(t, s, backend.Request{SQL: "CLEAR CACHE"})
		parts := q.Parts()
		for n, part := range slices.Backward(parts[min(1, len(parts)-1):]) {
			_, _ = s.Pin(t.Context(), fmt.Sprint("part", n), part) // a correlated part is refused
		}
	}
	return ask(t, s, q)
}

func TestQueriesAnswerAlikeHoweverTheyRun(t *testing.T) {
	counts := newTally(t)
	for w, numbers := range worlds(400, 5000) {
		t.Run(fmt.Sprint("seed ", w.seed), func(t *testing.T) {
			all := sessions{}
			for _, where := range []storage{inMemory, asValues, inParquet, inDelta} {
				all[where] = open(t, w, where)
			}
			for _, number := range numbers {
				counts[all.compare(t, w, number)]++
			}
		})
	}
}

func (all sessions) compare(t *testing.T, w *World, number int) verdict {
	q := statement(w, number, 20)
	other := anyWay(rand.New(rand.NewPCG(uint64(number), w.seed)))
	compare := func() (verdict, outcome, outcome) {
		got, want := all.ask(t, q, other), all.ask(t, q, plainest)
		v := judge(q, got, want)
		if v == otherRows && all.differsByRegrouping(t, q, other, want) {
			v = regrouped
		}
		return v, got, want
	}
	v, _, _ := compare()
	if v.isFault() {
		report(t, fmt.Sprintf("-seed %d -only %d (%s)", w.seed, number, other), q, v, compare)
	}
	return v
}

// differsByRegrouping spares what Spark does too: once constants are gathered,
// try_add(try_add(x, 127Y), -100Y) no longer overflows.
func (all sessions) differsByRegrouping(t *testing.T, q *Query, w way, want outcome) bool {
	if text := q.String(); !strings.Contains(text, "try_add") && !strings.Contains(text, "try_multiply") {
		return false
	}
	w.Tuning.Excluded = append(slices.Clip(w.Tuning.Excluded), "ReorderAssociativeOperator")
	return judge(q, all.ask(t, q, w), want) == sameRows
}

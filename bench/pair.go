package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// pairBench times two ways to do the same thing, of which at least one is Matchbook's.
type pairBench struct {
	options
	ctx    context.Context
	folder string // for what it writes
}

// trial is one run of one side. It returns how long the part that counts took, and an answer to compare.
type trial func() (time.Duration, string, error)

// bestOf runs two sides turn by turn, and returns their best times.
func (b pairBench) bestOf(sides ...trial) (best [2]time.Duration, _ error) {
	best = [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for range b.runs {
		var answers [2]string
		for i, side := range sides {
			took, answer, err := side()
			if err != nil {
				return best, err
			}
			best[i] = min(best[i], took)
			answers[i] = answer
		}
		if answers[0] != answers[1] {
			return best, fmt.Errorf("the answers differ: %q and %q", answers[0], answers[1])
		}
	}
	return best, nil
}

// session returns a new one that has run some statements.
func (b pairBench) session(statements ...string) (backend.Backend, error) {
	s, err := engine.NewSession(b.settings)
	for _, sql := range statements {
		if err == nil {
			_, err = s.Execute(b.ctx, backend.Request{SQL: sql})
		}
	}
	return s, err
}

// timed returns the trial of a statement, whose answer is what describe makes of its result.
func (b pairBench) timed(s backend.Backend, sql string, describe func(*backend.Result) string) trial {
	return func() (time.Duration, string, error) {
		began := time.Now()
		result, err := s.Execute(b.ctx, backend.Request{SQL: sql})
		if err != nil {
			return 0, "", err
		}
		return time.Since(began), describe(result), nil
	}
}

// raceQueries runs TPC-H's in two sessions.
func (b pairBench) raceQueries(ofOther, ofParquet backend.Backend) error {
	return b.eachTPCH(func(q query) ([2]time.Duration, error) { return b.race(ofOther, ofParquet, q) })
}

func (b pairBench) race(first, second backend.Backend, q query) ([2]time.Duration, error) {
	return b.bestOf(b.timed(first, q.run.ours, countRows), b.timed(second, q.run.ours, countRows))
}

func countRows(r *backend.Result) string { return fmt.Sprint(r.Len(), " rows") }

// eachTPCH reports the times that measure gives for TPC-H's queries.
func (b pairBench) eachTPCH(measure func(query) ([2]time.Duration, error)) error {
	d, err := openDuck()
	if err != nil {
		return err
	}
	defer d.Close()
	queries, err := tpchQueries(b.ctx, d)
	if err != nil {
		return err
	}
	return reportEach(queries, measure)
}

package magic

import (
	"context"
	"slices"
	"time"

	"matchbook/display"
	"matchbook/engine/backend"
)

// compare shows a statement with and without some rules, and times both if the question is to run it.
func compare(ctx context.Context, b backend.Backend, question backend.Question, rules []string) (Output, error) {
	for i := range rules {
		if err := substitute(ctx, b, &rules[i]); err != nil {
			return Output{}, err
		}
	}

	c := display.Compared{Rules: rules}
	var err error
	c.Without, err = b.Explain(ctx, backend.Question{SQL: question.SQL, Through: backend.Physical, Without: rules})
	if err != nil {
		return Output{}, err
	}
	c.With, err = b.Explain(ctx, backend.Question{SQL: question.SQL, Through: backend.Physical})
	if err != nil {
		return Output{}, err
	}

	if question.Run {
		if err := race(ctx, b, question, &c); err != nil {
			return Output{}, err
		}
	}
	return Output{View: display.Comparison(c)}, nil
}

// race times both plans in rounds. They take turns to go first, after one run that warms the caches for both.
func race(ctx context.Context, b backend.Backend, question backend.Question, c *display.Compared) error {
	warming, err := b.Explain(ctx, question)
	if err != nil {
		return err
	}
	if c.Identical() {
		c.TimesWith = []time.Duration{warming.Run.Elapsed}
		return nil
	}

	entrants := []struct {
		without []string
		times   *[]time.Duration
	}{{c.Rules, &c.TimesWithout}, {nil, &c.TimesWith}}
	var spent time.Duration
	for rounds := 0; needsAnotherRound(rounds, spent); rounds++ {
		for _, entrant := range entrants {
			question.Without = entrant.without
			e, err := b.Explain(ctx, question)
			if err != nil {
				return err
			}
			*entrant.times = append(*entrant.times, e.Run.Elapsed)
			spent += e.Run.Elapsed
		}
		slices.Reverse(entrants)
	}
	return nil
}

// needsAnotherRound gives quick queries the most, as they are the noisiest and the least trouble to repeat.
func needsAnotherRound(rounds int, spent time.Duration) bool {
	return rounds < 2 || rounds < 4 && spent < 20*time.Second || rounds < 9 && spent < 3*time.Second
}

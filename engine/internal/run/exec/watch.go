package exec

import (
	"maps"
	"slices"
	"sync"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/exec/heavy"
)

// watch finds the commonest values of some keys among an operator's rows.
type watch struct {
	keys []plan.Expr

	mutex    sync.Mutex
	counters map[int]*heavy.Counter // by worker
}

// Watch has the run count the values of keys among n's rows. The keys must be deterministic and hold no subquery.
func (p *Profile) Watch(n plan.Node, keys []plan.Expr) {
	if p.watches == nil {
		p.watches = map[plan.Node]*watch{}
	}
	p.watches[n] = &watch{keys: keys, counters: map[int]*heavy.Counter{}}
}

// Watched returns how the keys that were watched at n are spread over its rows.
func (p *Profile) Watched(n plan.Node) heavy.Spread {
	var counters []*heavy.Counter
	if w := p.watches[n]; w != nil {
		counters = slices.Collect(maps.Values(w.counters))
	}
	return heavy.Merge(counters)
}

func (w *watch) counterOf(worker int) *heavy.Counter {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.counters[worker] == nil {
		w.counters[worker] = new(heavy.Counter)
	}
	return w.counters[worker]
}

// watching returns a sink that counts the keys watched at n, if there are any, in batches on their way to out.
func (x *execution) watching(n plan.Node, columns []*plan.Attribute, out sink) sink {
	if x.Profile == nil {
		return out
	}
	watched := x.Profile.watches[n]
	if watched == nil || !slice.All(watched.keys, plan.SetOf(columns).Covers) {
		return out
	}

	above := x.Profile.current
	return func(w *worker) consumer {
		next := out(w)
		counter := watched.counterOf(w.id)
		program := eval.CompileFlat(x.ctx, watched.keys, columns)
		var sample vec.Batch
		return func(b *vec.Batch) error {
			began := time.Now()
			from, to := counter.Sample(b.Len)
			_ = program.Each(sample.Slice(b, from, to), func(keys *vec.Batch) error { // the operator above fails alike
				counter.Add(keys)
				return nil
			})
			above.own.Add(-int64(time.Since(began))) // watching is no part of its work
			return next(b)
		}
	}
}

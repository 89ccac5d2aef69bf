package exec

import (
	"sync/atomic"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
)

// Profile counts what the operators of a run do. A nil Profile counts nothing.
type Profile struct {
	operators map[plan.Node]*counters
	current   *counters // of the innermost operator that is being produced
	watches   map[plan.Node]*watch
}

// Metrics is what one operator did.
type Metrics struct {
	Rows int64
	// Time is its own, without that of the operators above and below, summed over the workers.
	Time                    time.Duration
	PeakBytes, SpilledBytes int64
	// Scan is that of the scan that it is, or that ran as part of it.
	Scan  ScanMetrics
	Pairs Pairs // of a join
	// Notes tell how it changed its method while it ran.
	Notes []string
}

// Pairs counts the pairs of rows that a join has considered.
type Pairs struct {
	// Candidates is those that its equal keys leave. A search by range rules some out, and the rest are Tested.
	Candidates, Tested, Kept int64
}

// counters finds an operator's own time as the time spent in it, on any goroutine, less what it passed on.
type counters struct {
	rows, own, read          atomic.Int64
	candidates, tested, kept atomic.Int64
	scan                     ScanMetrics
	accounts                 []*mem.Account
	notes                    notes
	above                    *counters // of the operator that asked for its rows
}

func (c *counters) addRows(n int) {
	if c != nil {
		c.rows.Add(int64(n))
	}
}

func (c *counters) addPairs(p Pairs) {
	if c != nil {
		c.candidates.Add(p.Candidates)
		c.tested.Add(p.Tested)
		c.kept.Add(p.Kept)
	}
}

// Of returns an operator's metrics, unless it never ran or ran as part of the one above it.
func (p *Profile) Of(n plan.Node) (Metrics, bool) {
	c, ran := p.operators[n]
	if !ran {
		return Metrics{}, false
	}
	m := Metrics{
		Rows:  c.rows.Load(),
		Time:  max(time.Duration(c.own.Load()), 0),
		Scan:  c.scan,
		Pairs: Pairs{Candidates: c.candidates.Load(), Tested: c.tested.Load(), Kept: c.kept.Load()},
		Notes: c.notes.told,
	}
	m.Scan.Rows = c.read.Load()
	for _, account := range c.accounts {
		m.PeakBytes = max(m.PeakBytes, account.Peak())
		m.SpilledBytes += account.Spilled()
	}
	return m, true
}

// enter makes n the operator that is being produced, until leave is called.
func (p *Profile) enter(n plan.Node) (c *counters, leave func()) {
	if p == nil {
		return nil, func() {}
	}
	if p.operators == nil {
		p.operators = map[plan.Node]*counters{}
		p.current = new(counters)
	}
	if p.operators[n] == nil {
		p.operators[n] = new(counters)
	}

	c = p.operators[n]
	above := p.current
	c.above = above
	began := time.Now()
	p.current = c
	return c, func() {
		moveTime(above, c, began)
		p.current = above
	}
}

// measure returns a sink that counts n's rows on their way to out, and what to call when n is done.
func (p *Profile) measure(n plan.Node, out sink) (sink, func()) {
	if p == nil {
		return out, func() {}
	}
	c, leave := p.enter(n)
	above := c.above
	counted := func(w *worker) consumer {
		next := out(w)
		return func(b *vec.Batch) error {
			c.addRows(b.Len)
			defer moveTime(c, above, time.Now())
			return next(b)
		}
	}
	return counted, leave
}

// moveTime moves the time since a moment from one operator to another.
func moveTime(from, to *counters, since time.Time) {
	spent := int64(time.Since(since))
	from.own.Add(-spent)
	to.own.Add(spent)
}

// working returns what a worker calls when it is done. The first worker's time is counted
// already, since it is the goroutine that produces.
func (p *Profile) working(id int) func() {
	if p == nil || id == 0 {
		return func() {}
	}
	began := time.Now()
	return func() { p.current.own.Add(int64(time.Since(began))) }
}

// counting returns the counters of the operator that is being produced.
func (p *Profile) counting() *counters {
	if p == nil {
		return nil
	}
	return p.current
}

func (x *execution) scanned(rows int) {
	x.progress.AddRows(rows)
	if p := x.Profile; p != nil {
		p.current.read.Add(int64(rows))
	}
}

// account opens an account for the operator that is being produced.
func (x *execution) account() *mem.Account {
	account := x.Memory.Open()
	if p := x.Profile; p != nil {
		p.current.accounts = append(p.current.accounts, account)
	}
	return account
}

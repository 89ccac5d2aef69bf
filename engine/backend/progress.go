package backend

import (
	"context"
	"sync/atomic"
)

// Progress is how far a statement has come. A back end writes it, and anyone may read it meanwhile.
// Writing to a nil Progress does nothing.
type Progress struct {
	rows, step, tasks, done atomic.Int64
	cluster                 atomic.Pointer[Tasks]
}

// Tasks is how far a cluster has come, which counts no rows.
type Tasks struct{ Finished, All, BytesRead int64 }

type progressKey struct{}

// WithProgress returns a context whose statements report to p.
func WithProgress(ctx context.Context, p *Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// ProgressOf returns where the statements of a context report, or nil.
func ProgressOf(ctx context.Context) *Progress {
	p, _ := ctx.Value(progressKey{}).(*Progress)
	return p
}

// BeginStep starts a pass over some data, which is shared out in tasks.
func (p *Progress) BeginStep(tasks int) {
	if p != nil {
		p.step.Add(1)
		p.done.Store(0)
		p.tasks.Store(int64(tasks))
	}
}

// FinishTask counts one task of the current step.
func (p *Progress) FinishTask() {
	if p != nil {
		p.done.Add(1)
	}
}

// AddRows counts rows read from a table.
func (p *Progress) AddRows(n int) {
	if p != nil {
		p.rows.Add(int64(n))
	}
}

// SetTasks records a cluster's latest report.
func (p *Progress) SetTasks(t Tasks) {
	if p != nil {
		p.cluster.Store(&t)
	}
}

// Tasks returns a cluster's latest report, or nil if the statement runs on none.
func (p *Progress) Tasks() *Tasks { return p.cluster.Load() }

// Rows returns the number of rows read so far.
func (p *Progress) Rows() int64 { return p.rows.Load() }

// StepTasks returns how many tasks of the current step are done, and how many it has.
func (p *Progress) StepTasks() (done, all int64) { return p.done.Load(), p.tasks.Load() }

// Step returns the number of the current step, from 1, and the share of it that is done.
func (p *Progress) Step() (number int64, share float64) {
	return p.step.Load(), min(1, float64(p.done.Load())/float64(max(1, p.tasks.Load())))
}

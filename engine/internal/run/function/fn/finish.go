package fn

import (
	"context"
	"sync"
)

// Finishers are the last steps of the functions of one run, which may still fail it.
type Finishers struct {
	mutex sync.Mutex
	steps []func() error
}

type finishersKey struct{}

// WithFinishers returns the context of a run, in which functions may call AtEnd.
func WithFinishers(ctx context.Context) (context.Context, *Finishers) {
	f := new(Finishers)
	return context.WithValue(ctx, finishersKey{}, f), f
}

// AtEnd has step called after the last row of the run, unless that has failed. Outside a run it does nothing.
func AtEnd(ctx context.Context, step func() error) {
	if f, ok := ctx.Value(finishersKey{}).(*Finishers); ok {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.steps = append(f.steps, step)
	}
}

// Run calls the steps, up to the first that fails. No function may be at work any more.
func (f *Finishers) Run() error {
	for _, step := range f.steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

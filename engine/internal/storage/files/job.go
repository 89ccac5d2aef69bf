package files

import (
	"context"
	"fmt"
	"sync"
)

// Job is the statement for which a format reads files.
type Job struct {
	Context context.Context
	Workers int
	Warn    func(message string)

	advised *sync.Map // the topics
}

// NewJob returns a job that has given no advice yet.
func NewJob(ctx context.Context, workers int, warn func(string)) Job {
	return Job{Context: ctx, Workers: workers, Warn: warn, advised: new(sync.Map)}
}

// Symptom is the topic of advice that any earlier advice would explain.
const Symptom = "symptom"

// Advise warns of one topic once, however many files and lines give cause.
func (j Job) Advise(topic, format string, args ...any) {
	if _, given := j.advised.Load(topic); given {
		return
	}
	if _, given := j.advised.LoadOrStore(topic, true); !given {
		j.advised.Store(Symptom, true)
		j.Warn(fmt.Sprintf(format, args...))
	}
}

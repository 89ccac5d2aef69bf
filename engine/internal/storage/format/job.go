package format

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"matchbook/engine/internal/storage/store"

	"golang.org/x/sync/errgroup"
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

// LastResort is the topic of advice that is given only if no other has been, since any would explain it.
const LastResort = "last resort"

// Advise warns of one topic once, however many files and lines give cause.
func (j Job) Advise(topic, format string, args ...any) {
	if _, given := j.advised.Load(topic); given {
		return
	}
	if _, withheld := j.advised.Load(withheldTopic(strings.ToLower(topic))); withheld {
		return
	}
	if _, given := j.advised.LoadOrStore(topic, true); !given {
		j.advised.Store(LastResort, true)
		j.Warn(fmt.Sprintf(format, args...))
	}
}

type withheldTopic string

// Withhold has no advice given on a topic, in any letter case.
func (j Job) Withhold(topic string) { j.advised.Store(withheldTopic(strings.ToLower(topic)), true) }

// Learn returns what learn makes of each of some files, which it is given side by side.
func Learn[T any](j Job, files []File, learn func(File) (T, error)) ([]T, error) {
	learned := make([]T, len(files))
	err := j.Each(files, func(i int) (err error) {
		learned[i], err = learn(files[i])
		return err
	})
	return learned, err
}

// Each calls read for some files side by side. It returns the error of the first, in their order, that has one.
func (j Job) Each(files []File, read func(i int) error) error {
	failures := make([]error, len(files))
	group, ctx := errgroup.WithContext(j.Context)
	group.SetLimit(max(1, j.Workers))
	if len(files) > 0 && !store.IsLocal(files[0].Path) { // they mostly wait
		group.SetLimit(max(store.RemoteCalls, j.Workers))
	}
	for i, f := range files {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			func() {
				defer f.Recover(&failures[i])
				failures[i] = read(i)
			}()
			return failures[i]
		})
	}
	_ = group.Wait() // it has whichever came soonest
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return j.Context.Err()
}

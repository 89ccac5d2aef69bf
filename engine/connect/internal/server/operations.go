package server

import (
	"maps"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/sqlerr"
)

// detachedTimeout is how long an operation is kept for a client that has stopped listening.
const detachedTimeout = 5 * time.Minute

// operations are those of one session.
type operations struct {
	mutex    sync.Mutex
	byID     map[string]*operation
	streams  map[*operation]int // how many are attached
	timers   map[*operation]*time.Timer
	isClosed bool
	closing  sync.WaitGroup
	// gone keeps a client from taking an operation that has run for one that never arrived, and sending it again.
	gone *lru.Cache[string, struct{}]
}

const goneOperations = 1000

func newOperations() *operations {
	gone, _ := lru.New[string, struct{}](goneOperations) // which fails only for no room at all
	return &operations{
		byID: map[string]*operation{}, streams: map[*operation]int{}, timers: map[*operation]*time.Timer{}, gone: gone,
	}
}

func (all *operations) add(o *operation) error {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	switch {
	case all.isClosed:
		return sqlerr.New("INVALID_HANDLE.SESSION_CLOSED", "The session has been stopped.")
	case all.byID[o.id] != nil || all.gone.Contains(o.id):
		return sqlerr.New("INVALID_HANDLE.OPERATION_ALREADY_EXISTS", "The operation %s has been sent before.", o.id)
	}
	all.byID[o.id] = o
	return nil
}

func (all *operations) find(id string) (*operation, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	switch o := all.byID[id]; {
	case o != nil:
		return o, nil
	case all.gone.Contains(id):
		return nil, sqlerr.New("INVALID_HANDLE.OPERATION_ABANDONED", "The operation %s has been given up.", id)
	default:
		return nil, sqlerr.New("INVALID_HANDLE.OPERATION_NOT_FOUND", "There is no operation %s.", id)
	}
}

// listen keeps an operation from being given up until stop is called, and for a while after that.
func (all *operations) listen(o *operation) (stop func()) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	all.streams[o]++
	all.stopTimer(o)
	return func() {
		all.mutex.Lock()
		defer all.mutex.Unlock()
		all.streams[o]--
		if all.streams[o] > 0 {
			return
		}
		delete(all.streams, o)
		if all.byID[o.id] == o {
			all.timers[o] = time.AfterFunc(detachedTimeout, func() { all.release(o) })
		}
	}
}

func (all *operations) stopTimer(o *operation) {
	if timer := all.timers[o]; timer != nil {
		timer.Stop()
		delete(all.timers, o)
	}
}

// release forgets an operation, and stops it in the background.
func (all *operations) release(o *operation) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.byID[o.id] != o {
		return
	}
	delete(all.byID, o.id)
	all.stopTimer(o)
	all.gone.Add(o.id, struct{}{})
	all.closing.Go(o.close)
}

func (all *operations) list() []*operation {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	return slices.Collect(maps.Values(all.byID))
}

// closeAll returns once every operation has stopped.
func (all *operations) closeAll() {
	all.mutex.Lock()
	all.isClosed = true
	all.mutex.Unlock()
	for _, o := range all.list() {
		all.release(o)
	}
	all.closing.Wait()
}

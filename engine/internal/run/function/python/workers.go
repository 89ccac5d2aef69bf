package python

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// idleLimit is how long a process waits for more work.
const idleLimit = 5 * time.Minute

// Settings are those of a session that bear on its UDFs.
type Settings struct {
	Processes     int  `json:"-"`             // how many may work at once
	SafeCasts     bool `json:"safeCasts"`     // a result that loses its value in a cast is an error
	BinaryAsBytes bool `json:"binaryAsBytes"` // and not as a bytearray
	IntToDecimal  bool `json:"intToDecimal"`  // an int may be returned for a DECIMAL
}

// Workers are the Python processes of one session. A process serves one batch at a time, of any query.
type Workers struct {
	idleLimit time.Duration

	mutex    sync.Mutex
	settings Settings
	idle     []*process // the last was used last
	busy     map[*process]bool
	vacancy  chan struct{} // closed and replaced when a process stops being busy
	retiring *time.Timer
	isClosed bool
}

// NewWorkers starts no process yet.
func NewWorkers(settings Settings) *Workers {
	return &Workers{idleLimit: idleLimit, settings: settings, busy: map[*process]bool{}, vacancy: make(chan struct{})}
}

// Configure changes the settings for the calls that are bound from now on.
func (w *Workers) Configure(settings Settings) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.settings = settings
}

func (w *Workers) currentSettings() Settings {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.settings
}

// Close ends every process, and so fails any query that is in a UDF.
func (w *Workers) Close() {
	w.mutex.Lock()
	idle, busy := w.idle, slices.Collect(maps.Keys(w.busy))
	w.idle, w.isClosed = nil, true
	if w.retiring != nil {
		w.retiring.Stop()
	}
	w.mutex.Unlock()

	var ending sync.WaitGroup
	for _, p := range idle {
		ending.Go(p.end)
	}
	for _, p := range busy {
		ending.Go(p.kill)
	}
	ending.Wait()
}

// instance is a call in one run of a query. A process unpickles the function anew for each, as Spark does for each
// task, so what a UDF keeps in its closure does not reach the next query.
type instance struct {
	run  context.Context
	call *plan.Call
}

// evaluate has some process turn an Arrow stream of arguments into one of results.
func (w *Workers) evaluate(ctx context.Context, c *call, arguments []byte) ([]byte, error) {
	p, err := w.acquire(ctx, w.takeAny)
	if err != nil {
		return nil, err
	}
	defer w.release(p)
	defer p.watch(ctx)()

	key, err := w.load(ctx, p, c)
	var results []byte
	if err == nil {
		results, err = p.ask([]byte("call"), []byte(key), arguments)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return results, err
}

// load returns the key by which p knows a call.
func (w *Workers) load(ctx context.Context, p *process, c *call) (key string, err error) {
	i := instance{ctx, c.bound}
	if key, ok := p.loaded[i]; ok {
		return key, nil
	}
	if err := p.prepare(c.PythonVersion); err != nil {
		return "", err
	}
	description, result, err := c.describe()
	if err != nil {
		return "", err
	}

	p.keys++
	key = strconv.Itoa(p.keys)
	if _, err := p.ask([]byte("load"), []byte(key), description, c.Command, result); err != nil {
		return "", err
	}
	p.loaded[i] = key
	context.AfterFunc(ctx, w.dropEnded)
	if c.isIterator() {
		fn.AtEnd(ctx, func() error { return w.finish(ctx, p, key) })
	}
	return key, nil
}

// finish ends the input of an iterator UDF, which may then still raise an exception, or yield too much.
func (w *Workers) finish(ctx context.Context, holder *process, key string) error {
	p, err := w.acquire(ctx, func() (*process, error) { return w.takeOnly(holder) })
	if errors.Is(err, errGone) { // it was idle for long, or died in another query; this one has all its results
		return nil
	}
	if err != nil {
		return err
	}
	defer w.release(p)
	defer p.watch(ctx)()
	_, err = p.ask([]byte("finish"), []byte(key))
	return err
}

// Why a process cannot be taken.
var (
	errBusy = errors.New("the process is busy")
	errGone = errors.New("the process has ended")
)

// acquire waits until take, which runs under the lock, gives a process.
func (w *Workers) acquire(ctx context.Context, take func() (*process, error)) (*process, error) {
	for ctx.Err() == nil {
		w.mutex.Lock()
		p, err := take()
		if err == nil {
			w.busy[p] = true
		}
		vacancy := w.vacancy
		w.mutex.Unlock()
		if !errors.Is(err, errBusy) {
			return p, err
		}

		select {
		case <-vacancy:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (w *Workers) takeAny() (*process, error) {
	w.idle = slices.DeleteFunc(w.idle, func(p *process) bool { return !p.isUsable() })
	switch {
	case w.isClosed:
		return nil, sqlerr.New("INVALID_HANDLE.SESSION_CLOSED", "The session that defined this UDF has ended.")
	case len(w.busy) >= max(w.settings.Processes, 1):
		return nil, errBusy
	case len(w.idle) > 0:
		return w.takeOnly(w.idle[len(w.idle)-1])
	default:
		return startProcess()
	}
}

func (w *Workers) takeOnly(p *process) (*process, error) {
	if w.busy[p] {
		return nil, errBusy
	}
	i := slices.Index(w.idle, p)
	if i < 0 {
		return nil, errGone
	}
	w.idle = slices.Delete(w.idle, i, i+1)
	return p, nil
}

func (w *Workers) release(p *process) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.busy, p)
	close(w.vacancy)
	w.vacancy = make(chan struct{})
	if w.isClosed || !p.isUsable() {
		go p.kill()
		return
	}

	p.dropEnded()
	p.lastUsed = time.Now()
	w.idle = append(w.idle, p)
	if w.retiring == nil {
		w.retiring = time.AfterFunc(w.idleLimit, w.retire)
	}
}

// retire ends the processes that have waited too long, and comes back for the others.
func (w *Workers) retire() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for len(w.idle) > 0 && time.Since(w.idle[0].lastUsed) >= w.idleLimit {
		go w.idle[0].end()
		w.idle = w.idle[1:]
	}
	w.retiring = nil
	if len(w.idle) > 0 {
		w.retiring = time.AfterFunc(w.idleLimit-time.Since(w.idle[0].lastUsed), w.retire)
	}
}

// dropEnded frees the idle processes of the instances whose query has ended. A busy one is freed on its release.
func (w *Workers) dropEnded() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range w.idle {
		p.dropEnded()
	}
}

func (p *process) dropEnded() {
	request := [][]byte{[]byte("drop")}
	for i, key := range p.loaded {
		if i.run.Err() != nil {
			request = append(request, []byte(key))
			delete(p.loaded, i)
		}
	}
	if len(request) > 1 {
		_ = p.tell(request...) // a process that has died is not used again
	}
}

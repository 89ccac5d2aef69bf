// Package mem accounts for memory. Go cannot recover from running out, so
// whatever grows with the data reserves its size here first, and spills if it is refused.
package mem

import (
	"math"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// Pool is the memory that a session may use. A nil Pool has no limit.
type Pool struct {
	limit, used atomic.Int64
	spillDir    atomic.Pointer[string]
	starved     atomic.Bool
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool {
	p := new(Pool)
	p.Configure(limit, spill.DefaultDir(), false)
	return p
}

// Configure changes the pool for later reservations. A starved pool makes everything spill that can.
func (p *Pool) Configure(limit int64, spillDir string, starved bool) {
	p.limit.Store(limit)
	p.spillDir.Store(&spillDir)
	p.starved.Store(starved)
}

// Limit returns the bytes that may be reserved.
func (p *Pool) Limit() int64 {
	if p == nil {
		return math.MaxInt64
	}
	return p.limit.Load()
}

// Used returns the bytes reserved.
func (p *Pool) Used() int64 { return p.used.Load() }

// Account is one holder's share of a Pool, and its spill file. It is safe for concurrent use.
type Account struct {
	pool                *Pool
	held, peak, spilled atomic.Int64

	mutex sync.Mutex
	file  *spill.File
}

// Open returns an empty account.
func (p *Pool) Open() *Account { return &Account{pool: p} }

// Reserve takes bytes for something that cannot spill, or gives them back if negative.
func (a *Account) Reserve(bytes int64, purpose string) error {
	a.Charge(bytes)
	if bytes <= 0 {
		return nil
	}
	err := a.Check(purpose)
	if err != nil {
		a.Charge(-bytes)
	}
	return err
}

// Check returns an error if what the account holds takes the pool past its limit.
func (a *Account) Check(purpose string) error {
	if a.pool == nil || a.Held() <= workingMemory || a.pool.Used() <= a.pool.limit.Load() {
		return nil
	}
	return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY",
		"%s needs more than the memory limit of %d MiB.", purpose, a.pool.limit.Load()>>20).
		WithHint("Read fewer rows or columns, release a %%cache, or raise matchbook.memory.limit.")
}

// workingMemory is what every holder may have, so that it gets on however little the others leave.
const workingMemory = 1 << 20

// Fits reports whether a holder that can spill may keep what it has, and more bytes besides. It
// may have half of what the others leave: the rest is for the operators after it, and for the
// copies that growing needs.
func (a *Account) Fits(more int64) bool {
	if a.pool == nil {
		return true
	}
	held := a.Held()
	return !a.pool.starved.Load() && held+more <= max(workingMemory, (a.pool.limit.Load()-a.pool.Used()+held)/2)
}

// Charge notes bytes as held, or as given back if negative, whatever the limit.
func (a *Account) Charge(bytes int64) {
	if a.pool != nil {
		a.pool.used.Add(bytes)
	}
	if held := a.held.Add(bytes); held > a.peak.Load() {
		a.peak.Store(held)
	}
}

// Held returns what the account holds now.
func (a *Account) Held() int64 { return a.held.Load() }

// Peak returns about the most that the account has held.
func (a *Account) Peak() int64 { return a.peak.Load() }

// Spilled returns the bytes that the account has written to disk.
func (a *Account) Spilled() int64 { return a.spilled.Load() }

// Spill writes a batch to the account's file. The block can be read until the account is closed.
func (a *Account) Spill(b *vec.Batch) (spill.Block, error) {
	file, err := a.spillFile()
	if err != nil {
		return spill.Block{}, err
	}
	block, err := file.Write(b)
	a.spilled.Add(block.Bytes())
	return block, err
}

// NewScratch returns a temporary file beside the account's own, which the caller must close.
func (a *Account) NewScratch() (*spill.Scratch, error) {
	file, err := spill.Create(*a.pool.spillDir.Load())
	if err != nil {
		return nil, err
	}
	return &spill.Scratch{File: file}, nil
}

func (a *Account) spillFile() (*spill.File, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.file == nil {
		file, err := spill.Create(*a.pool.spillDir.Load())
		if err != nil {
			return nil, err
		}
		a.file = file
	}
	return a.file, nil
}

// Close gives back all that the account holds, and removes its file.
func (a *Account) Close() {
	a.Charge(-a.Held())
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.file != nil {
		a.file.Close()
		a.file = nil
	}
}

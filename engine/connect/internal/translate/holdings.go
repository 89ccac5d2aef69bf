package translate

import (
	"sync"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/run/function/python"
	"matchbook/engine/internal/storage/catalog"
)

// Holdings are what a session keeps between requests for its client's DataFrames. They must be closed.
type Holdings struct {
	Uploads *Uploads

	python      *python.Workers
	decoded     *lru.Cache[string, *catalog.Table] // by the digest of what was sent
	checkpoints sync.Map                           // of tables, by their ids
	pins        int                                // how many DataFrames have been pinned
	volatile    map[plan.FrameID]*cache.Entry      // those that no plan can match
	levels      map[*cache.Entry]*pb.StorageLevel
	created     map[string][]string // the tables of catalog.createTable, by the DataFrame that made each
}

const decodedRelations = 64

// NewHoldings returns those of a new session.
func NewHoldings(memory *mem.Pool) *Holdings {
	decoded, _ := lru.New[string, *catalog.Table](decodedRelations) // which fails only for no room at all
	return &Holdings{
		Uploads:  &Uploads{account: memory.Open(), places: map[string][]place{}},
		python:   python.NewWorkers(python.Settings{}), // which each request configures
		decoded:  decoded,
		created:  map[string][]string{},
		volatile: map[plan.FrameID]*cache.Entry{},
		levels:   map[*cache.Entry]*pb.StorageLevel{},
	}
}

// Keep returns the id by which the client can read a cell's result, and release it, as it would a checkpoint.
func (h *Holdings) Keep(result *catalog.Table) string {
	id := uuid.NewString()
	h.checkpoints.Store(id, result)
	return id
}

// Release forgets checkpoints, or results that were kept as such. It does not need the session's turn.
func (h *Holdings) Release(ids ...string) {
	for _, id := range ids {
		h.checkpoints.Delete(id)
	}
}

// Close frees all that the session's own end does not.
func (h *Holdings) Close() {
	h.Uploads.close()
	h.python.Close()
}

package fileset

import (
	"context"
	"sync"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
)

// A scan starts this far ahead of its readers. It goes further as they go on, so that one which ends early, as at a
// LIMIT, wastes little.
const firstBytesAhead, firstMorselsAhead = 16 << 20, 64

// prefetcher has the bytes of remote morsels fetched before their readers come to them. A nil one does nothing.
type prefetcher struct {
	job     format.Job
	morsels []morsel
	limit   int64

	lock    sync.Mutex
	ctx     context.Context // nil until the first morsel is opened
	cancel  context.CancelFunc
	opened  int     // how many morsels have been
	fetched []int64 // for each of the first morsels, the bytes that were asked for up to its end
}

func newPrefetcher(job format.Job, morsels []morsel) *prefetcher {
	if len(morsels) == 0 {
		return nil
	}
	remote, ok := morsels[0].of.Store.(store.Remote)
	if !ok {
		return nil
	}
	return &prefetcher{job: job, morsels: morsels, limit: remote.PrefetchLimit()}
}

// reach is told of each morsel just before it is read.
func (p *prefetcher) reach(number int) {
	if p == nil {
		return
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.ctx == nil {
		p.ctx, p.cancel = context.WithCancel(p.job.Context)
	}
	p.opened++
	if number >= p.opened+p.job.Workers { // the readers pick single morsels
		p.fetch(p.morsels[number])
		return
	}

	for len(p.fetched) < len(p.morsels) && (len(p.fetched) <= number || p.hasRoomAfter(number)) {
		next := len(p.fetched)
		p.fetched = append(p.fetched, p.bytesBefore(next)+p.fetch(p.morsels[next]))
	}
}

func (p *prefetcher) bytesBefore(number int) int64 {
	if number == 0 {
		return 0
	}
	return p.fetched[number-1]
}

// hasRoomAfter reports whether another morsel may be fetched while that of a number is read.
func (p *prefetcher) hasRoomAfter(number int) bool {
	read := p.bytesBefore(number)
	ahead := p.bytesBefore(len(p.fetched)) - read
	return ahead < min(firstBytesAhead+2*read, p.limit/2) && len(p.fetched)-number < firstMorselsAhead+2*number
}

// fetch returns the size of what it has asked for.
func (p *prefetcher) fetch(m morsel) (bytes int64) {
	ranges := format.RangesOf(m.of.Scan, m.number)
	for _, r := range ranges {
		bytes += max(0, min(r.End, m.of.Size)-r.Start)
	}
	remote, ok := m.of.Store.(store.Remote)
	if ok && bytes <= p.limit { // a larger one is fetched as it is read
		remote.Prefetch(p.ctx, m.of.Entry, ranges)
	}
	return bytes
}

// stop gives up what has not come yet.
func (p *prefetcher) stop() {
	if p == nil {
		return
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.ctx != nil {
		p.cancel()
	}
}

// IsRemote implements source.Fetcher.
func (s *snapshot) IsRemote() bool {
	return len(s.set.Files) > 0 && !store.IsLocal(s.set.Files[0].Path)
}

// Expect implements source.Fetcher. It leaves alone a scan of many files, most of which a join may yet rule out.
func (s *snapshot) Expect(ctx context.Context, request source.Request) {
	defer func() { _ = recover() }() // the scan itself meets any fault
	wanted, err := s.wantedFiles(ctx, request)
	if err != nil || len(wanted) > store.RemoteCalls {
		return
	}
	if expected, err := s.scanOf(ctx, request, wanted); err == nil {
		expected.ahead.reach(0)
		context.AfterFunc(ctx, expected.ahead.stop)
	}
}

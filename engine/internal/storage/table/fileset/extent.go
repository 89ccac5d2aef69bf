package fileset

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
)

// Extent implements source.FileSnapshot. It leaves the row groups uncounted if a footer cannot be read,
// if a log lets scans do without most footers, or if many footers would each take a request.
func (s *snapshot) Extent() source.Extent {
	extent := s.extentOf(s.set.Files)
	isCostly := len(s.set.Files) > store.RemoteCalls && s.IsRemote()
	if !s.hasRowGroups() || s.set.Log != nil || isCostly {
		return extent
	}
	if whole, err := s.Scan(s.set.Job.Context, source.Request{}); err == nil {
		extent.RowGroups = whole.Morsels()
	}
	return extent
}

// Extent implements source.FileScan.
func (s *scan) Extent(morsels int) source.Extent {
	files := slice.Map(s.morsels[:morsels], func(m morsel) *File { return m.of.File })
	extent := s.snapshot.extentOf(slices.Compact(files))
	if s.snapshot.hasRowGroups() {
		extent.RowGroups = morsels
	}
	return extent
}

// Traffic implements source.FileSnapshot.
func (s *snapshot) Traffic() (requests, bytes int64) {
	traffic := store.TrafficOf(s.set.Job.Context)
	return traffic.Requests.Load(), traffic.Bytes.Load()
}

// hasRowGroups reports whether morsels are row groups, as they are in a format that knows where each row lies.
func (s *snapshot) hasRowGroups() bool { return s.CanSeek() }

func (s *snapshot) extentOf(files []*File) source.Extent {
	extent := source.Extent{Files: len(files)}
	partitions := map[string]bool{}
	for _, f := range files {
		extent.Bytes += f.Size
		if len(s.set.Partitioning) > 0 {
			partitions[fmt.Sprintf("%#v", f.Partition)] = true
		}
	}
	extent.Partitions = len(partitions)
	return extent
}

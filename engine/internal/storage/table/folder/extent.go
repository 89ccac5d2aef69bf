package folder

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
)

// Extent implements source.FileSnapshot. A footer that cannot be read leaves the row groups uncounted.
func (s *snapshot) Extent() source.Extent {
	extent := s.extentOf(s.files)
	if !s.hasRowGroups() {
		return extent
	}
	if whole, err := s.Scan(s.job.Context, source.Request{}); err == nil {
		extent.RowGroups = whole.Morsels()
	}
	return extent
}

// Extent implements source.FileScan.
func (s *scan) Extent(morsels int) source.Extent {
	files := slice.Map(s.morsels[:morsels], func(m morsel) *dataFile { return m.of.dataFile })
	extent := s.snapshot.extentOf(slices.Compact(files))
	if s.snapshot.hasRowGroups() {
		extent.RowGroups = morsels
	}
	return extent
}

// hasRowGroups reports whether morsels are row groups, as they are in a format that knows where each row lies.
func (s *snapshot) hasRowGroups() bool { return s.CanSeek() }

func (s *snapshot) extentOf(files []*dataFile) source.Extent {
	extent := source.Extent{Files: len(files)}
	partitions := map[string]bool{}
	for _, m := range files {
		extent.Bytes += m.Size
		if s.def.Partitioned > 0 {
			partitions[fmt.Sprintf("%#v", m.partition)] = true
		}
	}
	extent.Partitions = len(partitions)
	return extent
}

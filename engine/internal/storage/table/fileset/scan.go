package fileset

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
)

// Scan numbers the morsels of the files. It opens none that its partition, or the log, rules out.
func (s *snapshot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	wanted, err := s.wantedFiles(ctx, request)
	if err != nil {
		return nil, err
	}
	if s.set.Log != nil {
		s.set.Log.Scanned(request, wanted)
	}
	all, err := s.scanOf(ctx, request, wanted)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// scanOf returns the scan of some files.
func (s *snapshot) scanOf(ctx context.Context, request source.Request, wanted []int) (*scan, error) {
	opened, err := s.openAll(wanted)
	if err != nil {
		return nil, err
	}
	scans, err := s.scanAll(ctx, request, opened)
	if err != nil {
		return nil, err
	}
	all := &scan{snapshot: s, columns: request.Columns()}
	for _, inner := range scans {
		all.bytes += inner.Size
		for number := range inner.Morsels() {
			all.morsels = append(all.morsels, morsel{inner, number})
		}
	}
	all.ahead = newPrefetcher(s.set.Job, all.morsels)
	return all, nil
}

// scanAll divides into morsels those of some files that a request does not rule out.
func (s *snapshot) scanAll(ctx context.Context, request source.Request, opened []*openFile) ([]*fileScan, error) {
	scans := make([]*fileScan, len(opened))
	divide := func(i int) error {
		own := s.translate(request, opened[i])
		if own.Filter.Excludes(func(int) source.Summary { return source.Summary{} }) {
			return ctx.Err()
		}
		scans[i] = &fileScan{openFile: opened[i], Scan: opened[i].part.Scan(own), requested: map[int]int{}}
		for at, field := range slices.Backward(own.Fields) {
			scans[i].requested[field.Column] = at
		}
		return ctx.Err()
	}
	// To divide a large file of text, its start is read.
	err := s.set.Job.Each(slice.Map(opened, func(f *openFile) format.File { return f.File.File }), divide)
	return slices.DeleteFunc(scans, func(scan *fileScan) bool { return scan == nil }), err
}

// Wanted returns the numbers of the files that a request does not rule out. It opens none.
func (set Set) Wanted(ctx context.Context, request source.Request) ([]int, error) {
	return set.Snapshot().(*snapshot).wantedFiles(ctx, request)
}

// Skipping implements source.FileSnapshot.
func (s *snapshot) Skipping(ctx context.Context, request source.Request) (skipped, all int, isLogged bool) {
	if s.set.Log == nil {
		return 0, 0, false
	}
	wanted, err := s.wantedFiles(ctx, request)
	return len(s.set.Files) - len(wanted), len(s.set.Files), err == nil
}

func (s *snapshot) wantedFiles(ctx context.Context, request source.Request) (wanted []int, _ error) {
	inWantedPartition := s.partitionTest(request)
	summarize := s.summarizer()
	for number, f := range s.set.Files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		summarizeOwn := func(c int) source.Summary { return summarize(number, c) }
		if inWantedPartition(f) && !request.Filter.Excludes(summarizeOwn) {
			wanted = append(wanted, number)
		}
	}
	return wanted, nil
}

// partitionTest asks a request only once about the files that share their slice of values.
func (s *snapshot) partitionTest(request source.Request) func(*File) bool {
	answers := map[*any]bool{}
	return func(f *File) bool {
		if request.WantsPartition == nil || len(f.Partition) == 0 {
			return true
		}
		isWanted, isKnown := answers[&f.Partition[0]]
		if !isKnown {
			values := slice.Map(s.set.Partitioning, func(c int) any { return s.constant(f, c) })
			isWanted = request.WantsPartition(values)
			answers[&f.Partition[0]] = isWanted
		}
		return isWanted
	}
}

// summarizer returns a way to what is known of the columns of files that have not been opened.
func (s *snapshot) summarizer() func(file, column int) source.Summary {
	var logged func(file, column int) source.Summary
	if s.set.Log != nil {
		logged = s.set.Log.Summarizer()
	}
	return func(file, c int) source.Summary {
		switch f := s.set.Files[file]; {
		case c >= len(s.set.Columns) && logged != nil: // the file has yet to be located
			return source.Summary{}
		case !s.isStored(f, c):
			return s.summarizeConstant(f, c)
		case logged == nil || hasChar(s.schema[c].Type):
			return source.Summary{}
		default:
			return logged(file, c)
		}
	}
}

// constant returns the value that a column has throughout a file which does not hold it.
func (s *snapshot) constant(f *File, c int) any {
	column := s.schema[c]
	if c >= len(s.set.Columns) {
		return valueOf(s.fileColumns[c-len(s.set.Columns)], column.Type, f.File)
	}
	if value, isFixed := f.Fixed[c]; isFixed {
		return value
	}
	if level := slices.Index(s.set.Partitioning, c); level >= 0 {
		return cast.Pad(f.Partition[level], column.Type)
	}
	return cast.Pad(s.set.Missing[column.Name], column.Type)
}

func (s *snapshot) summarizeConstant(f *File, c int) source.Summary {
	if s.isNumbered(c) {
		return source.Summary{}
	}
	return source.Constant(s.schema[c].Type, s.constant(f, c))
}

// position returns where a column of the snapshot is in the file.
func (f *openFile) position(c int) int {
	if c >= len(f.positions) {
		return absent
	}
	return f.positions[c]
}

// translate returns a request in terms of the columns that a file holds.
func (s *snapshot) translate(request source.Request, f *openFile) (own source.Request) {
	own.Account = request.Account
	for _, field := range request.Fields {
		field.Column = f.position(field.Column)
		if field.Column != absent {
			own.Fields = append(own.Fields, field)
		}
	}
	own.Filter = request.Filter.Rewrite(func(test source.Predicate) source.Predicate {
		at := f.position(test.Column)
		switch {
		case at != absent && hasChar(s.schema[test.Column].Type): // its statistics are of unpadded values
			return source.Always
		case at != absent:
			test.Column = at
			return test
		case test.Excludes(func(c int) source.Summary { return s.summarizeConstant(f.File, c) }):
			return source.Never
		default:
			return source.Always
		}
	})
	return own
}

type scan struct {
	snapshot *snapshot
	columns  []int
	morsels  []morsel
	bytes    int64
	ahead    *prefetcher // nil unless the files are remote
}

type fileScan struct {
	*openFile
	source.Scan
	requested map[int]int // where each column of the file is in the request
}

type morsel struct {
	of     *fileScan
	number int
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Bytes() int64 { return s.bytes }

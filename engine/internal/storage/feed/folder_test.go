package feed_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/table"
)

// reader reads a folder of text as a query would, with a checkpoint and a clock of its own.
type reader struct {
	testing.TB
	dir      string
	now      time.Time
	feed     feed.Recorder
	version  int
	position json.RawMessage
	records  map[int64]feed.Record
}

func newReader(t testing.TB) *reader {
	r := &reader{TB: t, dir: t.TempDir(), now: time.Now().Add(time.Hour), records: map[int64]feed.Record{}}
	r.restart()
	return r
}

func (r *reader) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *reader) restart() {
	start := feed.Start{Position: r.position, Version: r.version, Now: func() time.Time { return r.now }}
	for _, id := range slices.Sorted(maps.Keys(r.records)) {
		start.Records = append(start.Records, r.records[id])
	}
	d := feed.Definition{Format: "text", Path: r.dir, Host: table.Host{Stores: storage.Builtin().Stores}}
	opened, err := d.Open(r.Context(), start)
	r.check(err)
	r.Cleanup(opened.Close)
	r.feed = opened.(feed.Recorder)
}

func (r *reader) path(n int) string { return filepath.Join(r.dir, fmt.Sprint(n)) }

func (r *reader) write(from, to int) {
	for n := from; n < to; n++ {
		r.check(os.WriteFile(r.path(n), []byte("line\n"), 0o600))
	}
}

// commit takes a batch, and returns it with the number of its files and of the records that it changed.
func (r *reader) commit() (batch feed.Batch, files, changed int) {
	batch, err := r.feed.Next(r.Context())
	r.check(err)
	if batch.Table != nil {
		files = len(batch.Table.(source.FileSnapshot).Paths())
	}
	changes := r.feed.Changes()
	for _, record := range changes {
		r.records[record.ID] = record
		if record.Data == nil {
			delete(r.records, record.ID)
		}
	}
	r.version = 3
	r.position, err = json.Marshal(r.feed.Position())
	r.check(err)
	return batch, files, len(changes)
}

func (r *reader) expect(wantFiles, wantChanged int, wantSkewed bool) {
	r.Helper()
	if batch, files, changed := r.commit(); files != wantFiles || changed != wantChanged || batch.Skewed != wantSkewed {
		r.Errorf("got %d files, %d changed records and skew %t; want %d, %d and %t",
			files, changed, batch.Skewed, wantFiles, wantChanged, wantSkewed)
	}
}

func TestACommitCostsWhatChanged(t *testing.T) {
	r := newReader(t)
	r.write(0, 2500)
	r.expect(1000, 1000, true)
	r.restart()
	r.expect(1000, 1000, true)
	r.expect(500, 500, false)
	r.expect(0, 0, false)
	r.write(2500, 2501)
	r.expect(1, 1, false)
	r.check(os.Rename(r.path(7), r.path(-7)))
	r.expect(0, 1, false)
	r.restart()
	r.expect(0, 0, false)

	away := r.dir + ".away"
	r.check(os.Rename(r.dir, away))
	r.check(os.Mkdir(r.dir, 0o700))
	r.expect(0, 2501, false)
	r.now = r.now.Add(1000 * time.Hour)
	r.write(-1, 0)
	r.expect(1, 1, false)
	r.restart()
	r.check(os.RemoveAll(r.dir))
	r.check(os.Rename(away, r.dir))
	r.expect(0, 2502, false)
}

func TestAFileThatIsRenamedInABacklogKeepsItsPlace(t *testing.T) {
	r := newReader(t)
	r.write(0, 1000)
	time.Sleep(20 * time.Millisecond) // past a tick of the file system's clock
	r.write(1000, 1002)
	r.expect(1000, 1000, true)
	r.check(os.Rename(r.path(1000), r.path(-1)))
	r.expect(0, 0, true)
	r.expect(2, 2, false)
}

func TestAHalfLineInABacklogWaitsForItsRest(t *testing.T) {
	r := newReader(t)
	r.write(0, 1000)
	time.Sleep(20 * time.Millisecond)
	r.check(os.WriteFile(r.path(1000), []byte("li"), 0o600))
	r.expect(1000, 1000, true)
	r.write(1000, 1001)
	r.expect(0, 0, false)
	r.expect(1, 1, false)
}

func TestFilesThatAreGoneAreForgotten(t *testing.T) {
	const atOnce = 100
	r := newReader(t)
	churn := func(from, to int, pause time.Duration) {
		for first := from; first < to; first += atOnce {
			r.write(first, first+atOnce)
			r.commit()
			for n := first; n < first+atOnce; n++ {
				r.check(os.Remove(r.path(n)))
			}
			r.now = r.now.Add(pause)
			r.restart()
		}
	}
	hidden := filepath.Join(r.dir, ".hidden")
	r.write(-1, 0)
	r.commit()
	r.check(os.Rename(r.path(-1), hidden))
	churn(0, 2000, time.Second)
	r.check(os.Rename(hidden, r.path(-1)))
	if _, files, _ := r.commit(); files > 0 {
		t.Error("a file that was away for 20 seconds was read again")
	}

	churn(2000, 4000, time.Minute)
	if most := 1000 + 2*(atOnce+1); len(r.records) > most {
		t.Errorf("%d records are kept, and not %d", len(r.records), most)
	}
	r.expect(0, atOnce, false)
}

func TestFormat2BecomesRecords(t *testing.T) {
	r := newReader(t)
	r.write(0, 2)
	listed, err := local.Store{}.Stat(t.Context(), r.path(0))
	r.check(err)
	r.version = 2
	r.position = fmt.Appendf(nil, `[{"name": "/0", "id": %q, "stamp": %q, "read": 5, "crc32c": %d}]`,
		local.Store{}.ID(listed), listed.Version, crc32.Checksum([]byte("line\n"), crc32.MakeTable(crc32.Castagnoli)))
	r.check(os.Rename(r.path(0), r.path(2)))
	r.restart()
	r.expect(1, 2, false)
	r.restart()
	r.expect(0, 0, false)
}

func BenchmarkListingAnIdleFolder(b *testing.B) {
	r := newReader(b)
	r.write(0, 100_000)
	for range 100 {
		r.commit()
	}
	for b.Loop() {
		r.expect(0, 0, false)
	}
}

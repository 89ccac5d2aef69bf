package store_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/store/memory"
	"matchbook/internal/cloudtest"
)

// folder is an empty one in a store under test.
type folder struct {
	*testing.T
	store.Store
	root string
}

// contract is what every store must do.
var contract = map[string]func(folder){
	"a folder lists what lies directly in it":       listsWhatLiesInIt,
	"a folder is told from a file and from nothing": tellsFoldersFromFiles,
	"any name can be used":                          takesAnyName,
	"an abandoned upload changes nothing":           abandonsUploads,
	"a file that appears during an upload is kept":  keepsARivalsFile,
	"of several writers one creates a file":         letsOneWriterWin,
	"a file is read only as it was listed":          readsOnlyTheListedVersion,
	"a large file is read at any place":             readsLargeFiles,
	"a long listing is whole":                       listsManyFiles,
}

func checkContract(t *testing.T, s store.Store, root string) {
	for name, check := range contract {
		t.Run(name, func(t *testing.T) { check(folder{t, s, store.Join(root, uuid.NewString())}) })
	}
}

func checkServer(t *testing.T, server cloudtest.Server) {
	s, err := storage.Builtin().Stores.With(server.Settings).Of(server.Root)
	if err != nil {
		t.Fatal(err)
	}
	checkContract(t, s, server.Root)
	t.Run("a missing bucket is not an empty one", func(t *testing.T) {
		missing := strings.Replace(server.Root, cloudtest.Bucket, "missing", 1)
		_, err := s.Stat(t.Context(), missing+"/a.csv")
		if !store.IsFailure(err) || !strings.Contains(err.Error(), "There is no") {
			t.Errorf("it gave %v", err)
		}
	})
}

func TestTheDiskKeepsTheContract(t *testing.T) { checkContract(t, local.Store{}, t.TempDir()) }
func TestMemoryKeepsTheContract(t *testing.T)  { checkContract(t, memory.New(), "memory://bucket") }
func TestABucketKeepsTheContract(t *testing.T) { checkServer(t, cloudtest.StartFake(t).Server) }

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) path(name string) string { return store.Join(f.root, name) }

func (f folder) exists(name string) bool { return store.Exists(f.Context(), f, f.path(name)) }

func (f folder) write(name, content string) {
	f.Helper()
	f.must(store.WriteFile(f.Context(), f, f.path(name), store.Replace, []byte(content)))
}

func (f folder) wantContent(name, want string) {
	f.Helper()
	if got, err := store.ReadFile(f.Context(), f, f.path(name)); string(got) != want || err != nil {
		f.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func (f folder) wantNames(want ...string) {
	f.Helper()
	entries, err := f.List(f.Context(), f.root)
	if got := slice.Map(entries, store.Entry.Name); !slices.Equal(got, want) || err != nil {
		f.Errorf("the folder holds %q, %v; want %q", got, err, want)
	}
}

func (f folder) begin(name string, mode store.Mode, content string) store.Upload {
	f.Helper()
	upload, err := f.Create(f.Context(), f.path(name), mode)
	f.must(err)
	_, err = io.WriteString(upload, content)
	f.must(err)
	return upload
}

func listsWhatLiesInIt(f folder) {
	f.write("b", "1")
	f.write("a/deep/c", "2")
	f.write("a.csv", "3") // whose key comes before that of the folder a
	f.wantNames("a", "a.csv", "b")
	f.must(f.Delete(f.Context(), f.path("a")))
	f.must(f.Delete(f.Context(), f.path("never")))
	f.wantNames("a.csv", "b")
	if _, err := f.Stat(f.Context(), f.path("a/deep/c")); !errors.Is(err, fs.ErrNotExist) {
		f.Errorf("a deleted file gave %v", err)
	}
}

func tellsFoldersFromFiles(f folder) {
	f.write("sales/empty", "")
	for name, isFolder := range map[string]bool{"sales": true, "sales/empty": false} {
		entry, err := f.Stat(f.Context(), f.path(name))
		if err != nil || entry.IsFolder != isFolder || store.HasFolder(f.Context(), f.Store, f.path(name)) != isFolder {
			f.Errorf("%s is %+v, %v", name, entry, err)
		}
	}
	f.wantContent("sales/empty", "")
	if _, err := f.List(f.Context(), f.path("sale")); !errors.Is(err, fs.ErrNotExist) || f.exists("sale") {
		f.Errorf("the start of a folder's name gave %v", err)
	}
}

func takesAnyName(f folder) {
	names := []string{"100%25", "a b+c", "day=2024-01-01 10%3A00", "q?#&;", "žluť☃"}
	for _, name := range names {
		f.write(name+"/"+name, name)
		f.wantContent(name+"/"+name, name)
	}
	f.wantNames(names...)
}

// large is the content of a file that a bucket takes in three parts.
var large = sync.OnceValue(func() string {
	content := make([]byte, 17<<20+123)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
})

func abandonsUploads(f folder) {
	f.write("a", "old")
	f.begin("a", store.Replace, "new").Close()
	f.begin("b", store.IfAbsent, "new").Close()
	f.begin("c", store.IfAbsent, large()).Close()
	f.wantContent("a", "old")
	f.wantNames("a")
}

func keepsARivalsFile(f folder) {
	upload := f.begin("a", store.IfAbsent, "ours")
	defer upload.Close()
	f.write("a", "theirs")
	if err := upload.Commit(f.Context()); !errors.Is(err, fs.ErrExist) {
		f.Errorf("the commit gave %v", err)
	}
	err := store.WriteFile(f.Context(), f, f.path("a"), store.IfAbsent, []byte(large()))
	if !errors.Is(err, fs.ErrExist) {
		f.Errorf("a large file gave %v", err)
	}
	f.wantContent("a", "theirs")
}

func letsOneWriterWin(f folder) {
	winners := make(chan string, 3) // SeaweedFS has each loser wait for seconds
	var writers sync.WaitGroup
	for i := range cap(winners) {
		writers.Go(func() {
			err := store.WriteFile(f.Context(), f, f.path("commit"), store.IfAbsent, fmt.Append(nil, i))
			if err == nil {
				winners <- fmt.Sprint(i)
			} else if !errors.Is(err, fs.ErrExist) {
				f.Error(err)
			}
		})
	}
	writers.Wait()
	if len(winners) != 1 {
		f.Fatalf("%d writers won", len(winners))
	}
	f.wantContent("commit", <-winners)
}

func readsOnlyTheListedVersion(f folder) {
	f.write("a", "old")
	listed, err := f.List(f.Context(), f.root)
	f.must(err)
	f.write("a", "new")
	if content, err := store.ReadListed(f.Context(), f, listed[0]); !errors.Is(err, store.ErrChanged) {
		f.Errorf("the old version gave %q, %v", content, err)
	}
	f.wantContent("a", "new")
}

func readsLargeFiles(f folder) {
	f.write("a", large())
	listed, err := f.List(f.Context(), f.root)
	f.must(err)
	reader, err := f.Open(f.Context(), listed[0])
	f.must(err)
	defer reader.Close()

	piece := make([]byte, 100_000)
	for _, offset := range []int{8<<20 - 50, 0, len(large()) - 7, 3 << 20} {
		n, err := reader.ReadAt(piece, int64(offset))
		want := large()[offset:min(offset+len(piece), len(large()))]
		if string(piece[:n]) != want || (errors.Is(err, io.EOF)) != (n < len(piece)) {
			f.Errorf("at %d it read %d bytes, %v", offset, n, err)
		}
	}
	if whole, err := io.ReadAll(io.NewSectionReader(reader, 0, listed[0].Size)); string(whole) != large() {
		f.Errorf("from start to end it read %d bytes, %v", len(whole), err)
	}
}

func listsManyFiles(f folder) {
	remote, isRemote := f.Store.(store.Remote)
	if !isRemote {
		f.Skip("it has no pages")
	}
	var names []string
	var writers errgroup.Group
	writers.SetLimit(8)
	for i := range 1010 {
		name := fmt.Sprintf("p=%04d", i)
		names = append(names, name)
		writers.Go(func() error {
			return store.WriteFile(f.Context(), f, f.path(name+"/a"), store.Replace, []byte("1"))
		})
	}
	f.must(writers.Wait())
	f.wantNames(names...)
	below, err := remote.ListBelow(f.Context(), f.root, "p=")
	if last := below[f.path("p=1009")]; len(below) != len(names) || len(last) != 1 || last[0].Size != 1 {
		f.Errorf("below it are %d folders, the last with %v, %v", len(below), last, err)
	}
	if first, err := remote.Peek(f.Context(), f.root, "p=1", 3); len(first) < 3 || first[0].Name() != "p=1000" {
		f.Errorf("a peek gave %v, %v", first, err)
	}
}

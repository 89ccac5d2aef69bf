package store_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/store/memory"
)

// folder is an empty one in a store under test.
type folder struct {
	*testing.T
	store.FileSystem
	root string
}

func inEachStore(t *testing.T, test func(folder)) {
	t.Run("local", func(t *testing.T) { test(folder{t, local.Store{}, t.TempDir()}) })
	t.Run("memory", func(t *testing.T) { test(folder{t, memory.New(), "memory://bucket/folder"}) })
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) path(name string) string { return store.Join(f.root, name) }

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

func TestAFolderListsWhatLiesDirectlyInIt(t *testing.T) {
	inEachStore(t, func(f folder) {
		f.write("b", "1")
		f.write("a/deep/c", "2")
		f.wantNames("a", "b")
		f.must(f.Delete(f.Context(), f.path("a")))
		f.must(f.Delete(f.Context(), f.path("never")))
		f.wantNames("b")
		if _, err := f.Stat(f.Context(), f.path("a/deep/c")); !errors.Is(err, fs.ErrNotExist) {
			f.Errorf("a deleted file gave %v", err)
		}
	})
}

func TestAnAbandonedUploadChangesNothing(t *testing.T) {
	inEachStore(t, func(f folder) {
		f.write("a", "old")
		f.begin("a", store.Replace, "new").Close()
		f.begin("b", store.IfAbsent, "new").Close()
		f.wantContent("a", "old")
		f.wantNames("a")
	})
}

func TestAFileThatAppearsDuringAnUploadIsKept(t *testing.T) {
	inEachStore(t, func(f folder) {
		upload := f.begin("a", store.IfAbsent, "ours")
		defer upload.Close()
		f.write("a", "theirs")
		if err := upload.Commit(f.Context()); !errors.Is(err, fs.ErrExist) {
			f.Errorf("the commit gave %v", err)
		}
		f.wantContent("a", "theirs")
	})
}

func TestAFileIsReadOnlyAsItWasListed(t *testing.T) {
	inEachStore(t, func(f folder) {
		f.write("a", "old")
		listed, err := f.Stat(f.Context(), f.path("a"))
		f.must(err)
		f.write("a", "newer")
		if _, err := f.Open(f.Context(), listed); !errors.Is(err, store.ErrChanged) {
			f.Errorf("opening the old version gave %v", err)
		}
	})
}

func TestAStageChangesAFolderAllAtOnceOrNotAtAll(t *testing.T) {
	inEachStore(t, func(f folder) {
		f.write("old", "1")
		replaceOld := func(refusal error) error {
			stage, err := f.Stage(f.Context(), f.root)
			f.must(err)
			defer stage.Close()
			file, err := stage.Create("p=1/new")
			f.must(err)
			_, err = io.WriteString(file, "2")
			f.must(errors.Join(err, file.Close()))
			return stage.Commit(f.Context(), func() ([]string, error) { return []string{"old"}, refusal })
		}

		if err := replaceOld(io.ErrClosedPipe); !errors.Is(err, io.ErrClosedPipe) {
			f.Errorf("a refused commit gave %v", err)
		}
		f.wantNames("old")
		f.must(replaceOld(nil))
		f.wantNames("p=1")
		f.wantContent("p=1/new", "2")
	})
}

func TestALocalFileThatIsReplacedKeepsItsModeAndItsLinks(t *testing.T) {
	f := folder{t, local.Store{}, t.TempDir()}
	f.must(os.WriteFile(f.path("private"), []byte("old"), 0o600))
	f.must(os.Symlink("private", f.path("link")))
	f.write("link", "new")
	f.wantContent("private", "new")
	file, err := os.Lstat(f.path("private"))
	f.must(err)
	if file.Mode() != 0o600 {
		t.Errorf("its mode became %v", file.Mode())
	}
}

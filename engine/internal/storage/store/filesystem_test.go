package store_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/store/memory"
)

func inEachFileSystem(t *testing.T, test func(folder)) {
	t.Run("local", func(t *testing.T) { test(folder{t, local.Store{}, t.TempDir()}) })
	t.Run("memory", func(t *testing.T) { test(folder{t, memory.New(), "memory://bucket/folder"}) })
}

func TestAStageChangesAFolderAllAtOnceOrNotAtAll(t *testing.T) {
	inEachFileSystem(t, func(f folder) {
		f.write("old", "1")
		replaceOld := func(refusal error) error {
			stage, err := f.Store.(store.FileSystem).Stage(f.Context(), f.root)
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

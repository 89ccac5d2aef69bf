package maintain_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"matchbook/engine/test/laketest"
)

type lake struct{ laketest.Lake }

func newLake(t *testing.T, statements ...string) lake {
	t.Helper()
	return lake{laketest.New(t, statements...)}
}

const unguarded = "SET spark.databricks.delta.retentionDurationCheck.enabled = false"

func (l lake) another() lake { return lake{l.Another()} }

func commitName(version int) string { return fmt.Sprintf("t/_delta_log/%020d.json", version) }

func (l lake) expectFiles(pattern string, want int) {
	l.Helper()
	if got := l.Glob(pattern); len(got) != want {
		l.Errorf("%s matches %q, want %d files", pattern, got, want)
	}
}

var deletionTime = regexp.MustCompile(`"deletionTimestamp":\d+`)

// age moves all that has happened so far some days into the past.
func (l lake) age(days int) {
	l.Helper()
	then := time.Now().AddDate(0, 0, -days)
	for _, path := range l.Glob("t/_delta_log/*.json") {
		name, _ := filepath.Rel(l.Folder, path)
		l.Write(name, deletionTime.ReplaceAllString(l.Read(name), fmt.Sprint(`"deletionTimestamp":`, then.UnixMilli())))
	}
	l.Check(filepath.WalkDir(l.Folder, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, then, then)
	}))
}

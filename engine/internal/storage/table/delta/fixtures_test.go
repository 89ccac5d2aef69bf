package delta_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"matchbook/engine/test/laketest"
)

type lake struct{ laketest.Lake }

func newLake(t *testing.T, statements ...string) lake {
	t.Helper()
	return lake{laketest.New(t, statements...)}
}

func (l lake) logPath(version int, kind string) string {
	return filepath.Join(l.Path("t/_delta_log"), fmt.Sprintf("%020d.%s", version, kind))
}

func (l lake) commitText(version int) string {
	l.Helper()
	content, err := os.ReadFile(l.logPath(version, "json"))
	l.Check(err)
	return string(content)
}

func (l lake) writeCommit(version int, lines ...string) {
	l.Helper()
	l.Check(os.WriteFile(l.logPath(version, "json"), []byte(strings.Join(lines, "\n")), 0o644))
}

package test

import (
	"archive/zip"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"matchbook/engine"
	"matchbook/internal/cloudtest"
	"matchbook/kernel"
)

const sparkPage, icebergPage, kafkaPage = "../docs/spark.md", "../docs/iceberg.md", "../docs/kafka.md"

var (
	sqlBlock   = regexp.MustCompile("(?s)```sql\n(.*?)```")
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// inlineRead is a way to read a file, in the first column of a table.
	inlineRead = regexp.MustCompile("(?m)^\\| `+((?:FROM|CREATE) .*orders.*?)`+ \\|")
	link       = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
)

func pages() []string {
	paths, _ := filepath.Glob("../docs/*.md")
	return append(paths, "../README.md")
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func examples(kind *regexp.Regexp, page string) (found []string) {
	for _, match := range kind.FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func unpack(t *testing.T, archive, folder string) {
	files, err := zip.OpenReader(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
}

// withFakeKafka returns cells that name a new cluster in the place of their own.
func withFakeKafka(t *testing.T, cells []string) (changed []string) {
	loopback := func(network, _ string) (net.Listener, error) { return net.Listen(network, "127.0.0.1:0") }
	cluster, err := kfake.NewCluster(kfake.ListenFn(loopback), kfake.SeedTopics(1, "orders", "large-orders"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	for _, cell := range cells {
		changed = append(changed, strings.ReplaceAll(cell, "localhost:9092", cluster.ListenAddrs()[0]))
	}
	return changed
}

// The examples that need Spark or Jupyter are run by the integration tests.
func TestTheManualsSQLRuns(t *testing.T) {
	prelude := read(t, "testdata/manual.sql")
	s3 := cloudtest.StartFake(t)
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.Endpoint)
	ran := 0
	for _, path := range pages() {
		page := read(t, path)
		cells := append(examples(sqlBlock, page), examples(inlineRead, page)...)
		if path == sparkPage || len(cells) == 0 {
			continue
		}

		t.Run(filepath.Base(path), func(t *testing.T) {
			folder := t.TempDir()
			if path == icebergPage {
				unpack(t, "../engine/test/icebergtest/testdata/lake.zip", filepath.Join(folder, "lake"))
			}
			if path == kafkaPage {
				cells = withFakeKafka(t, cells)
			}
			t.Chdir(folder)
			session, err := engine.NewSession(nil)
			if err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile("orders.dat", []byte("shop;amount\nnorth;25\n"), 0o600); err != nil {
				t.Fatal(err)
			}

			for _, cell := range append([]string{prelude}, cells...) {
				if err := kernel.RunScript(t.Context(), session, cell, io.Discard, io.Discard); err != nil {
					t.Errorf("%s\n%v", cell, err)
				}
				for _, stream := range regexp.MustCompile(`%stream (\w+)\n`).FindAllStringSubmatch(cell, -1) {
					err := kernel.RunScript(t.Context(), session, "%stop "+stream[1], io.Discard, io.Discard)
					if err != nil {
						t.Error(err)
					}
				}
			}
		})
		ran += len(cells)
	}
	if ran == 0 {
		t.Error("no examples were found")
	}
}

func TestTheArchitecturesPlansAreReal(t *testing.T) {
	page := read(t, "../docs/architecture.md")
	setup, query, _ := strings.Cut(examples(sqlBlock, page)[0], ";")
	t.Chdir(t.TempDir())
	session, err := engine.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	if err := kernel.RunScript(t.Context(), session, setup+"; EXPLAIN EXTENDED"+query, &shown, io.Discard); err != nil {
		t.Fatal(err)
	}

	plans := examples(regexp.MustCompile("(?s)```text\n(.*?)\n```"), page)
	if len(plans) != 4 {
		t.Errorf("the page has %d plans", len(plans))
	}
	for _, plan := range plans {
		if !strings.Contains(shown.String(), plan) {
			t.Errorf("this is not among the query's plans:\n%s\nwhich are:\n%s", plan, &shown)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, path := range pages() {
		for _, match := range link.FindAllStringSubmatch(read(t, path), -1) {
			target := path
			heading := strings.ReplaceAll(match[2], "-", "[ -]")
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			page := read(t, target)
			if heading != "" && !regexp.MustCompile(`(?im)^#+ `+heading+`$`).MatchString(page) {
				t.Errorf("%s has no heading for %s in %s", target, match[0], path)
			}
		}
	}
}

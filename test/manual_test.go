package test

import (
	"archive/zip"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"matchbook/display"
	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/internal/cloudtest"
	"matchbook/kernel"
)

const (
	sampleData                        = "../docs/sample-data.sql"
	sparkPage, icebergPage, kafkaPage = "../docs/spark.md", "../docs/iceberg.md", "../docs/kafka.md"
)

var (
	sqlBlock   = regexp.MustCompile("(?s)```sql\n(.*?)```")
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// cellWithOutput is a cell, and the table or text that follows it directly, if any does.
	cellWithOutput = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:\n((?:\\|[^\n]*\n)+)|\n```text\n(.*?)\n```)?")
	// inlineRead is a way to read a file, in the first column of a table.
	inlineRead  = regexp.MustCompile("(?m)^\\| `+((?:FROM|CREATE TEMP VIEW) .*orders.*?)`+ \\|")
	errorClass  = regexp.MustCompile(`^\[[A-Z_.]+\] `)
	streamStart = regexp.MustCompile(`%stream (\w+)\n`)
)

func pages() []string {
	paths, _ := filepath.Glob("../docs/*.md")
	return append(paths, "../README.md", "../CHANGELOG.md")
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

// withFakeKafka returns a page that names a new cluster in the place of its own.
func withFakeKafka(t *testing.T, page string) string {
	loopback := func(network, _ string) (net.Listener, error) { return net.Listen(network, "127.0.0.1:0") }
	cluster, err := kfake.NewCluster(kfake.ListenFn(loopback), kfake.SeedTopics(1, "orders", "large-orders"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return strings.ReplaceAll(page, "localhost:9092", cluster.ListenAddrs()[0])
}

// reader is someone who tries the manual's examples, in a new folder that has the sample data.
type reader struct {
	*testing.T
	session backend.Backend
}

func newReader(t *testing.T) reader {
	prelude := read(t, sampleData)
	t.Chdir(t.TempDir())
	session, err := engine.NewSession(map[string]string{"matchbook.display.format": "tsv"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })

	r := reader{t, session}
	r.mustRun(prelude)
	return r
}

// run returns what a cell prints, with its tables in Markdown.
func (r reader) run(cell string) (string, error) {
	var printed strings.Builder
	shell := kernel.Shell{Backend: r.session, Out: &printed, Warnings: io.Discard, Format: display.MarkdownTable}
	err := shell.Run(r.Context(), kernel.Script{Code: cell})
	return printed.String(), err
}

func (r reader) mustRun(cell string) string {
	printed, err := r.run(cell)
	if err != nil {
		r.Errorf("%s\n%v", cell, err)
	}
	return printed
}

// try runs a cell. A table must be the last that the cell prints, and a text must be part of its output or its error.
func (r reader) try(cell, table, text string) {
	if errorClass.MatchString(text) {
		if _, err := r.run(cell); err == nil || !strings.Contains(err.Error(), text) {
			r.Errorf("%s\nThe page shows:\n%s\nThe error is:\n%v", cell, text, err)
		}
		return
	}

	printed := r.mustRun(cell)
	if !strings.Contains(printed, text) || table != "" && !sameRows(cell, lastTable(printed), lastTable(table)) {
		r.Errorf("%s\nThe page shows:\n%s%s\nThe cell prints:\n%s", cell, table, text, printed)
	}
	for _, name := range examples(streamStart, cell) {
		r.mustRun("%stop " + name)
	}
}

// sameRows compares two tables, in order only if their cell asks for one.
func sameRows(cell string, a, b []string) bool {
	if !strings.Contains(cell, "ORDER BY") {
		slices.Sort(a)
		slices.Sort(b)
	}
	return slices.Equal(a, b)
}

var tableMarkup = strings.NewReplacer(`\`, "", "*NULL*", "NULL")

// lastTable returns the header and the rows of the last table in Markdown.
func lastTable(markdown string) (rows []string) {
	for line := range strings.Lines(tableMarkup.Replace(markdown)) {
		switch {
		case !strings.HasPrefix(line, "|"):
		case strings.Trim(line, "|-: \n") == "":
			rows = rows[len(rows)-1:]
		default:
			rows = append(rows, strings.TrimSpace(line))
		}
	}
	return rows
}

// The examples that need Spark, Python or Jupyter are run by the integration tests.
func TestTheManualsCellsGiveWhatItShows(t *testing.T) {
	s3 := cloudtest.StartFake(t)
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.Endpoint)
	lake, err := filepath.Abs("../engine/test/icebergtest/testdata/lake.zip")
	if err != nil {
		t.Fatal(err)
	}

	outputs := 0
	for _, path := range pages() {
		page := read(t, path)
		if path == sparkPage || !sqlBlock.MatchString(page) {
			continue
		}

		t.Run(filepath.Base(path), func(t *testing.T) {
			r := newReader(t)
			switch path {
			case icebergPage:
				unpack(t, lake, "lake")
			case kafkaPage:
				page = withFakeKafka(t, page)
			}
			if err := os.WriteFile("orders.dat", []byte("shop;amount\nnorth;25\n"), 0o600); err != nil {
				t.Fatal(err)
			}

			for _, match := range cellWithOutput.FindAllStringSubmatch(page, -1) {
				cell, table, text := match[1], match[2], match[3]
				r.try(cell, table, text)
				if table+text != "" {
					outputs++
				}
			}
			for _, cell := range examples(inlineRead, page) {
				r.mustRun(cell)
			}
		})
	}
	if outputs == 0 {
		t.Error("no outputs were found")
	}
}

// codeRows returns the cells of the rows that start with code, in a section of a page.
func codeRows(t *testing.T, path, heading string) (rows [][]string) {
	_, section, _ := strings.Cut(read(t, path), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		var cells []string
		for cell := range strings.SplitSeq(strings.Trim(line, "|\n"), "|") {
			cells = append(cells, strings.Trim(cell, " `"))
		}
		rows = append(rows, cells)
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no table under %q", path, heading)
	}
	return rows
}

func TestTheManualsRefusedStatementsAreRefused(t *testing.T) {
	const page = "../docs/refused.md"
	setup := examples(sqlBlock, read(t, page))[1]
	rows := codeRows(t, page, "Statements")
	r := newReader(t)
	r.mustRun(setup)

	classes := map[string]string{
		"Missing": "[NOT_IMPLEMENTED]", "Invalid": "[INVALID_STATEMENT_OR_CLAUSE]", "Unsupported": "[UNSUPPORTED_",
	}
	for _, row := range rows {
		statement, class := row[0], classes[row[2]]
		if _, err := r.run(statement); class == "" || err == nil || !strings.HasPrefix(err.Error(), class) {
			t.Errorf("%s is listed as %s, but gives: %v", statement, row[2], err)
		}
	}
}

func TestTheManualsTrapsForDuckDBsUsers(t *testing.T) {
	rows := codeRows(t, "../docs/duckdb.md", "The same text, another answer")
	r := newReader(t)
	for _, row := range rows {
		expression, theirs, ours, rewritten := row[0], row[1], row[2], row[3]
		r.try("SELECT "+expression+" AS answer", "| answer |\n| "+strings.Trim(ours, "'")+" |", "")
		r.try("SELECT "+rewritten+" AS answer", "| answer |\n| "+strings.Trim(theirs, "'")+" |", "")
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

var (
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors returns those that GitHub gives to the headings of a page.
func anchors(page string) (found []string) {
	for _, title := range examples(heading, codeBlock.ReplaceAllString(page, "")) {
		words := punctuation.ReplaceAllString(strings.ToLower(title), "")
		found = append(found, strings.ReplaceAll(words, " ", "-"))
	}
	return found
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, path := range pages() {
		for _, address := range examples(link, codeBlock.ReplaceAllString(read(t, path), "")) {
			file, anchor, _ := strings.Cut(address, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			page, err := os.ReadFile(target)
			if err != nil || anchor != "" && !slices.Contains(anchors(string(page)), anchor) {
				t.Errorf("%s links to %s, which is not there", path, address)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, "../README.md")
	for _, path := range pages() {
		address := strings.TrimPrefix(path, "../")
		if address != "README.md" && !strings.Contains(readme, "]("+address+")") {
			t.Errorf("the README does not link to %s", address)
		}
	}
}

//go:build integration

package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const daysWork = "5-a-days-work.ipynb"

func TestTheReleaseRunsItsNotebooksTwiceInOneFolder(t *testing.T) {
	shows := map[string][]string{
		"1-from-query-to-plan.ipynb": {">8</td>", "ConstantFolding", "BroadcastHashJoin"},
		"2-exploring-data.ipynb":     {"InMemoryRelation", "data:image/svg+xml", "The busiest shop is <strong>"},
		"3-tokens-and-trees.ipynb":   {">670</td>", "Physical Plan"},
		daysWork: {
			"read pinned trips", "data:image/svg+xml", "<strong>Observatory</strong> loses the most",
		},
		"6-streams.ipynb":          {">3600</td>", "MicroBatchScan", "per_second has stopped"},
		"8-a-delta-pipeline.ipynb": {">Cusco</td>", ">50.00</td>", ">35.00</td>", ">30.00</td>", "SkippedFiles"},
	}
	in := install(t)
	ofSQL := slices.DeleteFunc(notebooks(t), func(name string) bool { return name == pythonNotebook })
	for range 2 {
		in.notebooksShow("jupyter-nbconvert", ofSQL, shows)
	}
}

// notebooksShow runs notebooks of one kernel in one nbconvert, which takes longer to start than most of them to run.
func (in installation) notebooksShow(nbconvert string, names []string, shows map[string][]string) {
	// Only the outputs are exported, so that a notebook's own text cannot pass for them.
	options := []string{"--execute", "--to", "html", "--no-input", "--TemplateExporter.exclude_markdown=True"}
	pages := in.TempDir()
	in.run(nbconvert, slices.Concat(options, []string{"--output-dir", pages}, names)...)
	for name, parts := range shows {
		page := read(in.T, filepath.Join(pages, strings.TrimSuffix(name, "ipynb")+"html"))
		for _, wanted := range parts {
			if !strings.Contains(page, wanted) {
				in.Errorf("%s does not show %q", name, wanted)
			}
		}
	}
}

// These share an installation from source, which takes longer than any of them.
func TestWithoutABrowser(t *testing.T) {
	in := installFrom(t, "..")
	for name, test := range map[string]func(installation){
		"papermill passes parameters":    papermillPassesParameters,
		"the manual's papermill example": theManualsPapermillExampleRuns,
		"a failing cell fails the run":   aFailingCellFailsTheRun,
		"jupyter_kernel_test":            passesJupytersOwnTests,
	} {
		t.Run(name, func(t *testing.T) { test(in.with(t)) })
	}
}

func papermillPassesParameters(in installation) {
	executed := in.run("papermill", daysWork, "-", "--language", "python",
		"-p", "since", "2025-06-01", "-p", "longest_minutes", "60")
	if !strings.Contains(executed, "rides since 2025-06-01") {
		in.Error("the report does not use the parameter")
	}
}

func theManualsPapermillExampleRuns(in installation) {
	_, page, _ := strings.Cut(read(in.T, "../docs/cells.md"), "## Run a notebook without a browser")
	in.run(in.binary, "sql", "-e", read(in.T, sampleData))
	in.writeNotebook("report.ipynb", examples(sqlBlock, page)[0],
		"SELECT concat(source, ' since ', since) FROM read_files(source) LIMIT 1")
	in.run("sh", "-ec", examples(shellBlock, page)[0])
	if !strings.Contains(read(in.T, filepath.Join(in.workDir, "out.ipynb")), "july.csv since 2025-07-01") {
		in.Error("the report does not use the parameters")
	}
}

func aFailingCellFailsTheRun(in installation) {
	in.writeNotebook("failing.ipynb", "SELECT 1 / 0", "%export after.csv SELECT 1")
	for _, command := range [][]string{
		{"jupyter", "nbconvert", "--execute", "--to", "html", "failing.ipynb"},
		{"papermill", "failing.ipynb", "out.ipynb"},
	} {
		printed, err := in.command(command[0], command[1:]...).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "DIVIDE_BY_ZERO") {
			in.Errorf("%s ended with %v:\n%s", command, err, printed)
		}
	}
	if _, err := os.Stat(filepath.Join(in.workDir, "after.csv")); err == nil {
		in.Error("a cell ran after the failure")
	}
}

func passesJupytersOwnTests(in installation) {
	suite, err := filepath.Abs("testdata/kernel_suite.py")
	in.check(err)
	in.run("python", suite)
}

//go:build integration

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const pythonNotebook = "9-from-python.ipynb"

// newEnvironment makes an empty virtual environment, which is not activated.
func newEnvironment(t *testing.T) installation {
	in := newInstallation(t, theRelease(t).folder)
	in.run("python", "-m", "venv", "--without-pip", in.prefix)
	return in
}

func (in installation) program(name string) string { return filepath.Join(in.prefix, "bin", name) }

func (in installation) pipInstall(requirement string) {
	in.run("python", "-m", "pip", "--python", in.program("python"), "install", requirement)
}

// addPackages leaves it to uv, which takes a tenth of pip's time.
func (in installation) addPackages(requirements ...string) {
	arguments := []string{"pip", "install", "--python", in.prefix, "--requirement", in.testdata("requirements.txt")}
	if wheels != "" {
		arguments = append(arguments, "--no-index", "--find-links", wheels)
	}
	in.run("uv", append(arguments, requirements...)...)
}

func (in installation) testdata(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	in.check(err)
	return path
}

// notebookShows runs a notebook with the environment's own Jupyter, and looks in its outputs alone.
func (in installation) notebookShows(name string, parts ...string) {
	page := in.run(in.program("jupyter-nbconvert"), "--execute", "--to", "html", "--stdout", "--no-input",
		"--TemplateExporter.exclude_markdown=True", name)
	for _, wanted := range parts {
		if !strings.Contains(page, wanted) {
			in.Errorf("%s does not show %q", name, wanted)
		}
	}
}

func TestTheWheelInAFreshEnvironment(t *testing.T) {
	wheel := theRelease(t).wheel
	in := newEnvironment(t)
	in.pipInstall(wheel)

	t.Run("without the extra", func(t *testing.T) { in.with(t).advisesToInstall(wheel + "[spark]") })
	in.addPackages(wheel + "[spark]")
	t.Run("a SQL notebook", func(t *testing.T) {
		in.with(t).notebookShows("1-from-query-to-plan.ipynb", ">8</td>", "BroadcastHashJoin")
	})
}

func (in installation) advisesToInstall(requirement string) {
	printed, err := in.command(in.program("python"), "-c", "import matchbook; matchbook.spark()").CombinedOutput()
	if err == nil || !strings.Contains(string(printed), `pip install "`+requirement+`"`) {
		in.Errorf("ended with %v:\n%s", err, printed)
	}
}

// A git URL differs from a folder in that pip clones it first, so this also finds a file that was never committed.
func TestPipBuildsFromAGitURL(t *testing.T) {
	if _, err := os.Stat("../.git"); err != nil {
		t.Skip("the project is not in a repository")
	}
	in := newEnvironment(t)
	project, err := filepath.Abs("..")
	in.check(err)
	commit := strings.TrimSpace(in.run("git", "-C", project, "rev-parse", "HEAD"))
	address := "git+file://" + project + "@" + commit
	in.pipInstall(address)

	if answer := in.run(in.program("python"), "-m", "matchbook", "sql", "-e", "SELECT 6 * 7"); answer != "42\n" {
		t.Errorf("the program answers %q", answer)
	}
	in.advisesToInstall("matchbook-sql[spark] @ " + address)
}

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

// uvInstall is for other packages than ours, since uv takes a tenth of pip's time.
func (in installation) uvInstall(arguments ...string) {
	if wheels != "" {
		arguments = append(arguments, "--no-index", "--find-links", wheels)
	}
	in.run("uv", append([]string{"pip", "install"}, arguments...)...)
}

func (in installation) testdata(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name))
	in.check(err)
	return path
}

func TestTheWheelInAFreshEnvironment(t *testing.T) {
	wheel := theRelease(t).wheel
	in := newEnvironment(t)
	in.pipInstall(wheel)

	t.Run("without the extra", func(t *testing.T) { in.with(t).advisesToInstall(wheel + "[spark]") })
	in.uvInstall("--python", in.prefix, "--requirement", in.testdata("requirements.txt"), wheel+"[spark]")
	for name, parts := range map[string][]string{
		"1-from-query-to-plan.ipynb": {">8</td>", "BroadcastHashJoin"},
		pythonNotebook:               {">12250000</td>", "data:image/svg+xml", "<td>0.500000</td>", "PushDown"},
	} {
		t.Run(name, func(t *testing.T) {
			in.with(t).notebooksShow(in.program("jupyter-nbconvert"), []string{name}, map[string][]string{name: parts})
		})
	}
	for _, suite := range []string{"session_suite.py", "ipython_suite.py", "ibis_suite.py"} {
		t.Run(suite, func(t *testing.T) { in.with(t).run(in.program("python"), in.testdata(suite)) })
	}
}

func TestASessionBesideTheFullPySpark(t *testing.T) {
	olderPandas := t.TempDir()
	in := withPackage(install(t), olderPandas)
	in.uvInstall("--python", "python", "--target", olderPandas, "pandas<3")
	in.run("python", in.testdata("session_suite.py"), "-k", "finds_the_session", "-k", "stop_ends")
}

// withPackage lets the Python on the PATH import the package's source, which then takes the program from the PATH too.
func withPackage(in installation, otherFolders ...string) installation {
	source, err := filepath.Abs("../python")
	in.check(err)
	in.env = append(in.env,
		"PYTHONPATH="+strings.Join(append(otherFolders, source), ":"),
		"PATH="+filepath.Dir(in.binary)+":"+os.Getenv("PATH"))
	return in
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

package test

import (
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages, by prefix, from the bottom up. None may import from a later layer.
var layers = [][]string{
	{"engine/types", "engine/sqlerr"},
	{"engine/internal/data", "engine/internal/compile/coerce", "engine/internal/compile/unwind"},
	{"engine/internal/storage/source"},
	{"engine/internal/compile/plan", "engine/internal/compile/rule"},
	{"engine/internal/session/conf", "engine/internal/session/variable"},
	{"engine/internal/run/function/fn", "engine/internal/run/cast", "engine/internal/run/codec"},
	{"engine/internal/run/eval"},
	{"engine/backend"},
	{"engine/internal/compile/parser/syntax", "engine/internal/compile/parser/generated"},
	{"engine/internal/run/function"},
	{"engine/internal/compile/physical"},
	{"engine/internal/run/exec"},
	{"engine/internal/compile/optimizer", "engine/internal/compile/cache"},
	{"engine/internal/compile/analyzer"},
	{"engine/internal/compile/parser"},
	{"engine/internal/storage/store"},
	{"engine/internal/storage/format", "engine/internal/storage/kafka"},
	{"engine/internal/storage/table"},
	{"engine/internal/storage/catalog", "engine/internal/storage/feed"},
	{"engine/internal/storage"},
	{"engine/internal/run/stream"},
	{"engine/internal/session/query"},
	{"engine/internal/explain"},
	{"engine/internal/command/outcome", "engine/internal/command/literal", "engine/internal/command/resolve"},
	{"engine/internal/command/write"},
	{"engine/internal/command/ddl", "engine/internal/command/inspect"},
	{"engine/internal/command/maintain", "engine/internal/command/save"},
	{"engine/internal/command"},
	{"engine/internal/session"},
	{"engine"},
	{"display", "kernelspec"},
	{"kernel"},
	{"cmd", "test"},
}

// frontEndSees is all of the engine that the kernel and display may import.
var frontEndSees = []string{"engine/backend", "engine/types", "engine/sqlerr"}

// storageContracts is all of storage that the rest of the engine may import. It names no store, table format or
// catalog, so that a new one needs no change out there.
var storageContracts = []string{
	"", "/source", "/store", "/format/formats", "/table", "/table/clones", "/table/export", "/catalog", "/feed",
}

// layerOf goes by the longest prefix.
func layerOf(path string) (layer int) {
	longest := 0
	for i, prefixes := range layers {
		for _, prefix := range prefixes {
			if strings.HasPrefix(path, prefix) && len(prefix) > longest {
				layer, longest = i, len(prefix)
			}
		}
	}
	return layer
}

// imports yields each of the project's packages with each that it imports, by their paths within the project.
func imports(t *testing.T) iter.Seq2[string, string] {
	const format = `{{.ImportPath}} {{join .Imports " "}}`
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, "matchbook/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(importer, imported string) bool) {
		for line := range strings.Lines(string(listing)) {
			paths := strings.Fields(line)
			for _, path := range paths[1:] {
				imported, isOurs := strings.CutPrefix(path, "matchbook/")
				if isOurs && !yield(strings.TrimPrefix(paths[0], "matchbook/"), imported) {
					return
				}
			}
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	for importer, imported := range imports(t) {
		if layerOf(imported) > layerOf(importer) {
			t.Errorf("%s imports %s, which lies above it", importer, imported)
		}
	}
}

func TestFrontEndsSeeOnlyTheBackEndContract(t *testing.T) {
	for importer, imported := range imports(t) {
		isFrontEnd := strings.HasPrefix(importer, "kernel") || importer == "display"
		if isFrontEnd && strings.HasPrefix(imported, "engine") && !slices.Contains(frontEndSees, imported) {
			t.Errorf("%s imports %s", importer, imported)
		}
	}
}

func TestTheEngineSeesOnlyTheContractsOfStorage(t *testing.T) {
	const storage = "engine/internal/storage"
	for importer, imported := range imports(t) {
		part, isStorage := strings.CutPrefix(imported, storage)
		isOutside := !strings.HasPrefix(importer, storage) && !strings.HasPrefix(importer, "engine/test")
		if isStorage && isOutside && !slices.Contains(storageContracts, part) {
			t.Errorf("%s imports %s", importer, imported)
		}
	}
}

var (
	// touchFiles are the only packages of the engine that may.
	touchFiles = regexp.MustCompile(`/(storage/store/local|data/spill|test/\w+)/`)
	fileCall   = regexp.MustCompile(`\b(os\.\w+|filepath\.(Abs|EvalSymlinks|Glob|Walk\w*))\(`)
	// settingCall reads the environment, the program's own path, or the name of the machine's time zone.
	settingCall = regexp.MustCompile(`os\.(Getenv\(|LookupEnv\(|Executable\(|Readlink\("/etc/localtime")`)
)

func TestOnlyTheLocalStoreAndSpillingTouchFiles(t *testing.T) {
	err := filepath.WalkDir("../engine", func(path string, _ fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if err != nil || !isSource || touchFiles.MatchString(filepath.ToSlash(path)) {
			return err
		}
		source, err := os.ReadFile(path)
		if call := fileCall.Find(settingCall.ReplaceAll(source, nil)); call != nil {
			t.Errorf("%s calls %s...)", path, call)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

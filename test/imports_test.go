package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages, by prefix, from the bottom up. None may import from a later layer.
var layers = [][]string{
	{"engine/types", "engine/sqlerr"},
	{"engine/internal/data", "engine/internal/compile/coerce", "engine/internal/compile/unwind"},
	{"engine/internal/storage/source"},
	{"engine/internal/compile/plan", "engine/internal/compile/rule", "engine/internal/session/conf"},
	{"engine/internal/run/function/fn", "engine/internal/run/cast", "engine/internal/run/codec"},
	{"engine/internal/run/eval"},
	{"engine/backend"},
	{"engine/internal/compile/parser/syntax", "engine/internal/compile/parser/generated"},
	{"engine/internal/run/function", "engine/internal/storage"},
	{"engine/internal/compile/physical"},
	{"engine/internal/run/exec"},
	{"engine/internal/compile/optimizer"},
	{"engine/internal/compile/cache", "engine/internal/run/stream"},
	{"engine/internal/compile/analyzer"},
	{"engine/internal/compile/parser"},
	{"engine/internal/session/query"},
	{"engine/internal/explain"},
	{"engine/internal/command"},
	{"engine/internal/session"},
	{"engine"},
	{"display", "kernelspec"},
	{"kernel"},
	{"cmd", "test"},
}

// frontEndSees is all of the engine that the kernel and display may import.
var frontEndSees = []string{"engine/backend", "engine/types", "engine/sqlerr"}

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

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "matchbook/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], "matchbook/")
		isFrontEnd := strings.HasPrefix(importer, "kernel") || importer == "display"
		for _, path := range paths[1:] {
			imported, ours := strings.CutPrefix(path, "matchbook/")
			switch {
			case !ours:
			case layerOf(imported) > layerOf(importer):
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			case isFrontEnd && strings.HasPrefix(imported, "engine") && !slices.Contains(frontEndSees, imported):
				t.Errorf("%s imports %s, behind the back-end contract", importer, imported)
			}
		}
	}
}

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
	{"engine/internal/data", "engine/internal/coerce"},
	{"engine/internal/source"},
	{"engine/internal/plan", "engine/internal/conf", "engine/internal/rule"},
	{"engine/internal/function/fn", "engine/internal/cast", "engine/internal/codec", "engine/internal/eval"},
	{"engine/backend"},
	{"engine/internal/parser/syntax", "engine/internal/parser/generated"},
	{"engine/internal/function", "engine/internal/source/", "engine/internal/catalog"},
	{"engine/internal/physical"},
	{"engine/internal/exec"},
	{"engine/internal/optimizer"},
	{"engine/internal/cache", "engine/internal/stream"},
	{"engine/internal/analyzer"},
	{"engine/internal/parser"},
	{"engine/internal/query"},
	{"engine/internal/command"},
	{"engine/internal/session"},
	{"engine"},
	{"kernel/internal/display", "kernelspec"},
	{"kernel"},
	{"cmd", "test"},
}

// frontEndSees is all of the engine that the kernel may import.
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
		isFrontEnd := strings.HasPrefix(importer, "kernel")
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

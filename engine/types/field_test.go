package types

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestFindFieldPrefersTheSameCase(t *testing.T) {
	fields := []Field{{Name: "ID"}, {Name: "id"}, {Name: "Größe"}}
	for name, want := range map[string]int{"ID": 0, "id": 1, "Id": 0, "GRÖßE": 2, "i": -1} {
		if got := FindField(fields, name); got != want {
			t.Errorf("%s is found at %d, want %d", name, got, want)
		}
	}
}

func TestAFinderAgreesWithFindByNameAndReadsEachNameAFewTimes(t *testing.T) {
	names := []string{"id", "ID", "id", "Straße", "ſ", "ı", "K"}
	for i := range 2000 {
		names = append(names, fmt.Sprint("c", i))
	}
	reads := 0
	find := Finder(names, func(name string) string {
		reads++
		return name
	})

	others := []string{"Id", "STRAßE", "STRASSE", "s", "I", "\u212a", "C7", ""}
	for _, name := range slices.Concat(names, names[:7], others) {
		if got, want := find(name), FindByName(names, name, strings.Clone); got != want {
			t.Errorf("%q is found at %d, want %d", name, got, want)
		}
	}
	if reads > 40*len(names) {
		t.Errorf("%d names were read %d times", len(names), reads)
	}
}

package types

import "testing"

func TestFindFieldPrefersTheSameCase(t *testing.T) {
	fields := []Field{{Name: "ID"}, {Name: "id"}, {Name: "Größe"}}
	for name, want := range map[string]int{"ID": 0, "id": 1, "Id": 0, "GRÖßE": 2, "i": -1} {
		if got := FindField(fields, name); got != want {
			t.Errorf("%s is found at %d, want %d", name, got, want)
		}
	}
}

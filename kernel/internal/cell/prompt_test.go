package cell

import "testing"

func TestAPromptWaitsForASemicolon(t *testing.T) {
	for code, want := range map[string]bool{
		"": true, "-- a": true, "SELECT 1;": true, "SELECT 1; -- a": true, "%tables": true, "%plot bar _": true,
		"SELECT 1": false, "SELECT 1\n\n": false, "SELECT ';": false, "%plot bar SELECT a,": false,
		"BEGIN SELECT 1;": false, "%export a.csv": false,
	} {
		if IsEntered(code, func(magic, _ string) bool { return magic == "export" }) != want {
			t.Errorf("%q: want %t", code, want)
		}
	}
}

func TestOneLineKeepsTheMeaning(t *testing.T) {
	for code, want := range map[string]string{
		"SELECT a, -- it's a\n  b\nFROM t;":       "SELECT a, b FROM t;",
		"SELECT /*+ MERGE(t)\n*/ 'a\n--  b' x;":   `SELECT /*+ MERGE(t) */ 'a\n--  b' x;`,
		"%export --force a.csv\nSELECT 1.5 >= 2;": "%export --force a.csv SELECT 1.5 >= 2;",
	} {
		if got := OneLine(code); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

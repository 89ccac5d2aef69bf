package cell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplit(t *testing.T) {
	const script = "BEGIN DECLARE n INT; IF true THEN SELECT CASE WHEN n > 0 THEN 1 END; " +
		"END IF; inner: BEGIN END inner; END"
	for code, want := range map[string][]string{
		"":                                       nil,
		"-- a; b\n/* c; */ ; ;":                  nil,
		"SELECT 1; SELECT 2;":                    {"SELECT 1", "SELECT 2"},
		"SELECT ';' /* ; */; x":                  {"SELECT ';' /* ; */", "x"},
		`SELECT 'a\';b'; x`:                      {`SELECT 'a\';b'`, "x"},
		`SELECT r'a\'; x`:                        {`SELECT r'a\'`, "x"},
		"SELECT `a;\\`; x":                       {"SELECT `a;\\`", "x"},
		"/* a /* b; */ c; */ x":                  {"x"},
		"x -- a \\\n ; b\n; y":                   {"x -- a \\\n ; b", "y"},
		"x; /* open; y":                          {"x", "/* open; y"},
		"SELECT 7 % 2":                           {"SELECT 7 % 2"},
		"%cache; %%EXPLAIN\nx; y":                {"%cache ", "%explain x", "y"},
		"%stream q --once x; y":                  {"%stream q --once x", "y"},
		"%stream --once q x; y":                  {"%stream --once q x", "y"},
		"%stream q\n--once x; y":                 {"%stream q\n--once x", "y"},
		"%stream q x --once; it's\n; y":          {"%stream q x --once; it's", "y"},
		"%explain analyze --without A x; y":      {"%explain analyze --without A x", "y"},
		"%export --force bob's--1.csv x; y":      {"%export --force bob's--1.csv x", "y"},
		"%export 'a;b.csv' --force x; y":         {"%export 'a;b.csv' --force x", "y"},
		"%cache c x --force; no\n; y":            {"%cache c x --force; no", "y"},
		"%run a/*b--c.sql; y":                    {"%run a/*b--c.sql", "y"},
		"%%sql\n%explain x; %sql":                {"%explain x"},
		"%md it's; all prose":                    {"%md it's; all prose"},
		script + "; x":                           {script, "x"},
		"l: BEGIN x; END l; y":                   {"l: BEGIN x; END l", "y"},
		"SELECT begin FROM t; x":                 {"SELECT begin FROM t", "x"},
		"BEGIN SELECT begin, end FROM t; END; x": {"BEGIN SELECT begin, end FROM t; END", "x"},
	} {
		var got []string
		for _, part := range Split(code) {
			if !strings.HasPrefix(code[part.Offset:], part.Text) {
				t.Errorf("%q: %q is not at offset %d", code, part.Text, part.Offset)
			}
			if part.IsMagic {
				part.Text = "%" + part.Magic + " " + part.Text
			}
			got = append(got, part.Text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", code, diff)
		}
	}
}

func TestIsComplete(t *testing.T) {
	for code, want := range map[string]bool{
		"": true, "SELECT 1;": true, "SELECT 1\n": true, "%cache": true, "BEGIN SELECT 1; END;": true,
		"SELECT 1": false, "SELECT 'a;": false, "SELECT (1\n": false, "BEGIN SELECT 1;": false, "/* a": false,
	} {
		if got := IsComplete(code); got != want {
			t.Errorf("IsComplete(%q) = %v", code, got)
		}
	}
}

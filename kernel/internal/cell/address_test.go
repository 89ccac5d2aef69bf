package cell

import (
	"slices"
	"testing"
)

func TestAnAddressKeepsItsSemicolons(t *testing.T) {
	for code, want := range map[string][]string{
		"%connect sc://h:1/;token=a--b'c;user_id=d; SET x=1":   {"sc://h:1/;token=a--b'c;user_id=d", "SET x=1"},
		"%connect sc://h/; use_ssl=true;\n  token=t\nVALUES 1": {"sc://h/; use_ssl=true;\n  token=t", "VALUES 1"},
		"%connect 'sc://h/;user_id=a b';VALUES 1":              {"sc://h/;user_id=a b", "VALUES 1"},
		"%connect sc://h;VALUES 1 -- why":                      {"sc://h", "VALUES 1 -- why"},
		"%%CONNECT Local -- back\nVALUES 1":                    {"Local", "VALUES 1"},
		"%connect; VALUES 1":                                   {"", "VALUES 1"},
	} {
		var got []string
		for _, part := range Split(code) {
			got = append(got, part.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q", code, got)
		}
	}
}

func TestCredentialsAreConcealed(t *testing.T) {
	for code, want := range map[string]string{
		"%connect sc://h/;TOKEN=hush;user_id=ann":             "%connect sc://h/;TOKEN=****;user_id=ann",
		"%connect sc://h/;use_ssl=true;\n token=é=\nVALUES 1": "%connect sc://h/;use_ssl=true;\n token=***\nVALUES 1",
		"%conect sc://h?x-api-key=hush":                       "%conect sc://h?x-api-key=****",
		"%connect h:1 token = hush":                           "%connect h:1 token = ****",
		"-- sc://h/;authorization=Bearer hush":                "-- sc://h/;authorization=***********",
		"%connect sc://h; FROM t WHERE key = 1":               "%connect sc://h; FROM t WHERE key = 1",
		"FROM t WHERE token = 1":                              "FROM t WHERE token = 1",
	} {
		if got := Conceal(code); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

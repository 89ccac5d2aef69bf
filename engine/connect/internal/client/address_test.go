package client

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine/sqlerr"
)

func clearEnvironment(t *testing.T) {
	for _, variable := range []string{tokenVariable, rootsVariable, "SPARK_USER", "USER", "SPARK_CONNECT_USER_AGENT"} {
		t.Setenv(variable, "")
	}
}

func TestAddresses(t *testing.T) {
	clearEnvironment(t)
	const id = "550e8400-e29b-41d4-a716-446655440000"
	for text, want := range map[string]Address{
		"sc://spark.invalid":                      {endpoint: "spark.invalid:15002"},
		"SC://Spark.Invalid:443/ ; USE_SSL=True;": {endpoint: "spark.invalid:443", useTLS: true},
		"sc://[::1]:7/;token=a%3Bb+c==":           {endpoint: "[::1]:7", token: "a;b+c=="},
		"sc://localhost;token=t;use_ssl=false":    {endpoint: "localhost:15002", token: "t"},
		"sc://spark.invalid/;token=t":             {endpoint: "spark.invalid:15002", token: "t", useTLS: true},
		"sc://localhost.invalid/;token=t":         {endpoint: "localhost.invalid:15002", token: "t", useTLS: true},
		"sc://spark.invalid/;authorization=t": {
			endpoint: "spark.invalid:15002", useTLS: true, headers: map[string]string{"authorization": "t"},
		},
		"sc://h/;user_id=ann;user_agent=x;session_id=" + id + ";X-Cluster=7": {
			endpoint: "h:15002", user: "ann", userAgent: "x", session: id, headers: map[string]string{"x-cluster": "7"},
		},
	} {
		if want.userAgent == "" {
			want.userAgent = "matchbook"
		}
		if got, err := ParseAddress(text); err != nil || !got.Equal(want) {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}

func TestTheEnvironmentFillsInAnAddress(t *testing.T) {
	clearEnvironment(t)
	t.Setenv(tokenVariable, "outer\n")
	t.Setenv("SPARK_USER", "ann")
	plain, _ := ParseAddress("sc://spark.invalid")
	own, _ := ParseAddress("sc://spark.invalid/;token=inner;user_id=bob")
	got := []any{plain.token, plain.user, plain.useTLS, own.token, own.user}
	if diff := cmp.Diff([]any{"outer", "ann", true, "inner", "bob"}, got); diff != "" {
		t.Error(diff)
	}
	printed := fmt.Sprintf("%v %+v %s", plain, own, &own)
	if printed != strings.TrimSpace(strings.Repeat("spark.invalid:15002 ", 3)) {
		t.Errorf("an address prints as %s", printed)
	}
}

// Only an Address can be dialled, so none of these is.
func TestABadAddressIsRefusedWithoutBeingQuoted(t *testing.T) {
	clearEnvironment(t)
	for text, want := range map[string]string{
		"sc://spark.invalid/;token=hush;use_ssl=false":         "only over TLS",
		"sc://192.0.2.1/;use_ssl=FALSE;token=hush":             "only over TLS",
		"sc://spark.invalid/;authorization=hush;use_ssl=false": "only over TLS",
		"hush":                      "sc://",
		"https://hush":              "sc://",
		"sc://:15002/;token=hush":   "a host",
		"sc://h:hush":               "a port",
		"sc://h:70000":              "65535",
		"sc://ann:hush@h":           "no user",
		"sc://h/token=hush":         "path",
		"sc://h?token=hush":         "query",
		"sc://h/;hush":              "KEY=VALUE",
		"sc://h/;token=hush%":       "percent",
		"sc://h/;token=hush%0A":     "ASCII",
		"sc://h/;use_ssl=hush":      "true or false",
		"sc://h/;session_id=hush":   "UUID",
		"sc://h/;hush hush=1":       "header",
		"sc://h/;x-note=hush%C3%A9": "header",
	} {
		_, err := ParseAddress(text)
		if err == nil {
			t.Errorf("%s was accepted", text)
			continue
		}
		e := sqlerr.From(err)
		isQuoted := strings.Contains(e.Message+e.Hint, "hush")
		if e.Class != "INVALID_CONNECT_URL" || !strings.Contains(e.Message, want) || isQuoted {
			t.Errorf("%s: got %v, want %q in it", text, err, want)
		}
	}
}

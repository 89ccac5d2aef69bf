package secret

import (
	"strings"
	"testing"
)

func TestIsKey(t *testing.T) {
	for key, want := range map[string]bool{
		"kafka.sasl.PASSWORD": true, "kafka.sasl.jaas.config": true,
		"fs.s3a.access.key": true, "AWS_ACCESS_KEY_ID": true,
		"client_secret": true, "apiToken": true, "kafka.sasl.username": false, "primary.key": false, "": false,
	} {
		if got := IsKey(key); got != want {
			t.Errorf("IsKey(%q) = %v, want %v", key, got, want)
		}
	}
}

func TestInSQL(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"SET db.password = open sesame; SELECT 1", "SET db.password = #; SELECT 1"},
		{"-- it's mine\nset `my token`='a;b'", "-- it's mine\nset `my token`='#'"},
		{"%connect local\nSET fs.s3a.secret.key=a/b+c==", "%connect local\nSET fs.s3a.secret.key=#"},
		{"SET source = jdbc:pg://db/x?password=sesame", "SET source = #"},
		{
			"DECLARE OR REPLACE api_token STRING DEFAULT 'sesame'; SET VAR api_token = 'x'",
			"DECLARE OR REPLACE api_token STRING DEFAULT '#'; SET VAR api_token = '#'",
		},
		{
			`CREATE STREAM s USING kafka OPTIONS (topic 't', 'sasl.password' 'it\'s, (so)', n 1)`,
			"CREATE STREAM s USING kafka OPTIONS (topic 't', 'sasl.password' '#', n 1)",
		},
		{
			"ALTER TABLE t SET TBLPROPERTIES ('a' = 'https://me:sesame@host', a.secret = 7)",
			"ALTER TABLE t SET TBLPROPERTIES ('a' = '#', a.secret = #)",
		},
		{
			"FROM read_files('f', password => concat('a', 'b'), header => true)",
			"FROM read_files('f', password => '#', header => true)",
		},
		{"FROM t WITH (password = 'never closed", "FROM t WITH (password = '#'"},
	} {
		if got, want := InSQL(c.sql), strings.ReplaceAll(c.want, "#", Redacted); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for _, sql := range []string{
		"", "SET", "=>", "OPTIONS (", "SET db.password", "SET db.password = ${env:PW}",
		"CREATE TABLE t USING csv OPTIONS (password '${pw}', path 'tokens.csv')",
		"SELECT token FROM words WHERE token = 'the'",
	} {
		if got := InSQL(sql); got != sql {
			t.Errorf("%s became %s", sql, got)
		}
	}
}

func TestAsReferences(t *testing.T) {
	t.Setenv("SHORT", "open")
	t.Setenv("LONG", "open sesame")
	t.Setenv("ONE", "1")
	got := AsReferences("'open sesame' is not argument 1.",
		"SELECT f(${env:ONE}, '${env:SHORT}', '${env:LONG}', ${env:UNSET})")
	if want := "'${env:LONG}' is not argument 1."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

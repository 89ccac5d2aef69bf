package command_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/secret"
)

func TestSecretsAreRedacted(t *testing.T) {
	s := sqltest.Open(t, sqltest.Default)
	says := func(sql string) string { return strings.Join(sqltest.Answer(t, s, sql), "\n") }
	says("CREATE DATABASE vault WITH DBPROPERTIES ('api.token' = 'sesame')")
	says(`CREATE TABLE t (n INT) USING csv
		TBLPROPERTIES ('db.Password' = 'sesame', 'link' = 'x?token=sesame', 'colour' = 'plum')`)
	says("CREATE VIEW v TBLPROPERTIES ('client_secret' = 'sesame') AS SELECT 1")
	for _, sql := range []string{
		"SET db.password = sesame", "SET db.password", "SET db.url = //me:sesame@host", "SET",
		"SET spark.sql.optimizer.excludedRules = secret.sesame", "SET -v",
		"SHOW CREATE TABLE t", "SHOW TBLPROPERTIES t", "SHOW TBLPROPERTIES t ('link')",
		"DESCRIBE EXTENDED t", "SHOW TABLE EXTENDED LIKE 't'",
		"SHOW CREATE TABLE v", "SHOW TBLPROPERTIES v", "DESCRIBE EXTENDED v", "DESCRIBE DATABASE EXTENDED vault",
	} {
		if got := says(sql); strings.Contains(got, "sesame") || !strings.Contains(got, secret.Redacted) {
			t.Errorf("%s gave\n%s", sql, got)
		}
	}
	if got := says("SELECT '${db.password}'"); got != "sesame" {
		t.Errorf("the setting's value became %s", got)
	}
	for pattern, want := range map[string]string{"nothing": "plum", "(?i)COLOU?R": secret.Redacted} {
		says("SET spark.sql.redaction.options.regex = " + pattern)
		if got := says("SHOW TBLPROPERTIES t ('colour')"); got != "colour\t"+want {
			t.Errorf("under %s, got %s", pattern, got)
		}
	}
}

func TestPlansAreRedacted(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("t.csv", []byte("word\ntea\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := sqltest.Open(t, sqltest.Default)
	wantRedacted := func(question backend.Question) {
		t.Helper()
		explanation, err := s.Explain(t.Context(), question)
		if err != nil {
			t.Fatal(err)
		}
		all, err := json.Marshal(explanation)
		if err != nil || strings.Contains(string(all), "sesame") || !strings.Contains(string(all), "redacted") {
			t.Errorf("%s gave %s, %v", question.SQL, all, err)
		}
	}
	wantRedacted(backend.Question{SQL: "FROM read_files('t.csv', password => 'sesame')", Through: backend.Parsed})
	wantRedacted(backend.Question{SQL: "SET db.password = sesame", Tokens: true})
	sqltest.Answer(t, s, "SET spark.sql.redaction.string.regex = ses.me")
	const inText = "SELECT word || 'sesame' FROM 't.csv' WHERE word <> 'sesame'"
	wantRedacted(backend.Question{SQL: inText, Through: backend.Physical})
}

package maintain_test

import "testing"

func TestHistoryTakesCommitsOfAnyShape(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT) USING delta")
	l.Write(commitName(1), `{"txn":{"appId":"x","version":1}}`)
	l.Write(commitName(2), `{"commitInfo":[1]}`)
	l.Write(commitName(3), `{"commitInfo":{"operation":7,"readVersion":"x","isBlindAppend":1,"job":"j",`+
		`"notebook":{"notebookId":5},"operationParameters":{"a":[1],"b":null},"operationMetrics":3}}`)
	l.Expect("SELECT * EXCEPT (timestamp) FROM (DESCRIBE HISTORY $t LIMIT 3)",
		"1|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
		"2|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
		`3|NULL|NULL|7|{"a":"[1]","b":null}|NULL|{"notebookId":"5"}|NULL|NULL|NULL|NULL|NULL|NULL|NULL`)
	l.Expect("SELECT numFiles, name, location FROM (DESCRIBE DETAIL $t)", "0|NULL|file:$d/t")
}

func TestReportsHideSecrets(t *testing.T) {
	l := newLake(t, "CREATE TABLE t (a INT) USING delta TBLPROPERTIES ('my.password' = 'hunter2', 'b' = 'c')",
		"ALTER TABLE t SET TBLPROPERTIES ('api.token' = 'hunter2')")
	l.Expect("SELECT operationParameters.properties FROM table_history('t')",
		`{"b":"c","my.password":"*********(redacted)"}`, `{"api.token":"*********(redacted)"}`)
	l.Expect("SELECT properties['my.password'], properties.b FROM table_detail('t')", "*********(redacted)|c")
}

func TestAViewOfHistoryFollowsTheTable(t *testing.T) {
	l := newLake(t, "CREATE DATABASE d", "USE d", "CREATE TABLE t (a INT) USING delta",
		"CREATE VIEW v AS SELECT max(version) AS latest FROM table_history('t')", "USE default", "CACHE TABLE d.v",
		"INSERT INTO d.t VALUES (1)")
	l.Expect("TABLE d.v", "1")
}

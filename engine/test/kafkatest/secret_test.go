package kafkatest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// filesWith returns the name and mode of each file of the warehouse that holds a text.
func (u user) filesWith(text string) (found string) {
	u.check(filepath.Walk(u.warehouse, func(path string, info fs.FileInfo, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			found += info.Name() + " " + info.Mode().String()
		}
		return nil
	}))
	return found
}

const login = "$BROKERS, topic 't', kafka.security.protocol 'SASL_PLAINTEXT', kafka.sasl.username 'ann'"

func userWithLogin(t *testing.T) user {
	cluster := fakeCluster(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "hush"), kfake.SeedTopics(1, "t"))
	return userOf(t, cluster.ListenAddrs()[0])
}

func TestATableKeepsTheReferenceToItsPassword(t *testing.T) {
	u := userWithLogin(t)
	t.Setenv("KAFKA_PW", "hush")
	u.sql("SET pw = hush",
		"CREATE TABLE a USING kafka OPTIONS ("+login+", kafka.sasl.password '${env:KAFKA_PW}')",
		"CREATE TABLE b USING kafka OPTIONS ("+login+")",
		"ALTER TABLE b SET SERDEPROPERTIES ('kafka.sasl.password' = '${pw}')",
		"CREATE TABLE c LIKE a",
		"CREATE TEMPORARY VIEW v USING kafka OPTIONS ("+login+", kafka.sasl.password '${pw}')",
		"INSERT INTO a (value) VALUES ('x')",
		"CREATE VIEW over_a AS TABLE a")
	for _, name := range []string{"a", "b", "c", "v", "over_a"} {
		u.holds(name, "x")
	}
	u.sql("CREATE VIEW live AS FROM STREAM a")
	u.gives("%stream q --once SELECT value FROM live", "x")
	u.again().fails("INVALID_OPTIONS.INVALID_VALUE", "TABLE b")
	if found := u.filesWith("hush"); found != "" {
		t.Errorf("the password is in %s", found)
	}
}

func TestALiteralPasswordIsNeitherShownNorShared(t *testing.T) {
	u := userWithLogin(t)
	const function = "read_kafka(bootstrapServers => '$SERVERS', subscribe => 't', `kafka.sasl.password` => 'hush', " +
		"`kafka.security.protocol` => 'SASL_PLAINTEXT', `kafka.sasl.username` => 'ann')"
	u.sql("CREATE TABLE a USING kafka OPTIONS (" + login + ", kafka.sasl.password 'hush')")
	u.sql("INSERT INTO a (value) VALUES ('x')")
	u.holds(function, "x")
	u.fails("CREDENTIALS_IN_CATALOG", "CREATE VIEW v AS FROM "+function)
	u.fails("CREDENTIALS_IN_CATALOG", "CREATE VIEW v AS FROM STREAM "+function)
	u.sql("CREATE TABLE out (value BINARY)",
		"%stream q --once INSERT INTO out SELECT DISTINCT value FROM STREAM "+function)
	u.fails("KAFKA_UNAVAILABLE", "FROM a WITH (kafka.sasl.password 'wrong')")
	u.fails("KAFKA_UNAVAILABLE", "INSERT INTO a WITH (kafka.sasl.password 'wrong') SELECT 'x' AS value")

	for _, sql := range []string{
		"DESCRIBE EXTENDED a", "SHOW CREATE TABLE a", "SHOW TABLE EXTENDED LIKE 'a'",
		"EXPLAIN EXTENDED FROM " + function, "EXPLAIN EXTENDED FROM a WITH (kafka.sasl.password 'hush')",
	} {
		if shown := u.sql(sql); strings.Contains(shown, "hush") {
			t.Errorf("%s shows %s", sql, shown)
		}
	}
	if found := u.filesWith("hush"); found != "a.json -rw-------" {
		t.Errorf("the password is in %s", found)
	}
}

package stream_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

// withLogin returns how a stream reads a topic whose password is it's-hush.
func withLogin(t *testing.T) func(options string) string {
	cluster := fakeCluster(t,
		kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "it's-hush"), kfake.SeedTopics(1, "t"))
	return func(options string) string {
		k := topic{name: "t", brokers: cluster.ListenAddrs()[0]}
		return k.using(", kafka.security.protocol 'SASL_PLAINTEXT', " + options)
	}
}

// filesWith returns the name and mode of each file that holds a text.
func (u user) filesWith(text string) (found string) {
	_ = filepath.Walk(u.dir, func(path string, info fs.FileInfo, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			found += info.Name() + " " + info.Mode().String()
		}
		return nil
	})
	return found
}

func TestAPasswordIsStoredAsItsReference(t *testing.T) {
	u, using := newUser(t, t.TempDir()), withLogin(t)
	t.Setenv("KAFKA_PW", "it's-hush")
	u.sql("SET who = ann", "SET pw = wrong",
		"CREATE STREAM by_setting"+using("kafka.sasl.username '${who}', 'kafka.sasl.password' = '${pw}'"),
		"CREATE STREAM by_jaas"+using(
			`kafka.sasl.jaas.config 'PlainLoginModule required username="ann" password="${env:KAFKA_PW}";'`),
		"CREATE STREAM altered"+using("kafka.sasl.username 'ann'"),
		"ALTER STREAM altered SET OPTIONS (kafka.sasl.password '${env:KAFKA_PW}')")
	u.refuses("STREAM_SOURCE_UNAVAILABLE", "q", "TABLE by_setting")

	later := newUser(t, u.dir)
	later.refuses("INVALID_STREAM_DEFINITION", "q", "TABLE by_setting")
	later.sql("SET pw = ${env:KAFKA_PW}")
	for _, name := range []string{"by_setting", "by_jaas", "altered"} {
		later.equal(later.once("SELECT count(*) FROM "+name), "0")
	}
	u.equal(u.filesWith("hush")+u.filesWith("wrong"), "")
}

func TestALiteralPasswordIsItsOwnersAlone(t *testing.T) {
	u, using := newUser(t, t.TempDir()), withLogin(t)
	const password = `kafka.sasl.password "it's-hush"`
	u.sql("CREATE STREAM s"+using("kafka.sasl.username 'ann'"),
		"ALTER STREAM s SET OPTIONS ("+password+")",
		"CREATE TABLE out (value BINARY)")
	u.equal(u.filesWith("hush"), "s.json -rw-------")

	stored := filepath.Join(u.dir, "warehouse/.catalog/default/streams/s.json")
	if err := os.Chmod(stored, 0o644); err != nil { // as it once was written
		t.Fatal(err)
	}
	for range 2 {
		u.once("INSERT INTO out SELECT DISTINCT value FROM s WITH (" + password + ")")
	}
	u.equal(u.filesWith("hush"), "s.json -rw-------")
}

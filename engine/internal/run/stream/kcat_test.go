//go:build integration

package stream_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// kcat is built on librdkafka, so its records owe nothing to the library that reads them.
func TestKafkaRecordsFromAnotherProducer(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	codecs := []string{"none", "gzip", "snappy", "lz4", "zstd"}
	const each = 500
	for i, codec := range codecs {
		var lines strings.Builder
		for n := range each {
			fmt.Fprintf(&lines, "%s|{\"n\": %d, \"word\": \"é\"}\n", codec, n)
		}
		lines.WriteString("deleted|\n")
		producer := exec.CommandContext(t.Context(), "kcat", "-P", "-b", k.brokers, "-t", k.name, "-p", fmt.Sprint(i%3),
			"-K", "|", "-Z", "-z", codec, "-H", "from=kcat", "-X", "message.timeout.ms=30000")
		producer.Stdin = strings.NewReader(lines.String())
		if output, err := producer.CombinedOutput(); err != nil {
			t.Fatalf("kcat with %s: %v\n%s", codec, err, output)
		}
	}
	u.sql("CREATE STREAM raw"+k.using(""),
		"CREATE STREAM objects (n INT, word STRING, _key STRING, _partition INT)"+k.using(""))
	u.equal(u.once("SELECT _key, _partition, count(*), sum(n) FROM objects WHERE word = 'é' GROUP BY ALL"),
		"gzip\t1\t500\t124750\nlz4\t0\t500\t124750\nnone\t0\t500\t124750\nsnappy\t2\t500\t124750\nzstd\t1\t500\t124750")
	u.equal(u.once("SELECT string(key), count(*) FROM raw WHERE value IS NULL GROUP BY ALL"), "deleted\t5")
}

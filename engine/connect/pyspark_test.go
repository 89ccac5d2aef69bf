//go:build integration

package connect_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"matchbook/engine/connect"
	"matchbook/internal/sparktest"
)

var (
	onSpark = flag.Bool("spark", false, "run the tests of PySpark against Spark itself")
	record  = flag.Bool("record", false, "with -spark, write its answers into the cases")
	only    = flag.String("only", "*", "run only the tests of PySpark whose names match this `pattern`")
)

// TestPySpark runs testdata/pyspark with the real client.
func TestPySpark(t *testing.T) {
	tests := exec.CommandContext(t.Context(), "python", "-B", "-m", "unittest", "discover", "-k", *only)
	tests.Dir = filepath.Join("testdata", "pyspark")
	tests.Env = append(tests.Environ(), "TZ=UTC")
	if *onSpark {
		spark := sparktest.Start(t, "local[1]", append(sparktest.WithDelta(t),
			"spark.sql.session.timeZone=UTC", "spark.sql.shuffle.partitions=1")...)
		tests.Env = append(tests.Env, "SPARK_REMOTE=sc://"+spark.Endpoint, "ON_SPARK=1")
	} else {
		tests.Env = append(tests.Env, "SPARK_REMOTE="+serve(t, connect.ServerOptions{}))
	}
	if *onSpark && *record {
		tests.Env = append(tests.Env, "RECORD=1")
	}
	if said, err := tests.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

//go:build integration

// Package sparktest starts a real Spark Connect server for a test. It needs conda-forge's pyspark on the PATH.
package sparktest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TwoExecutors is the master of a cluster whose executors are processes of their own.
const TwoExecutors = "local-cluster[2,1,1024]"

// QuickStart trades the JVM's top speed for its time to start.
const QuickStart = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// Spark is a server on loopback, which ends with its test.
type Spark struct {
	Endpoint string // host and port
	PID      int
}

// Start returns once a server listens. Its master is TwoExecutors or, say, local[1], and each setting is KEY=VALUE.
func Start(t testing.TB, master string, settings ...string) Spark {
	t.Helper()
	endpoint := FreeEndpoint(t)
	dir := t.TempDir()
	_, port, _ := net.SplitHostPort(endpoint)
	arguments := []string{
		"--master", master, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer",
		"--driver-java-options", QuickStart,
	}
	for _, setting := range append([]string{
		"spark.connect.grpc.binding.address=127.0.0.1",
		"spark.connect.grpc.binding.port=" + port, "spark.driver.host=127.0.0.1",
		"spark.ui.enabled=false", "spark.executor.extraJavaOptions=" + QuickStart, "spark.locality.wait=0",
	}, settings...) {
		arguments = append(arguments, "--conf", setting)
	}

	spark := exec.CommandContext(t.Context(), "spark-submit", append(arguments, "spark-internal")...)
	spark.Dir = dir
	spark.Env = append(spark.Environ(), "SPARK_HOME="+Home(t), "SPARK_SCALA_VERSION=2.13",
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_WORKER_DIR="+dir, "SPARK_LOCAL_DIRS="+dir)
	Serve(t, spark, endpoint)
	return Spark{endpoint, spark.Process.Pid}
}

// Home returns the folder in which Spark is installed.
func Home(t testing.TB) string {
	t.Helper()
	home, err := exec.CommandContext(t.Context(), "find_spark_home.py").Output()
	check(t, err)
	return strings.TrimSpace(string(home))
}

// Jars returns, as a class path, those in the folder that a variable of the environment names.
func Jars(t testing.TB, variable string) string {
	t.Helper()
	jars, _ := filepath.Glob(filepath.Join(os.Getenv(variable), "*.jar"))
	if len(jars) == 0 {
		t.Fatalf("%s names no folder with jars. .ci/run shows how to fetch them.", variable)
	}
	return strings.Join(jars, string(os.PathListSeparator))
}

// WithDelta returns the settings that switch Delta Lake on. Its jars are in the folder that $DELTA_JARS names.
func WithDelta(t testing.TB) []string {
	t.Helper()
	return []string{
		"spark.driver.extraClassPath=" + Jars(t, "DELTA_JARS"),
		"spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
		"spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
		"spark.databricks.delta.snapshotPartitions=1",
		"spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled=false",
		"spark.sql.sources.parallelPartitionDiscovery.parallelism=1", // or VACUUM runs thousands of tasks
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

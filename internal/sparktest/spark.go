//go:build integration

// Package sparktest starts a real Spark Connect server for a test. It needs conda-forge's pyspark on the PATH.
package sparktest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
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
	home, err := exec.CommandContext(t.Context(), "find_spark_home.py").Output()
	check(t, err)
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	defer log.Close()

	spark := exec.CommandContext(t.Context(), "spark-submit", append(arguments, "spark-internal")...)
	spark.Dir = dir
	spark.Stdout = log
	spark.Stderr = log
	spark.Env = append(spark.Environ(), "SPARK_HOME="+strings.TrimSpace(string(home)), "SPARK_SCALA_VERSION=2.13",
		"SPARK_LOCAL_IP=127.0.0.1", "SPARK_WORKER_DIR="+dir, "SPARK_LOCAL_DIRS="+dir)
	spark.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that the executors end with it
	spark.Cancel = func() error { return syscall.Kill(-spark.Process.Pid, syscall.SIGKILL) }
	check(t, spark.Start())
	t.Cleanup(func() { _ = spark.Wait() })

	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", endpoint); err == nil {
			check(t, conn.Close())
			return Spark{endpoint, spark.Process.Pid}
		}
	}
	said, _ := os.ReadFile(log.Name())
	t.Fatalf("Spark did not start:\n%s", said)
	return Spark{}
}

// WithDelta returns the settings that switch Delta Lake on. Its jars are in the folder that $DELTA_JARS names.
func WithDelta(t testing.TB) []string {
	t.Helper()
	jars, _ := filepath.Glob(filepath.Join(os.Getenv("DELTA_JARS"), "delta-*.jar"))
	if len(jars) == 0 {
		t.Fatal("DELTA_JARS names no folder with Delta's jars. .ci/run shows how to fetch them.")
	}
	return []string{
		"spark.driver.extraClassPath=" + strings.Join(jars, string(os.PathListSeparator)),
		"spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
		"spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
		"spark.databricks.delta.snapshotPartitions=1",
		"spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled=false",
		"spark.sql.sources.parallelPartitionDiscovery.parallelism=1", // or VACUUM runs thousands of tasks
	}
}

// FreeEndpoint returns a port of loopback on which nothing listens.
func FreeEndpoint(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return listener.Addr().String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"matchbook/engine/backend"
)

// scans do little but read lineitem.
var scans = []query{
	commonQuery("keys", "SELECT max(l_orderkey), max(l_partkey), max(l_suppkey), max(l_linenumber) FROM lineitem"),
	commonQuery("decimals", "SELECT sum(l_quantity), sum(l_extendedprice), sum(l_discount), sum(l_tax) FROM lineitem"),
	commonQuery("dates", "SELECT max(l_shipdate), max(l_commitdate), max(l_receiptdate) FROM lineitem"),
	commonQuery("flags", `SELECT l_returnflag, l_linestatus, l_shipinstruct, l_shipmode, count(*) FROM lineitem
		GROUP BY ALL ORDER BY ALL`),
	commonQuery("comments", "SELECT count(*) FROM lineitem WHERE l_comment LIKE '%special%'"),
}

// orc times TPC-H's tables as ORC beside Parquet, as Matchbook and as Spark write each by default.
// Spark compresses ORC with zstd and Parquet with Snappy, so it also writes both with Snappy.
// Its files are kept with the generated data. To write them, spark-sql must be on the PATH.
func orc(ctx context.Context, o options) error {
	sources, err := tpchFiles(ctx, o)
	if err != nil {
		return err
	}
	ours, err := os.MkdirTemp("", "matchbook-orc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(ours)
	for _, writer := range []struct {
		name, folder string
		write        func(b pairBench, script []string) error
	}{
		{"matchbook", ours, writeByMatchbook},
		{"spark", filepath.Dir(sources[0]) + "-by-spark", writeBySpark},
		{"spark-snappy", filepath.Dir(sources[0]) + "-by-spark-snappy", writeSnappyBySpark},
	} {
		if !o.picks(writer.name) {
			continue
		}
		b := pairBench{options: o, ctx: ctx, folder: writer.folder}
		script, views := copiesOf(sources, writer.folder)
		if err := writer.write(b, script); err != nil {
			return err
		}
		fmt.Printf("%-16s%12s%12s%8s\n", "by "+writer.name, "ORC", "Parquet", "ratio")
		if err := b.raceFormats(views); err != nil {
			return err
		}
	}
	return nil
}

// copiesOf returns the statements that copy files into a folder in both formats, and by format those that name them.
func copiesOf(sources []string, folder string) (script []string, views map[string][]string) {
	views = map[string][]string{}
	for _, format := range []string{"orc", "parquet"} {
		for _, source := range sources {
			name := strings.TrimSuffix(filepath.Base(source), ".parquet")
			copied := filepath.Join(folder, format, name)
			const insert = "INSERT OVERWRITE DIRECTORY '%s' USING %s SELECT * FROM parquet.`%s`"
			script = append(script, fmt.Sprintf(insert, copied, format, source))
			const view = "CREATE TEMPORARY VIEW %s USING %s OPTIONS (path '%s')"
			views[format] = append(views[format], fmt.Sprintf(view, name, format, copied))
		}
	}
	return script, views
}

func writeByMatchbook(b pairBench, script []string) error {
	_, err := b.session(script...)
	return err
}

func writeBySpark(b pairBench, script []string) error {
	done := filepath.Join(b.folder, "_SUCCESS")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	spark := exec.CommandContext(b.ctx, "spark-sql", "--silent", "--master", "local[*]", "--driver-memory", "2g",
		"--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1",
		"--conf", "spark.sql.catalogImplementation=in-memory", "-e", strings.Join(script, ";"))
	spark.Dir = os.TempDir()
	if printed, err := spark.CombinedOutput(); err != nil {
		return fmt.Errorf("spark-sql: %w\n%s", err, printed)
	}
	return os.WriteFile(done, nil, 0o600)
}

func writeSnappyBySpark(b pairBench, script []string) error {
	return writeBySpark(b, append([]string{"SET spark.sql.orc.compression.codec = snappy"}, script...))
}

// raceFormats runs the scans, whose answers must agree, and then TPC-H's queries.
func (b pairBench) raceFormats(views map[string][]string) error {
	ofORC, err := b.session(views["orc"]...)
	if err != nil {
		return err
	}
	ofParquet, err := b.session(views["parquet"]...)
	if err != nil {
		return err
	}
	err = reportEach(scans, func(q query) ([2]time.Duration, error) {
		rows := (*backend.Result).TSV
		return b.bestOf(b.timed(ofORC, q.run.ours, rows), b.timed(ofParquet, q.run.ours, rows))
	})
	if err != nil {
		return err
	}
	return b.raceQueries(ofORC, ofParquet)
}

package bucket_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/backend"
)

func TestFilesFoldersAndGlobsAreRead(t *testing.T) {
	c := newCloud(t)
	c.put("logs/year=2024/month=1/a.csv", "n\n1\n2\n")
	c.put("logs/year=2024/month=2/a.csv", "n\n30\n")
	c.put("logs/year=2025/month=1/a.csv", "n\n400\n")
	c.put("logs/year=2025/", "")
	c.put("logs/year=2025_$folder$", "")
	c.put("logs/_SUCCESS", "")
	c.put("logs/_temporary/0/a.csv", "n\n5000\n")
	c.put("logs2/a.csv", "n\n60000\n")

	c.Expect("SELECT sum(n) FROM 's3://data/logs/year=2024/month=1/a.csv'", "3")
	c.Expect("SELECT year, sum(n) FROM 'S3A://data/logs/' GROUP BY year", "2024|33", "2025|400")
	c.Expect("SELECT sum(n) FROM 's3://data/logs/*/month=1/*.csv'", "403")
	c.Expect("SELECT sum(n) FROM 's3://data/logs/year=202{4,5}'", "433")
	c.Expect("SELECT sum(n) FROM 's3://data/logs/**/a.csv'", "433")
	c.Expect("SELECT DISTINCT _metadata.file_path FROM 's3://data/logs2'", "s3://data/logs2/a.csv")
	c.Exec("CREATE TABLE logs (n INT) USING csv OPTIONS (header true) PARTITIONED BY (year INT, month INT) " +
		"LOCATION 's3://data/logs'")
	c.Expect("SELECT sum(n) FROM logs WHERE month = 1", "403")
	c.Expect("SHOW PARTITIONS logs", "year=2024/month=1", "year=2024/month=2", "year=2025/month=1")
	c.ExpectError("FROM 's3://data/logs2/b.csv'", "PATH_NOT_FOUND", "s3://data/logs2/b.csv")
}

func TestAKeyThatNoPathCanNameIsNotPassedOver(t *testing.T) {
	c := newCloud(t)
	c.put("t/a.csv", "n\n1\n")
	c.put("t/b.csv", "n\n2\n")
	c.put("t/b.csv/c.csv", "n\n3\n")
	c.ExpectError("FROM 's3://data/t'", "s3://data/t/b.csv", "both an object and a folder")
}

func TestLargeFilesGiveTheirRowsUnderAnyMemoryLimit(t *testing.T) {
	c := newCloud(t)
	const rows = "SELECT id, md5(string(id)) AS text FROM range(400000)"
	want := c.Rows("SELECT sum(id), max(text) FROM (" + rows + ")")
	for _, name := range []string{"a.parquet", "a.csv", "a.jsonl.zst"} {
		c.export("s3://data/"+name, rows)
		for _, limit := range []string{"16m", "1g"} {
			reader := c.another()
			reader.Exec("SET matchbook.memory.limit = " + limit)
			reader.Expect("SELECT sum(id), max(text) FROM 's3://data/"+name+"'", want...)
		}
	}
}

func TestOnePartitionOfThousandsCostsFewRequests(t *testing.T) {
	c := newCloud(t)
	file := c.parquet("SELECT 7 AS n")
	for day := range 2000 {
		c.put(fmt.Sprintf("named/day=%d/part-0.parquet", day), file)
		c.put(fmt.Sprintf("bare/day=%d/000000_0", day), file)
	}
	c.Exec("CREATE TABLE t (n INT) USING parquet PARTITIONED BY (day INT) LOCATION 's3://data/named'")
	for _, table := range []string{"t", "parquet.`s3://data/named`", "'s3://data/named'", "'s3://data/bare'"} {
		if n := c.another().requestsOf("SELECT sum(n) FROM "+table+" WHERE day = 1234", "7"); n >= 20 {
			t.Errorf("%s took %d requests", table, n)
		}
	}
}

func TestAFileThatDiffersFromTheSampleStopsTheQuery(t *testing.T) {
	c := newCloud(t)
	file := c.parquet("SELECT 7 AS n")
	for day := 10; day < 60; day++ {
		c.put(fmt.Sprintf("t/day=%d/a.parquet", day), file)
	}
	c.put("t/day=11/a.parquet", c.parquet("SELECT 1 AS n, 'new' AS note"))
	c.put("t/day=12/a.parquet", c.parquet("SELECT 0.5D AS n"))
	c.Expect("SELECT * FROM 's3://data/t' WHERE day = 13", "7|13")
	c.ExpectError("SELECT * FROM 's3://data/t' WHERE day = 11", "day=11", "`note`")
	c.ExpectError("SELECT * FROM 's3://data/t' WHERE day = 12", "day=12", "DOUBLE")
	c.Expect("SELECT * FROM read_files('s3://data/t', mergeSchema => true) WHERE day IN (11, 12)", "1.0|new|11",
		"0.5|NULL|12")
}

func TestAFileIsFetchedOnceForEachVersion(t *testing.T) {
	c := newCloud(t)
	const query = "SELECT sum(n) FROM parquet.`s3://data/a.parquet`"
	c.put("a.parquet", c.parquet("SELECT 1 AS n"))
	c.Expect(query, "1")
	if n := c.requestsOf(query, "1"); n != 1 {
		t.Errorf("the second query took %d requests", n)
	}
	c.put("a.parquet", c.parquet("SELECT 2 AS n"))
	c.Expect(query, "2")
}

func TestTheTablesOfAJoinAreFetchedSideBySide(t *testing.T) {
	c := newCloud(t)
	for _, format := range []string{"parquet", "orc"} {
		for _, name := range []string{"a", "b"} {
			c.export("s3://data/"+name+"."+format, "SELECT id, sha2(string(id), 256) AS padding FROM range(20000)")
		}
		join := fmt.Sprintf("SELECT count(*) FROM 's3://data/a.%[1]s' JOIN 's3://data/b.%[1]s' USING (id)", format)
		c.Expect(join, "20000") // the footers are now known

		// No table's rows come until those of both have been asked for.
		var asked sync.WaitGroup
		asked.Add(2)
		ask := map[string]func(){"a": sync.OnceFunc(asked.Done), "b": sync.OnceFunc(asked.Done)}
		c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, format) {
				ask[path.Base(r.URL.Path)[:1]]()
				asked.Wait()
			}
			server.ServeHTTP(w, r)
		})
		c.another().Expect(join, "20000")
		c.s3.Intercept(nil)
	}
}

func TestAnalyzeShowsWhatAScanFetched(t *testing.T) {
	c := newCloud(t)
	c.put("a.parquet", c.parquet("SELECT id, md5(string(id)) AS wide FROM range(200000)"))
	question := backend.Question{SQL: "SELECT sum(id) FROM parquet.`s3://data/a.parquet`", Run: true}
	explanation, err := c.Session.Explain(c.Context(), question)
	c.Check(err)
	scan := explanation.Plans[len(explanation.Plans)-1].Root
	for len(scan.Children) > 0 {
		scan = scan.Children[0]
	}

	var mebibytes float64
	var requests int64
	counts := scan.Metrics.Counts
	_, err = fmt.Sscanf(counts[len(counts)-1], "fetched %f MiB in %d requests", &mebibytes, &requests)
	if err != nil || mebibytes > 4 || requests != c.s3.Requests.Load() { // the wide column alone has 6 MiB
		t.Errorf("after %d requests, it says %q", c.s3.Requests.Load(), counts)
	}
}

func TestOptionsReachAStoreButNoSecretReachesTheCatalog(t *testing.T) {
	c := newCloud(t)
	c.put("a.csv", "1\n")
	options := ""
	for key, value := range c.s3.Settings {
		options += fmt.Sprintf(", %s '%s'", key, value)
	}
	// Should the options be ignored, the session's own endpoint is one where nothing listens.
	c.Exec("SET fs.s3a.endpoint = http://127.0.0.1:1",
		"CREATE TEMPORARY VIEW v USING csv OPTIONS (path 's3://data/a.csv'"+options+")")
	c.Expect("FROM v", "1")
	c.ExpectError("CREATE TABLE t USING csv OPTIONS (path 's3://data/a.csv'"+options+")", "CREDENTIALS_IN_CATALOG")
	c.ExpectError("CREATE TABLE t (n INT) USING delta OPTIONS (path 's3://data/t'"+options+")",
		"CREDENTIALS_IN_CATALOG")
	c.ExpectError("CREATE VIEW w AS FROM csv.`s3://data/a.csv` WITH ("+options[1:]+")", "CREDENTIALS_IN_CATALOG")

	shown := strings.Join(append(c.Rows("SET"), c.Rows("DESCRIBE EXTENDED v")...), "\n")
	if strings.Contains(shown, "test-secret-key") || strings.Contains(shown, "test-access-key") {
		t.Errorf("it shows %s", shown)
	}
	for _, path := range []string{"s3://id:hush@data/a.csv", "abfss://c@a.dfs.core.windows.net/a.csv?sv=1&sig=hush"} {
		if err := c.Try("FROM '" + path + "'"); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v", path, err)
		}
	}
}

func TestPathsAreCompleted(t *testing.T) {
	c := newCloud(t)
	for _, key := range []string{"sales/2024/a.csv", "sales/20.csv", "sales/other.csv"} {
		c.put(key, "1")
	}
	names, err := c.Session.Names(c.Context())
	c.Check(err)
	if got := names.Remote(c.Context(), "s3://data/sales/", "20"); fmt.Sprint(got) != "[20.csv 2024/]" {
		t.Errorf("it offers %q", got)
	}
}

func TestAFooterThatIsKeptLendsNoOtherSessionsStore(t *testing.T) {
	first, second := newCloud(t), newCloud(t)
	file := first.parquet("SELECT id FROM range(100000)")
	first.put("a.parquet", file)
	first.Expect("SELECT count(*) FROM 's3://data/a.parquet'", "100000")
	first.s3.Intercept(refusing(http.StatusForbidden, "ExpiredToken"))
	second.put("a.parquet", file)
	second.Expect("SELECT sum(id) FROM 's3://data/a.parquet'", "4999950000")
}

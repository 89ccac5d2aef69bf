package bucket_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const (
	lake       = "delta.`s3://data/t`"
	createLake = "CREATE TABLE " + lake + " USING delta PARTITIONED BY (p) AS SELECT id, id % 3 AS p FROM range(6)"
)

func TestADeltaTableLivesInABucket(t *testing.T) {
	c := newCloud(t, createLake,
		"ALTER TABLE "+lake+" SET TBLPROPERTIES (delta.enableDeletionVectors = true, delta.checkpointInterval = 2)",
		"DELETE FROM "+lake+" WHERE id = 1",
		"MERGE INTO "+lake+" t USING (SELECT 2 AS id UNION SELECT 9) s ON t.id = s.id "+
			"WHEN MATCHED THEN UPDATE SET id = 20 WHEN NOT MATCHED THEN INSERT (id, p) VALUES (s.id, 7)",
		"OPTIMIZE "+lake)
	c.another().Expect("SELECT sum(id), count(*) FROM 's3a://data/t'", "41|6")
	c.Expect("SELECT sum(id) FROM "+lake+" VERSION AS OF 0", "15")

	c.Exec("CREATE TABLE delta.`s3://data/copy` DEEP CLONE "+lake,
		"SET spark.databricks.delta.retentionDurationCheck.enabled = false", "VACUUM "+lake+" RETAIN 0 HOURS")
	c.another().Expect("SELECT sum(id) FROM "+lake, "41")
	c.another().Expect("SELECT sum(id) FROM delta.`s3://data/copy`", "41")
	c.another().ExpectError("SELECT sum(id) FROM "+lake+" VERSION AS OF 0", "FILE_NOT_EXIST")
}

func TestVacuumKnowsAFileUnderAnotherScheme(t *testing.T) {
	c := newCloud(t, "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
		"CREATE TABLE "+lake+" (id BIGINT) USING delta")
	file := c.parquet("SELECT 5L AS id")
	c.put("t/a.parquet", file)
	c.put("t/_delta_log/00000000000000000001.json", `{"add":{"path":"s3a://data/t/a.parquet","partitionValues":{},`+
		`"size":`+strconv.Itoa(len(file))+`,"modificationTime":1,"dataChange":true}}`)
	c.Exec("VACUUM " + lake + " RETAIN 0 HOURS")
	c.Expect("FROM "+lake, "5")
}

func TestADatabaseInABucketHasManagedTables(t *testing.T) {
	c := newCloud(t, "CREATE DATABASE d LOCATION 's3://data/d'", "CREATE TABLE d.t USING delta AS SELECT 1 AS n",
		"CREATE TABLE d.plain USING parquet AS SELECT 2 AS n", "CONVERT TO DELTA d.plain", "UPDATE d.plain SET n = 3")
	c.ExpectError("ALTER TABLE d.t RENAME TO d.u", "NOT_IMPLEMENTED")
	c.Expect("FROM d.t UNION ALL FROM d.plain", "1", "3")
	c.Exec("DROP DATABASE d CASCADE")
	c.expectKeys()
}

func TestWritersDoNotOverwriteEachOthersCommits(t *testing.T) {
	c := newCloud(t, createLake)
	var writers sync.WaitGroup
	for range 4 {
		writer := c.another()
		writers.Go(func() {
			for range 5 {
				if err := writer.Try("INSERT INTO " + lake + " VALUES (100, 1)"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	c.Expect("SELECT sum(id) FROM "+lake, "2015")
}

func TestACommitWhoseAnswerIsLostHappensOnce(t *testing.T) {
	c := newCloud(t, createLake)
	c.s3.Intercept(when(http.MethodPut, "1.json", 1, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		refuse(w, http.StatusInternalServerError, "InternalError")
	}))
	c.Exec("INSERT INTO " + lake + " VALUES (100, 1)")
	c.Expect("SELECT sum(id) FROM "+lake, "115")
}

func TestAServerThatIgnoresConditionsGetsNoCommit(t *testing.T) {
	c := newCloud(t, createLake)
	c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("If-None-Match")
		server.ServeHTTP(w, r)
	})
	c.another().ExpectError("INSERT INTO "+lake+" VALUES (100, 1)", "NOT_IMPLEMENTED", "conditional puts")
	c.Expect("SELECT sum(id) FROM "+lake, "15")
}

func TestAWriteThatFailsLeavesNothing(t *testing.T) {
	c := newCloud(t, createLake)
	before := c.s3.Keys()
	var begun, aborted atomic.Int64
	c.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch query := r.URL.Query(); {
		case query.Has("uploads"):
			begun.Add(1)
		case r.Method == http.MethodDelete && query.Has("uploadId"):
			aborted.Add(1)
		case query.Get("partNumber") == "2" || r.Method == http.MethodPut && strings.Contains(r.URL.Path, "p=2"):
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		server.ServeHTTP(w, r)
	})

	c.ExpectError("INSERT INTO "+lake+" SELECT id, id % 3 FROM range(9)", "STORE_ACCESS_DENIED")
	_, err := c.Session.Export(c.Context(), "SELECT repeat('x', 99) FROM range(300000)", "s3://data/a.csv", false)
	if err == nil || begun.Load() != 1 || aborted.Load() != 1 {
		t.Errorf("the export gave %v, and began %d uploads and aborted %d", err, begun.Load(), aborted.Load())
	}
	c.expectKeys(before...)
}

func TestAnExportReplacesAnObjectOnlyIfAsked(t *testing.T) {
	c := newCloud(t)
	c.export("s3://data/a.csv", "SELECT 1 AS n")
	_, err := c.Session.Export(c.Context(), "SELECT 2 AS n", "s3://data/a.csv", false)
	if err == nil || !strings.Contains(err.Error(), "PATH_ALREADY_EXISTS") {
		t.Errorf("it gave %v", err)
	}
	c.Expect("FROM 's3://data/a.csv'", "1")
	c.expectKeys("a.csv")
}

func TestPlainFilesChangeOnlyByOneNewFile(t *testing.T) {
	c := newCloud(t,
		"CREATE TABLE flat USING parquet LOCATION 's3://data/flat' AS SELECT 1 AS n", "INSERT INTO flat VALUES (2)",
		"CREATE TABLE days (n INT) USING csv PARTITIONED BY (day INT) LOCATION 's3://data/days'",
		"INSERT INTO days PARTITION (day = 1) VALUES (3)", "INSERT OVERWRITE days PARTITION (day = 2) VALUES (4)",
		"INSERT OVERWRITE DIRECTORY 's3://data/out' USING json SELECT 5 AS n")
	before := c.s3.Keys()
	for _, sql := range []string{
		"INSERT OVERWRITE flat VALUES (0)", "INSERT INTO days VALUES (0, 1), (0, 3)",
		"INSERT OVERWRITE days PARTITION (day = 1) VALUES (0)", "ALTER TABLE days DROP PARTITION (day = 1)",
		"INSERT OVERWRITE DIRECTORY 's3://data/out' USING json SELECT 0 AS n",
		"CREATE OR REPLACE TABLE flat USING parquet LOCATION 's3://data/flat' AS SELECT 0 AS n",
		"CREATE TABLE more USING parquet PARTITIONED BY (p) LOCATION 's3://data/more' AS SELECT 0 AS n, 0 AS p",
	} {
		c.ExpectError(sql, "NOT_IMPLEMENTED")
	}
	c.ExpectError("INSERT INTO flat SELECT int(1 / (9 - id)) FROM range(10)", "DIVIDE_BY_ZERO")
	c.expectKeys(before...)
	c.Expect("FROM flat UNION ALL SELECT n FROM days UNION ALL FROM json.`s3://data/out`", "1", "2", "3", "4", "5")
}

func TestATableIsClonedAndLoadedAcrossStores(t *testing.T) {
	c := newCloud(t, createLake, "CREATE TABLE near SHALLOW CLONE "+lake, "DELETE FROM near WHERE id = 5")
	c.put("new/a b.csv", "id,p\n70,1\n")
	for _, path := range []string{"s3://data/new", "s3a://data/new"} { // which is one folder
		c.Exec("COPY INTO near FROM '" + path + "' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')")
	}
	c.Expect("SELECT sum(id) FROM near", "80")

	c.Exec("CREATE TABLE text (line STRING) STORED AS TEXTFILE", "LOAD DATA INPATH 's3://data/new' INTO TABLE text")
	c.Expect("FROM text", "id,p", "70,1")
	c.ExpectError("FROM 's3://data/new'", "PATH_NOT_FOUND")
}

package stream_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"matchbook/internal/cloudtest"
)

func withBucket(t *testing.T) (inbox, *cloudtest.Fake) {
	s3 := cloudtest.StartFake(t)
	in := newInbox(t, "")
	for key, value := range s3.Settings {
		in.sql("SET " + key + "=" + value)
	}
	return in, s3
}

func TestObjectsAreDownloadedOnce(t *testing.T) {
	in, s3 := withBucket(t)
	var downloads atomic.Int64
	s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".csv") {
			downloads.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	load := func(rows string, objects ...string) {
		t.Helper()
		for _, object := range objects {
			key, content, _ := strings.Cut(object, ": ")
			in.check(s3.Put("in/"+key, []byte(content)))
		}
		in.once(loadInbox)
		in.equal(in.rows("out"), rows)
	}
	in.sql("ALTER STREAM s SET LOCATION '" + s3.Root + "/in'")
	load("1a 2b", "a.csv: 1,a\n", "b.csv: 2,b")
	load("1a 2b 3c", "c.csv: 3,c\n")
	in.equal(fmt.Sprint(downloads.Load()), "3")
	load("1a 2b 3c 4d 5e", "a.csv: 1,a\n4,d\n", "b.csv: 2,b", "c.csv: 5,e\n")

	const told = "SELECT id, _metadata FROM %s read_files('s3://data/in', schema => 'id INT, word STRING')"
	in.equal(in.once(fmt.Sprintf(told, "STREAM")), in.sql(fmt.Sprintf(told, "")))
}

func TestAQueryMayHaveTheSettingsOfItsStore(t *testing.T) {
	s3 := cloudtest.StartFake(t)
	options := "maxFilesPerTrigger 1"
	for key, value := range s3.Settings {
		options += fmt.Sprintf(", '%s' '%s'", key, value)
	}
	in := newInbox(t, "")
	in.sql("ALTER STREAM s SET LOCATION '" + s3.Root + "/in'")
	in.start("FROM STREAM s WITH (" + options + ")")
	in.check(s3.Put("in/a", []byte("1,a")))
	in.eventually("1\ta")
}

func TestTablesInABucketThatIsBrieflyAway(t *testing.T) {
	for _, format := range []string{"delta", "parquet"} {
		in, s3 := withBucket(t)
		in.sql("CREATE TABLE t (n INT) USING "+format+" LOCATION '"+s3.Root+"/t'", "INSERT INTO t VALUES (1)")
		in.start("SELECT sum(n) FROM STREAM t")
		in.eventually("1")
		s3.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusForbidden)
		})
		in.awaitFailure("s3://data/t")
		s3.Intercept(nil)
		in.sql("INSERT INTO t VALUES (2)")
		in.eventually("3")
	}
}

func TestADeltaTableInABucketKeepsAQuerysState(t *testing.T) {
	u, s3 := withAccounts(t), cloudtest.StartFake(t)
	for key, value := range s3.Settings {
		u.sql("SET " + key + "=" + value)
	}
	u.sql("CREATE TABLE out (k BIGINT, s STRING) USING delta LOCATION '" + s3.Root + "/out'")
	for _, to := range []int{1000, 1500} {
		u.send(0, to, 2000)
		u.once("INSERT INTO out SELECT DISTINCT k, s FROM sent")
		u.equal(u.sql("SELECT count(*) FROM out"), fmt.Sprint(to))
	}
}

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"matchbook/engine/sqlerr"
	"matchbook/engine/test/laketest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAFileIsReadInRangesOrWhole(t *testing.T) {
	l := laketest.New(t)
	_, err := l.Session.Export(t.Context(), "SELECT id, md5(string(id)) FROM range(100000)", l.Path("a.parquet"), false)
	l.Check(err)
	content := l.Read("a.parquet")
	var sent atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/ranges/a b.parquet":
			http.ServeContent(counting{w, &sent}, r, "", time.Unix(1e9, 0), strings.NewReader(content))
		case "/unversioned/a.parquet":
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		case "/whole":
			_, _ = w.Write([]byte(content))
		case "/moved.parquet":
			http.Redirect(w, r, "/whole", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})

	for _, path := range []string{"/ranges/a%20b.parquet", "/unversioned/a.parquet", "/whole", "/moved.parquet"} {
		l.Expect("SELECT sum(id) FROM '"+address+path+"'", "4999950000")
	}
	if sent.Load() > int64(len(content))/2 {
		t.Errorf("one column took %d bytes of %d", sent.Load(), len(content))
	}
	l.ExpectError("FROM '"+address+"/none.csv'", "PATH_NOT_FOUND")
	_, err = l.Session.Export(t.Context(), "SELECT 1", address+"/a.csv", true)
	if err == nil || sqlerr.From(err).Class != sqlerr.NotImplementedClass {
		t.Errorf("an export gave %v", err)
	}
}

type counting struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (c counting) Write(content []byte) (int, error) {
	c.sent.Add(int64(len(content)))
	return c.ResponseWriter.Write(content)
}

func TestAChangeWithinTheSameSecondIsSeen(t *testing.T) {
	var n atomic.Int64
	modified := time.Now()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", modified.UTC().Format(http.TimeFormat))
		http.ServeContent(w, r, "", modified, strings.NewReader(fmt.Sprintf("n\n%d\n", n.Load())))
	})
	l := laketest.New(t)
	l.Expect("FROM '"+address+"/a.csv'", "0")
	n.Add(1)
	l.Expect("FROM '"+address+"/a.csv'", "1")
}

func TestASignatureIsSentAndNeverShownOrStored(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Get("X-Amz-Signature") != "hush":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/broken.csv":
			_, _ = fmt.Fprint(w, "\x1f\x8b\x00\xff\n")
		default:
			_, _ = fmt.Fprintf(w, "year\n%s\n", r.URL.Query().Get("year"))
		}
	})
	signed := func(name, query string) string { return "'" + address + name + "?X-Amz-Signature=hush" + query + "'" }
	l := laketest.New(t, "CREATE TEMPORARY VIEW v AS FROM "+signed("/a.csv", "&year=1"),
		"CREATE TABLE $t USING delta AS SELECT 1 AS year",
		"DELETE FROM $t WHERE year IN (FROM "+signed("/a.csv", "&year=1")+")")
	l.Expect("FROM v UNION ALL FROM "+signed("/a.csv", "&year=2"), "1", "2")

	var shown []string
	for _, sql := range []string{
		"EXPLAIN EXTENDED FROM " + signed("/a.csv", "&year=1"), "DESCRIBE EXTENDED v", "DESCRIBE HISTORY $t",
		"SELECT input_file_name(), _metadata FROM " + signed("/a.csv", "&year=1"),
	} {
		shown = append(shown, l.Rows(sql)...)
	}
	for sql, class := range map[string]string{
		"FROM " + signed("/a.csv", "not"):                                 "STORE_ACCESS_DENIED",
		"FROM " + signed("/broken.csv", ""):                               "FAILED_READ_FILE",
		"COPY INTO $t FROM " + signed("/a.csv", "") + " FILEFORMAT = CSV": "NOT_IMPLEMENTED",
		"FROM 'http://me:hush@127.0.0.1:1/a.csv?sig=hush'":                "STORE_UNAVAILABLE",
		"CREATE VIEW w AS FROM " + signed("/a.csv", "&year=1"):            "CREDENTIALS_IN_CATALOG",
		"CREATE TABLE t USING csv LOCATION " + signed("/a.csv", ""):       "CREDENTIALS_IN_CATALOG",
		"CREATE DATABASE d LOCATION " + signed("/a.csv", "&year=1"):       "CREDENTIALS_IN_CATALOG",
	} {
		l.ExpectError(sql, class)
		failure := sqlerr.From(l.Try(sql))
		shown = append(shown, failure.Message, failure.Hint)
	}
	for _, text := range shown {
		if strings.Contains(text, "hush") {
			t.Errorf("it shows %s", text)
		}
	}
}

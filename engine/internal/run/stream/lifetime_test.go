package stream_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
)

// startAndCancel starts a query, and then cancels the context of the statement that did, as a kernel does.
func (u user) startAndCancel(name, sql string) {
	u.Helper()
	ctx, cancel := context.WithCancel(u.Context())
	defer cancel()
	u.must(u.Stream(ctx, name, strings.ReplaceAll(sql, "DIR", u.dir), false))
}

func TestAQueryOverFilesOutlivesItsStatement(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("in/a.csv", "1\n")
	u.append("names.csv", "n,name\n1,one\n")
	u.sql("CREATE STREAM s (n INT) USING csv OPTIONS (path 'DIR/in')",
		"CREATE TABLE prices USING parquet AS SELECT 1 AS n, 10 AS price",
		"CREATE VIEW priced AS SELECT * FROM s JOIN prices USING (n)",
		"CREATE TABLE out (n INT, price INT, name STRING) USING parquet PARTITIONED BY (name)")
	const joined = "SELECT * FROM priced JOIN 'DIR/names.csv' USING (n) WHERE n IN (SELECT n FROM prices)"
	u.startAndCancel("q", joined)
	u.startAndCancel("filling", "INSERT INTO out "+joined)

	u.sql("INSERT INTO prices VALUES (2, 20)")
	u.append("names.csv", "2,two\n")
	u.append("in/a.csv", "2\n")
	const want = "1\t10\tone\n2\t20\ttwo"
	u.eventually(want)
	u.await("the inserted rows", func() bool { return u.sql("TABLE out") == want })
}

func TestAQueryOverKafkaOutlivesItsStatement(t *testing.T) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	u.sql("CREATE STREAM s (n INT)" + k.using(""))
	u.startAndCancel("q", "TABLE s")

	k.send(`{"n": 1}`)
	u.eventually("1")
}

func TestAQueryOverASocketOutlivesItsStatement(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	u := newUser(t, t.TempDir())
	port := server.Addr().(*net.TCPAddr).Port
	u.sql(fmt.Sprintf("CREATE STREAM s USING socket OPTIONS (host '127.0.0.1', port %d)", port))
	u.startAndCancel("q", "SELECT count(*) FROM s")

	connection, err := server.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	if _, err := connection.Write([]byte(strings.Repeat("line\n", 100))); err != nil {
		t.Fatal(err)
	}
	u.eventually("100")
}

func TestALimitAtTheTopEndsTheQuery(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("in/a.csv", "1\n1\n1\n")
	u.sql("CREATE STREAM s (n INT) USING csv OPTIONS (path 'DIR/in')",
		"CREATE TABLE out (n BIGINT, c CHAR(2), p INT) USING parquet PARTITIONED BY (p)")
	for i, sql := range []string{
		"TABLE s LIMIT 2",
		"WITH w AS (TABLE s) TABLE w LIMIT 2",
		"INSERT INTO out SELECT n, 'a', n FROM s LIMIT 2",
		"INSERT INTO out PARTITION (p = 2) (n) TABLE s LIMIT 2",
		"INSERT INTO out BY NAME SELECT 3 AS p, n FROM s LIMIT 2",
		"INSERT INTO out WITH w AS (TABLE s) SELECT n, 'a', 4 FROM w LIMIT 2",
		"WITH w AS (TABLE s) INSERT INTO out SELECT n, 'a', 5 FROM w LIMIT 2",
	} {
		name := fmt.Sprint("q", i)
		u.startAndCancel(name, sql)
		u.await("the end of "+sql, func() bool { return u.status(name, "status") == "finished" })
	}
	u.equal(u.sql("SELECT p, count(*) FROM out GROUP BY p"), "1\t2\n2\t2\n3\t2\n4\t2\n5\t2")
}

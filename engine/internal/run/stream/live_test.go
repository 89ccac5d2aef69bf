package stream_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestWhatReadsALiveResultFollowsIt(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("in/a.csv", "1\n")
	u.sql("CREATE STREAM numbers (n INT) USING csv OPTIONS (path 'DIR/in')",
		"CREATE STREAM asked (n INT) USING csv OPTIONS (path 'DIR/asked')")
	u.start("SELECT sum(n) AS total FROM numbers")
	u.eventually("1")
	u.sql("CREATE TEMP VIEW viewed AS TABLE q")
	u.must(u.Pin(u.Context(), "pinned", "SELECT total * 2 FROM q"))
	u.must(u.Stream(u.Context(), "joined", "SELECT n, total FROM asked, q", false))

	u.append("in/b.csv", "4\n")
	u.eventually("5")
	u.equal(u.sql("TABLE viewed"), "5")
	u.equal(u.sql("TABLE pinned"), "10")
	u.append("asked/a.csv", "7\n")
	u.await("the joined row", func() bool { return u.sql("TABLE joined") != "" })
	u.equal(u.sql("TABLE joined"), "7\t5")

	u.once("SELECT avg(n) AS total FROM numbers")
	u.equal(u.sql("TABLE viewed"), "2.5")
	u.equal(u.sql("TABLE pinned"), "5.0")
}

func TestAQueryStopsWhenAJoinedFileOutgrowsItsTypes(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("prices.csv", "id,price\n1,10\n")
	u.sql("CREATE STREAM sold (id INT) USING csv OPTIONS (path 'DIR/in')")
	u.start("SELECT price FROM sold JOIN '" + u.dir + "/prices.csv' USING (id)")
	u.append("prices.csv", "2,20\n")
	u.append("in/a.csv", "2\n")
	u.eventually("20")
	u.append("prices.csv", "3,0.75\n")
	u.append("in/a.csv", "3\n")
	u.await("the failure", func() bool {
		return strings.Contains(u.status("q", "problem"), "no longer has the column `price`")
	})
}

func TestAQueryThatIsStoppedInABacklogReportsWhatItHolds(t *testing.T) {
	u := newUser(t, t.TempDir())
	for i := range 150 {
		u.append(fmt.Sprintf("in/%03d.csv", i), strings.Repeat("1\n", 3000))
	}
	u.sql("CREATE STREAM s (n INT) USING csv OPTIONS (path 'DIR/in', maxFilesPerTrigger 1)")
	for round := range 8 {
		table := fmt.Sprint("t", round)
		u.sql("CREATE TABLE " + table + " (n INT)")
		for query, count := range map[string]string{
			"SELECT count(*) FROM s":            "TABLE q",
			"TABLE s":                           "SELECT count(*) FROM q",
			"INSERT INTO " + table + " TABLE s": "SELECT count(*) FROM " + table,
		} {
			u.start(query)
			time.Sleep(time.Duration(round*round) * 5 * time.Millisecond)
			u.must(u.Stop(t.Context(), "q"))
			u.equal(u.sql(count), u.status("q", "rows"))
		}
	}
}

func TestAFailedBatchIsNotReportedAsRead(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.append("in/a.csv", "2\n1\n")
	u.append("in/b.csv", "1\n0\n")
	u.sql("CREATE STREAM s (n INT) USING csv OPTIONS (path 'DIR/in', maxFilesPerTrigger 1)", "CREATE TABLE t (n INT)")
	u.refuses("DIVIDE_BY_ZERO", "q", "INSERT INTO t SELECT 2 DIV n FROM s")
	u.equal(u.sql("TABLE t")+" "+u.status("q", "rows"), "1\n2 2")
}

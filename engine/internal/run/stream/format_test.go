package stream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// everyOperator has each kind of state, and keys of many types.
const everyOperator = `INSERT INTO out
	SELECT 'distinct', k || s FROM (
		SELECT DISTINCT k, s COLLATE UNICODE_CI AS s, v, array(k * 1D), named_struct('d', date(ts)) FROM events)
	UNION ALL SELECT 'group', concat_ws(' ', k, count(DISTINCT s), sum(v), collect_list(s), max_by(s, ts), median(k))
		FROM events GROUP BY window(ts, '1 minute'), k
	UNION ALL SELECT 'session', k || ' ' || count(*) FROM events GROUP BY session_window(ts, '20 seconds'), k
	UNION ALL SELECT 'outer', concat_ws(' ', a.s, b.s) FROM events a FULL JOIN events b
		ON a.k = b.k AND b.ts > a.ts AND b.ts < a.ts + INTERVAL 30 SECONDS
	UNION ALL SELECT 'semi', s FROM events a SEMI JOIN events b
		ON a.k = b.k AND b.ts > a.ts AND b.ts < a.ts + INTERVAL 30 SECONDS
	UNION ALL (SELECT 'limit', s FROM events LIMIT 4)`

// The fixtures were written after the rows of withFixtureStream.
func TestEveryOperatorResumesFromEachFormat(t *testing.T) {
	for _, format := range []int{1, 3} {
		u := withFixtureStream(t)
		u.sql("CREATE OR REPLACE TABLE out (operator STRING, result STRING)")
		fixture := fmt.Sprintf("operators%d.json", format)
		if format == 1 {
			u.installCheckpoint(fixture)
		} else {
			u.installBatch(fixture)
		}
		u.once(everyOperator)
		u.append("in/a.csv", "2025-01-01 00:01:25,2,2.50,B\n2025-01-01 00:01:26,2,1.00,b\n2025-01-01 00:09:00,0,0,z\n")
		u.once(everyOperator)
		u.equal(u.sql("SELECT operator, sort_array(collect_list(result)) FROM out GROUP BY ALL"), strings.Join([]string{
			`distinct	["0z","2b"]`,
			`group	["2 2 6.00 b B b b 2.0","4 1 3.25 c c 4.0"]`,
			`limit	["B"]`,
			`outer	["B b","b","b B","b b","c","c"]`,
			`semi	["B","b"]`,
			`session	["2 3","4 1"]`,
		}, "\n"))
	}
}

// installBatch is installCheckpoint for format 3.
func (u user) installBatch(fixture string) {
	content, err := os.ReadFile(filepath.Join("testdata", fixture))
	if err != nil {
		u.Fatal(err)
	}
	u.append("warehouse/out/_stream-q.json", `{"version":3,"batch":7}`)
	u.append("warehouse/out/_stream-q/7.json", strings.ReplaceAll(string(content), "DIR", u.dir))
}

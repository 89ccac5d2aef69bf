package estimate_test

import (
	"strconv"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func TestEstimatesAreNearTheTruthOnUniformData(t *testing.T) {
	const tolerance = 1.5
	s := sqltest.Open(t, sqltest.Default)
	for _, sql := range []string{
		"CREATE TABLE day USING parquet AS SELECT id AS day, id DIV 100 AS season FROM range(5000)",
		"CREATE TABLE item USING parquet AS SELECT id AS item, id % 7 AS kind FROM range(1009)",
		"CREATE TABLE sale USING parquet AS " +
			"SELECT 1000 + id % 500 AS day, id % 1009 AS item, nullif(id % 4, 0) AS qty FROM range(40000)",
	} {
		if _, err := s.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(err)
		}
	}
	for _, sql := range []string{
		"SELECT * FROM sale WHERE day BETWEEN 1100 AND 1149",
		"SELECT * FROM sale WHERE qty IS NULL",
		"SELECT * FROM sale WHERE qty IN (1, 2) AND item % 10 = 3",
		"SELECT DISTINCT qty, day FROM (SELECT item AS day, qty FROM sale WHERE qty = 1 OR qty = 2)",
		"SELECT * FROM sale JOIN item USING (item) WHERE kind = 3",
		"SELECT * FROM sale JOIN day USING (day) WHERE season = 11", // the sales cover a tenth of the calendar
		"SELECT * FROM sale WHERE item NOT IN (SELECT item FROM item WHERE kind = 3 AND item IS NOT NULL) OR qty > 0",
		"SELECT * FROM sale ANTI JOIN (SELECT * FROM item WHERE kind > 1) USING (item)",
		"SELECT * FROM day LEFT JOIN (SELECT DISTINCT day AS sold FROM sale) ON day = sold WHERE sold IS NULL",
	} {
		e, err := s.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Optimized})
		if err != nil {
			t.Fatal(err)
		}
		actual, _ := strconv.ParseFloat(sqltest.Answer(t, s, "SELECT count(*) FROM ("+sql+")")[0], 64)
		estimate := e.Plans[backend.Optimized].Root.Estimate.Rows
		if estimate > actual*tolerance || estimate < actual/tolerance {
			t.Errorf("%s gives %.0f rows, and is estimated at %.0f", sql, actual, estimate)
		}
	}
}

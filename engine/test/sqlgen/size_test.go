package sqlgen

import "testing"

func TestRowBoundCountsEachUseOfACTE(t *testing.T) {
	union := sql(reading("a", 5), " UNION ALL ", reading("b", 7))
	union.isSetOperation = true
	use := reading("c", union.rowBound())
	q := sql("WITH c AS (", define(union), ") SELECT * FROM ", list{use, use, reading("empty", 0)})
	if got := q.rowBound(); got != 144 {
		t.Errorf("the bound of %s is %g, want 144", q, got)
	}
}

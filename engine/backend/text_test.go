package backend_test

import (
	"testing"

	"matchbook/engine"
	"matchbook/engine/backend"
)

func query(t *testing.T, sql string) *backend.Result {
	t.Helper()
	session, err := engine.NewSession(map[string]string{"spark.sql.session.timeZone": "Asia/Tokyo"})
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.Execute(t.Context(), backend.Request{SQL: sql})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestVectorsAndArrowGiveTheSameText(t *testing.T) {
	result := query(t, `SELECT id % 2 = 0, tinyint(id % 100), id / 3, float(id), id * 1.25,
		id * 12345678901234567890.123456789, 'é' || id, binary(string(id)), 'constant', NULL, string(NULL),
		date_from_unix_date(id), timestamp_seconds(id), timestamp_seconds(id)::TIMESTAMP_NTZ,
		make_ym_interval(0, int(id)), make_dt_interval(int(id)), make_interval(1, int(id)),
		parse_json(string(id)), array(id, NULL), map('k', array(id)), if(id > 9, struct(id, parse_json('[1]')), NULL)
		FROM (SELECT nullif(id, 7) AS id FROM range(5000))`)
	asArrow := &backend.Result{Columns: result.Columns, Batches: result.Batches, Zone: result.Zone}
	if got, want := result.TSV(), asArrow.TSV(); got != want || result.Len() != 5000 {
		t.Errorf("of %d rows, the vectors give\n%.500s\nand Arrow gives\n%.500s", result.Len(), got, want)
	}
}

func TestTextFollowsBatchesThatAProgramHasChanged(t *testing.T) {
	result := query(t, "VALUES 1, 2, 3")
	result.Batches[0] = result.Batches[0].NewSlice(1, 2)
	if got := result.TSV(); got != "2" {
		t.Errorf("got %q", got)
	}
}

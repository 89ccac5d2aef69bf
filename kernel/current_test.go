package kernel

import "testing"

func TestWhatIsDefinedOverAFileFollowsItsColumns(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.write("fees.csv", "fee,count\n10,1\n20,2\n")
	d.run(`%cache pinned SELECT * FROM 'fees.csv';
		CACHE TABLE cached AS SELECT * FROM read_files('fees.csv');
		CREATE TEMP VIEW passing AS FROM 'fees.csv';
		CREATE VIEW lasting AS SELECT * FROM 'fees.csv';
		CREATE VIEW above AS SELECT * FROM lasting;
		CREATE VIEW renamed (price, n) AS SELECT * FROM 'fees.csv';
		CREATE VIEW bound WITH SCHEMA BINDING AS SELECT * FROM 'fees.csv';
		CREATE FUNCTION total() RETURN SELECT sum(fee) FROM 'fees.csv';
		CREATE FUNCTION every_fee() RETURNS TABLE RETURN SELECT * FROM 'fees.csv'`)

	d.write("fees.csv", "count,fee,note\n1,10,a\n2,20.25,b\n")
	d.expectPart("%cache", "fees.csv is new or changed")
	for _, name := range []string{"pinned", "cached", "passing", "lasting", "above", "every_fee()"} {
		d.expect("SELECT double(sum(fee)), sum(count), max(note) FROM "+name, "30.25\t3\tb")
	}

	d.expect("SELECT double(sum(price)), sum(n) FROM renamed", "30.25\t3")
	d.expect("SELECT double(total())", "30.25")
	d.expect("SHOW COLUMNS IN lasting", "count", "fee", "note")
	d.expectPart("SHOW CREATE TABLE renamed", "WITH SCHEMA TYPE EVOLUTION")
	d.expectFailure("TABLE bound", "CANNOT_UP_CAST_DATATYPE")
}

func TestALargeResultFollowsItsFile(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.write("rate.csv", "rate\n1\n")
	d.run("SET matchbook.display.format = rich; SELECT rate FROM 'rate.csv', range(200000)")
	d.write("rate.csv", "rate\n1.5\n")
	d.expect("SET matchbook.display.format = tsv; SELECT double(sum(rate)) FROM _1", "300000.0")
}

func TestAPinTakesTheTypesOfWhatItReads(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("DECLARE share = 1; %cache p SELECT share + 1 AS n; CREATE TEMP VIEW above AS TABLE p")
	d.expect("DECLARE OR REPLACE share = 0.5; TABLE above", "1.5")
}

func TestAViewKeepsAColumnThatIsNamedAfterAVariablesValue(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("DECLARE step = 1; CREATE TEMP VIEW v AS SELECT step * 2; SET VAR step = 4; TABLE v", "8")
}

func TestAVolatilePinChangesOnlyWithWhatItReads(t *testing.T) {
	for _, volatile := range []string{
		"now()", "current_date()", "unix_timestamp()", "rand()",
		"uuid()", "shuffle(sequence(1, 50))", "uniform(0, 1e9)",
		"(SELECT sum(id) FROM (FROM range(1000)) TABLESAMPLE (50 PERCENT))",
	} {
		d := newTestSession(t, "tsv")
		d.run("DECLARE floor = 1.5; CREATE TEMP FUNCTION scaled(x DOUBLE) RETURN x * 2; " +
			"%cache p SELECT scaled(floor) AS n, " + volatile + " AS v")
		first := d.run("TABLE p")
		d.expect("TABLE p", first)
		if d.warnings != nil {
			t.Errorf("%s: %v", volatile, d.warnings)
		}
		d.expect("SET VAR floor = 2.5; SELECT n FROM p", "5.0")
		d.expect("CREATE OR REPLACE TEMP FUNCTION scaled(x DOUBLE) RETURN x * 3; SELECT n FROM p", "7.5")
	}
}

func TestAPinFollowsARandomPinThatIsDrawnAgain(t *testing.T) {
	d := newTestSession(t, "tsv")
	const draw = "%cache drawn SELECT uuid() AS u"
	d.run(draw + "; %cache copied SELECT upper(u) AS u FROM drawn")
	for _, again := range []string{draw, "REFRESH TABLE drawn"} {
		d.expect(again+"; SELECT lower(copied.u) = drawn.u FROM copied, drawn", "true")
		d.expectPart("%cache", "fresh\n")
	}
}

package folder_test

import (
	"strings"
	"testing"
)

// guess is a file, the options that it is read with, and what comes of that.
type guess struct{ content, options, table, told string }

func checkGuesses(t *testing.T, name string, guesses []guess) {
	t.Helper()
	for _, g := range guesses {
		table, told := read(t, map[string]string{name: g.content}, "SELECT * FROM read_files('"+name+"'"+g.options+")")
		check(t, g.content+g.options, table, told, g.table, g.told)
	}
}

const unclear = "UNABLE_TO_INFER_SCHEMA"

func TestANumberIsReadOnlyIfNothingElseIsPlausible(t *testing.T) {
	checkGuesses(t, "t.csv", []guess{
		{"host,kg\n10.100.200.250,2.125\n", "", "host string, kg double\n10.100.200.250|2.125", "a list or a code"},
		{"host;kg\n10.100.200.250;2,5\n", "", "host string, kg double\n10.100.200.250|2.5", "a list or a code"},
		{"version,kg\n1.200.300,2.125\n", "", "version int, kg string\n1200300|2.125", "two ways"},
		{"rooms\n\"201,202,305\"\n110\n", "", "rooms string\n201,202,305\n110", "decimal => '.'"},
		{"rooms\n\"201,202,305\"\n", ", decimal => '.'", "rooms int\n201202305", ""},
		{"n\n\"201,202,305\"\n\"1,400,000\"\n", "", "n int\n201202305\n1400000", ""},
		{"phone\n555 123 456\n", "", "phone string\n555 123 456", "a list or a code"},
		{"sizes,kg\n\"38,40\",2.125\n", "", "sizes string, kg double\n38,40|2.125", "decimal => ','"},
		{"a\tn\n2,5\t1.500\n", "", "a string, n string\n2,5|1.500", "two ways"},
		{"a;n\n2,5;1.500\n", "", "a double, n int\n2.5|1500", "read with decimal => ','"},
		{"a\tn\n1.002,5\t1.500\n", "", "a double, n int\n1002.5|1500", "read with decimal => ','"},
		{"a,n\n2.5,\"1,500\"\n", "", "a double, n int\n2.5|1500", "read with decimal => '.'"},
		{"a;n\n2.5;1,500\n", "", "a double, n string\n2.5|1,500", "two ways"},
		{"gene\n4930578E11\n", "", "gene string\n4930578E11", ""},
		{"name\nNan\n", "", "name string\nNan", ""},
		{"x\n1e-05\nNaN\n-Infinity\n", "", "x double\n1.0E-5\nNaN\n-Infinity", ""},
	})
}

func TestAVeryLongValueMakesItsColumnText(t *testing.T) {
	long := "1." + strings.Repeat("0", 600) + "1"
	checkGuesses(t, "t.csv", []guess{
		{"id,x\n1," + long + "\n2,5\n", "", "id int, x string\n1|" + long + "\n2|5", "left as text"},
	})
}

func TestNoDigitIsLost(t *testing.T) {
	checkGuesses(t, "t.csv", []guess{
		{"x\n0.5\n98765432109876543.21\n", "", "x decimal(19,2)\n0.50\n98765432109876543.21", ""},
		{"x\n9007199254740993\n0.5\n", "", "x decimal(17,1)\n9007199254740993.0\n0.5", ""},
		{"x\n0.30000000000000004\n1.000000000000000056e-01\n", "", "x double\n0.30000000000000004\n0.1", ""},
		{"x\n\"12,345,678,901,234,567.89\"\n", "", "x decimal(19,2)\n12345678901234567.89", ""},
		{"x\n0.1234567890123456789\n1e30\n", "", "x string\n0.1234567890123456789\n1e30", ""},
		{"x\n1e-400\n", "", "x string\n1e-400", ""},
		{"x\n89014103211118510720\n", "", "x string\n89014103211118510720", ""},
		{"t\n2024-05-06 07:08:09.123456789\n", "", "t string\n2024-05-06 07:08:09.123456789", ""},
		{"t\n2024-03-31 02:30:00\n", ", timeZone => 'Europe/Paris'", "t timestamp_ntz\n2024-03-31 02:30:00", ""},
		{"born\n1/31/65\n", "", "born string\n1/31/65", ""},
		{"d\n20240506\n", ", dateFormat => 'yyyyMMdd'", "d date\n2024-05-06", ""},
	})
	checkGuesses(t, "t.json", []guess{
		{`{"x":98765432109876543.21} {"x":1}`, "", "x decimal(19,2)\n98765432109876543.21\n1.00", ""},
		{`{"x":[9007199254740993, 0.5]}`, "", "x array<decimal(17,1)>\n[9007199254740993.0,0.5]", ""},
		{`{"x":30000000.50} {"x":"none"} {"x":{"y": 1.10}}`, "", "x string\n30000000.50\nnone\n{\"y\": 1.10}", ""},
		{`{"x":""} {"x":1}`, "", "x string\n\n1", ""},
		{`{"x":{},"y":"NaN"} {"y":1.5}`, "", "x string, y double\n{}|NaN\nNULL|1.5", ""},
		{`{"zipCode":"a","b":1} {"ZIPCODE":"c"}`, "", "b bigint, zipCode string\n1|a\nNULL|c", ""},
		{`{"m":{"k":1,"K":2}}`, "", "m string\n" + `{"k":1,"K":2}`, ""},
		{`{"k":1,"K":2}`, "", "COLUMN_ALREADY_EXISTS", "twice"},
	})
}

func TestTheFilesOfAFolderAgreeOnAType(t *testing.T) {
	for _, c := range []struct{ first, second, table, told string }{
		{"£3.50", "¥400", "x string\n£3.50\n¥400", "currency"},
		{"£3.50", "£4", "x double\n3.5\n4.0", "without its £"},
		{"9007199254740993", "0.5", "x decimal(17,1)\n9007199254740993.0\n0.5", ""},
		{"2024-05-06", "7", "x string\n2024-05-06\n7", "another kind"},
	} {
		table, told := read(t, map[string]string{"d/1.csv": "x\n" + c.first, "d/2.csv": "X\n" + c.second},
			"SELECT * FROM 'd'")
		check(t, c.first+c.second, table, told, c.table, c.told)
	}
	for folder, want := range map[string]string{
		"v=1.10": "string\n1|1.10",
		"v=5d":   "string\n1|5d",
		"v=1.5":  "double\n1|1.5",
		"v=+7":   "string\n1|+7",
	} {
		table, told := read(t, map[string]string{"d/" + folder + "/1.csv": "x\n1"}, "SELECT * FROM 'd'")
		check(t, folder, table, told, "x int, v "+want, "")
	}
}

func TestNoRowIsTakenForATitle(t *testing.T) {
	checkGuesses(t, "t.csv", []guess{
		{"item,qty\nnut,1\nbolt,2,kg\npin,3,kg\nrod,4,kg\n", "", "MALFORMED_CSV_RECORD", "Line 3 "},
		{"item,bin\nnut,a\nbolt,b,x\npin,c,y\nrod,d,z\n", "", unclear, "Line 1 "},
		{"Account,77\nOwner,Kim\n\nday,text,sum\n2024-05-06,rent,5\n2024-05-07,tea,6\n", "", unclear, "skipRows => 3"},
		{
			"Account,77\nOwner,Kim\n\nday,text,sum\n2024-05-06,rent,5\n",
			", skipRows => 3",
			"day date, text string, sum int\n2024-05-06|rent|5",
			"",
		},
		{
			"Stock, May\nitem,bin,qty\nnut,a,1\nbolt,b,2\n",
			"",
			"item string, bin string, qty int\nnut|a|1\nbolt|b|2",
			"Stock, May",
		},
		{"Stock\nin May\nitem;qty\nnut;1\nbolt;2\n", "", "item string, qty int\nnut|1\nbolt|2", "Stock"},
		{"Stock list\n\nitem,bin\nnut,a\nbolt,b\n", "", "item string, bin string\nnut|a\nbolt|b", "Stock list"},
		{"Stock list\nitem,bin\nnut,a\nbolt,b\n", "", unclear, "skipRows => 1"},
		{"who,what,what\nshop,n,m\nx,1,2\n", "", unclear, "skipRows => 1"},
		{"item,,\nnut,a,x\nbolt,b,y\n", "", unclear, "Line 1 "},
		{"nut,,\nbolt,b,2\npin,c,3\n", "", unclear, "Line 1 "},
		{"a,b|c\nd,e|f\n", "", unclear, "sep => ','"},
		{"item;price, net\nnut;1,5\n", "", "item string, price, net double\nnut|1.5", ""},
		{",qty\nnut,1\nbolt,2\n", "", "_c0 string, qty int\nnut|1\nbolt|2", ""},
		{"sep=;\na,b;c\nx,y;z\n", "", "a,b string, c string\nx,y|z", ""},
		{"word\nfirst\nword\n", "", "word string\nfirst\nword", ""},
	})
}

func TestOneColumnIsNotDivided(t *testing.T) {
	for _, values := range []string{
		"red;blue\ngreen;grey\n",
		"a|b\nc\nd|e\nf|g\n",
		"Lee, Kim\nCher\nRay, Al\nFox, Jo\n",
		"7,8,9\n10,11,12\n",
		"Lee, Kim\nRay, Al\n",
		"one\ntwo\nthree, four\n",
	} {
		table, _ := read(t, map[string]string{"t.csv": "v\n" + values}, "SELECT * FROM 't.csv'")
		check(t, values, table, "", "v string\n"+strings.TrimSpace(values), "")
	}
}

func TestAHeaderOfNumbers(t *testing.T) {
	checkGuesses(t, "t.csv", []guess{
		{"land,2019,2020\nFI,3,4\n", "", "land string, 2019 int, 2020 int\nFI|3|4", ""},
		{"land,2010,2015,2020\nFI,3.5,4,5\n", "", "land string, 2010 double, 2015 int, 2020 int\nFI|3.5|4|5", ""},
		{"land,2024-05-01\nFI,3\n", "", "land string, 2024-05-01 int\nFI|3", ""},
		{
			"Kim,2019,2020\nAl,2001,2002\n",
			"",
			"_c0 string, _c1 int, _c2 int\nKim|2019|2020\nAl|2001|2002",
			"header => true",
		},
		{"Kim,2000\nAl,15\n", "", unclear, "Line 1 "},
		{"shop,1,2,3\nx,9,4,7\n", "", unclear, "header => true"},
		{"shop,1,2,3\nx,9,4,7\n", ", header => true", "shop string, 1 int, 2 int, 3 int\nx|9|4|7", ""},
		{"Kim,5,gone\nAl,6,7\n", "", unclear, "Line 1 "},
		{"007,a\n008,b\n", "", "_c0 string, _c1 string\n007|a\n008|b", "header => true"},
	})
}

func TestWhatQuotesMean(t *testing.T) {
	checkGuesses(t, "t.csv", []guess{
		{`"n","s"` + "\n" + `"1","x"` + "\n" + `"",""` + "\n" + `"2",""`, "", "n int, s string\n1|x\n2|NULL", ""},
		{`"n","m"` + "\n" + `"1","2"` + "\n" + `"3","4"`, "", "n int, m int\n1|2\n3|4", ""},
		{`"n","m"` + "\n" + `1,"2"` + "\n,\n3,4", "", "n int, m string\n1|2\nNULL|NULL\n3|4", ""},
		{"n,s\n1,\"\"\n2,\n", "", "n int, s string\n1|\n2|NULL", ""},
	})
}

func TestOptionsOfReadFilesAreHonouredOrRefused(t *testing.T) {
	const invalid = "INVALID_OPTIONS.INVALID_VALUE"
	checkGuesses(t, "t.csv", []guess{
		{"id,fee\n042,2.5\n", ", schema => 'fee DECIMAL(5,2), id INT'", "fee decimal(5,2), id int\n2.50|42", ""},
		{"id,fee\n042,2.5\n", ", schema => 'code STRING, cost DOUBLE'", "code string, cost double\n042|2.5", ""},
		{"a,b\nc,d\n", ", schema => 'x STRING, y STRING'", "x string, y string\na|b\nc|d", ""},
		{"id;fee\n1;1.234,5\n", ", schema => 'id INT, fee DECIMAL(6,1)'", "id int, fee decimal(6,1)\n1|1234.5", ""},
		{"id;fee\n1;1.234\n", ", schema => 'id INT, fee DECIMAL(7,3)'", "FAILED_READ_FILE.NO_HINT", "two ways"},
		{"id\n1\n2.5\n", ", schema => 'id INT'", "MALFORMED_CSV_RECORD", "Line 3 "},
		{"id,fee\n1,2\n", ", schema => 'id INT, fee INT, tax INT'", invalid, "`tax`"},
		{"id\n1\n", ", schema => 'INT'", invalid, "list of columns"},
		{"s,t\n x , y \n", ", ignoreLeadingWhiteSpace => false", "s string, t string\n x| y", ""},
		{"s,t\n x , y \n", ", ignoreTrailingWhiteSpace => false", "s string, t string\nx |y ", ""},
		{"s\n\"x\ny\"\n", ", multiLine => false", "MALFORMED_CSV_RECORD", "Line 2 "},
		{"s\n'=x\n", ", guardFormulas => false", "s string\n'=x", ""},
		{"s\nx\n", ", heder => true", "INVALID_OPTIONS.INVALID_KEY", "header"},
		{
			"s\nx\n",
			", sep => ',', SEP => ';'",
			"DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
			"twice",
		},
		{"s\nx\n", ", nullValue => NULL", "UNEXPECTED_INPUT_TYPE", "NULL"},
		{"s\nx\n", ", quoteAll => true", invalid, "writing"},
		{"s\nx\n", ", sheet => 'a'", "INVALID_OPTIONS.INVALID_KEY", "sheet"},
		{"s\nx\n", ", locale => 'de'", "NOT_IMPLEMENTED", "locale"},
	})
	checkGuesses(t, "t.json", []guess{
		{`{"a":1.5,"b":2}`, ", schema => 'A DECIMAL(4,2)'", "A decimal(4,2)\n1.50", ""},
		{`{"a":"x"}`, ", schema => 'a INT'", "FAILED_READ_FILE.NO_HINT", "Line 1 "},
		{`{"a":1.50}`, ", prefersDecimal => true", "a decimal(3,2)\n1.50", ""},
		{"{\"a\":1}\nx\n", ", mode => 'PERMISSIVE'", "_corrupt_record string, a bigint\nNULL|1\nx|NULL", ""},
	})
}

func TestSparkTakesKeysInAnotherCaseForOneColumn(t *testing.T) {
	table, told := read(t, map[string]string{"t.json": `{"zipCode":1}` + "\n" + `{"zipcode":2}`},
		"SELECT * FROM json.`t.json`")
	check(t, "case", table, told, "zipCode bigint\n1\nNULL", "")
}

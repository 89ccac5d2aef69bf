package definition

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func fieldsOf(t *testing.T, columns string) []types.Field {
	t.Helper()
	schema, err := syntax.DataType("STRUCT<" + columns + ">")
	if err != nil {
		t.Fatal(err)
	}
	return schema.Fields
}

// declared returns a table of some columns, with properties that are written key=value, without their "delta.".
func declared(t *testing.T, columns string, properties ...string) *table.Metadata {
	t.Helper()
	m := &table.Metadata{Properties: map[string]string{}}
	for _, f := range fieldsOf(t, columns) {
		m.Columns = append(m.Columns, table.Column{Field: f})
	}
	for _, property := range properties {
		key, value, _ := strings.Cut(property, "=")
		m.Properties["delta."+key] = value
	}
	return m
}

func must(t *testing.T) func(*Definition, error) *Definition {
	return func(d *Definition, err error) *Definition {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
}

func classOf(err error) string {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e.Class
	}
	return fmt.Sprint(err)
}

func name(path string) statement.Name { return statement.Name{Parts: strings.Split(path, ".")} }

func alter(d *Definition, change statement.Change) (*Definition, error) {
	return d.Alter(table.Alteration{Change: change})
}

// The protocols are those that Delta 4.4 gave the same tables.
func TestATableAsksForTheLeastProtocol(t *testing.T) {
	for _, c := range []struct{ columns, properties, want string }{
		{"a INT", "", "{1 2 [] []}"},
		{"a INT NOT NULL", "", "{1 2 [] []}"},
		{"a INT", "constraints.c=a>0", "{1 3 [] []}"},
		{"a INT", "enableChangeDataFeed=true", "{1 7 [] [appendOnly changeDataFeed invariants]}"},
		{"a INT", "COLUMNMAPPING.MODE=name", "{2 7 [] [appendOnly columnMapping invariants]}"},
		{"a INT", "enableDeletionVectors=true", "{3 7 [deletionVectors] [appendOnly deletionVectors invariants]}"},
		{"a ARRAY<TIMESTAMP_NTZ>", "", "{3 7 [timestampNtz] [appendOnly invariants timestampNtz]}"},
		{"a INT", "minWriterVersion=7", "{1 1 [] []}"},
		{"a INT", "minWriterVersion=4", "{1 4 [] []}"},
		{"a INT", "minReaderVersion=2", "{1 2 [] []}"},
		{"a INT", "minReaderVersion=2 minWriterVersion=5", "{2 5 [] []}"},
		{"a INT NOT NULL", "minWriterVersion=1", "{1 7 [] [invariants]}"},
		{"a INT", "minWriterVersion=7 feature.DELETIONVECTORS=enabled", "{3 7 [deletionVectors] [deletionVectors]}"},
	} {
		d := must(t)(New(declared(t, c.columns, strings.Fields(c.properties)...), nil))
		if got := fmt.Sprint(d.Protocol); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.columns, c.properties, got, c.want)
		}
	}
}

func TestAListOfFeaturesIsWrittenOnlyForItsVersion(t *testing.T) {
	d := must(t)(New(declared(t, "a INT", "columnMapping.mode=id"), nil))
	text, _ := json.Marshal(d.Protocol)
	if strings.Contains(string(text), "readerFeatures") || !strings.Contains(string(text), "writerFeatures") {
		t.Errorf("got %s", text)
	}
}

func TestWhatWeLackIsRefusedByName(t *testing.T) {
	_, err := Parse(Protocol{3, 7, []string{"catalogManaged"}, nil}, Metadata{SchemaString: "{"}, "")
	if classOf(err) != sqlerr.NotImplementedClass || !strings.Contains(err.Error(), "catalogManaged") {
		t.Errorf("reading gave %v", err)
	}
	d := must(t)(Parse(Protocol{1, 7, nil, []string{"icebergCompatV2", AppendOnly}}, Metadata{}, ""))
	err = d.CheckWritable()
	if classOf(err) != sqlerr.NotImplementedClass || !strings.Contains(err.Error(), "iceberg") {
		t.Errorf("writing gave %v", err)
	}
}

func TestADamagedSchemaIsAPlainError(t *testing.T) {
	for _, schema := range []string{
		`{`, `"integer"`, `null`, `{"type":"struct","fields":[{"name":"a"}]}`,
		`{"type":"struct","fields":[{"name":"a","type":"decimal(99,1)"}]}`,
		`{"type":"struct","fields":[{"name":"a","type":{"type":"array"}}]}`,
	} {
		_, err := Parse(Protocol{1, 2, nil, nil}, Metadata{SchemaString: schema}, "")
		if _, hasClass := errors.AsType[*sqlerr.Error](err); err == nil || hasClass {
			t.Errorf("%s: got %v", schema, err)
		}
	}
}

func TestBadPropertiesAreRefused(t *testing.T) {
	for property, want := range map[string]string{
		"foo=1":                        "DELTA_UNKNOWN_CONFIGURATION",
		"appendOnly=yes":               invalidValue,
		"checkpointInterval=0":         invalidValue,
		"logRetentionDuration=1 month": invalidValue,
		"logRetentionDuration=abc":     "DELTA_INVALID_INTERVAL",
		"feature.foo=supported":        "DELTA_UNSUPPORTED_FEATURES_IN_CONFIG",
		"feature.appendOnly=x":         "DELTA_UNSUPPORTED_FEATURE_STATUS",
		"columnMapping.maxColumnId=4":  "DELTA_CANNOT_MODIFY_TABLE_PROPERTY",
		"dataSkippingStatsColumns=z":   "DELTA_COLUMN_NOT_FOUND_IN_SCHEMA",
		"dataSkippingStatsColumns=a,a": "DELTA_DUPLICATE_DATA_SKIPPING_COLUMNS",
		"enableRowTracking=true":       sqlerr.NotImplementedClass,
	} {
		if _, err := New(declared(t, "a INT", property), nil); classOf(err) != want {
			t.Errorf("%s: got %v, want %s", property, err, want)
		}
	}
}

func TestSettings(t *testing.T) {
	d := must(t)(New(declared(t, "a INT", "deletedFileRetentionDuration=interval 1 week 2 hours",
		"logRetentionDuration=3 days", "targetFileSize=2MB", "appendOnly=TRUE"), nil))
	s := d.Settings
	if s.DeletedFileRetention != 170*time.Hour || s.LogRetention != 72*time.Hour ||
		s.TargetFileSize != 2<<20 || !s.AppendOnly {
		t.Errorf("got %+v", s)
	}
	if err := d.WithProperties(map[string]string{fileRetentionKey: "1 year"}).CheckWritable(); err == nil {
		t.Error("a period that cannot be read gave way to the default")
	}
}

func TestTypesComeBackAsTheyWereDeclared(t *testing.T) {
	const columns = "a VARCHAR(3) NOT NULL, m MAP<CHAR(1), ARRAY<STRUCT<`x.y`: CHAR(2), z: DECIMAL(38,18)>>>, " +
		"s STRUCT<n: TINYINT NOT NULL, v: VARIANT>"
	d := must(t)(New(declared(t, columns), nil))
	if got, want := types.Struct(d.Fields()...).SQL(), types.Struct(fieldsOf(t, columns)...).SQL(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatOthersStoredSurvivesAChange(t *testing.T) {
	const schema = `{"type":"struct","fields":[{"name":"a","type":"integer","nullable":true,"metadata":{` +
		`"delta.invariants":"{\"expression\":{\"expression\":\"a < 3\"}}","theirs":{"n":9007199254740993}}}]}`
	m := Metadata{ID: "id", SchemaString: schema, Configuration: map[string]string{"delta.theirs": "x"}}
	d := must(t)(Parse(Protocol{1, 2, nil, nil}, m, ""))
	d = must(t)(d.Evolve(fieldsOf(t, "b INT")))
	kept := strings.TrimSuffix(schema, "]}")
	if !strings.HasPrefix(d.Metadata.SchemaString, kept) || d.Metadata.Configuration["delta.theirs"] != "x" {
		t.Errorf("got %+v", d.Metadata)
	}
	if checks := d.Describe().Checks; len(checks) != 1 || checks[0].Condition != "a < 3" {
		t.Errorf("the checks are %v", checks)
	}
}

func TestEvolving(t *testing.T) {
	const columns = "a INT, s ARRAY<STRUCT<x: FLOAT>>"
	incoming := fieldsOf(t, "n STRUCT<y: INT NOT NULL> NOT NULL, S ARRAY<STRUCT<z: INT, X: DOUBLE>>, a BIGINT")
	for widens, want := range map[string]string{
		"false": "STRUCT<a: INT, s: ARRAY<STRUCT<x: FLOAT, z: INT>>, n: STRUCT<y: INT>>",
		"true":  "STRUCT<a: BIGINT, s: ARRAY<STRUCT<x: DOUBLE, z: INT>>, n: STRUCT<y: INT>>",
	} {
		d := must(t)(New(declared(t, columns, "enableTypeWidening="+widens), nil))
		evolved := must(t)(d.Evolve(incoming))
		if got := types.Struct(evolved.Fields()...).SQL(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if must(t)(evolved.Evolve(fieldsOf(t, columns))) != evolved || len(d.Fields()) != 2 {
			t.Error("a definition changed that should not have")
		}
	}
}

func TestAWideningIsRecordedInTheNearestField(t *testing.T) {
	d := must(t)(New(declared(t, "m MAP<INT, ARRAY<INT>>", "enableTypeWidening=true"), nil))
	change := statement.ColumnChange{Column: name("m.value.element"), Type: types.Double}
	d = must(t)(alter(d, statement.AlterColumns{Columns: []statement.ColumnChange{change}}))
	const want = `"delta.typeChanges":[{"fromType":"integer","toType":"double","fieldPath":"value.element"}]`
	if !strings.Contains(d.Metadata.SchemaString, want) {
		t.Errorf("got %s", d.Metadata.SchemaString)
	}
}

func TestNoColumnTakesTheIDOrTheFilesOfAnother(t *testing.T) {
	d := must(t)(New(declared(t, "a INT, b INT"), nil))
	d = must(t)(alter(d, statement.SetProperties{Properties: map[string]string{mappingModeKey: "name"}}))
	d = must(t)(alter(d, statement.DropColumns{Columns: []statement.Name{name("b")}}))
	d = must(t)(d.Evolve(fieldsOf(t, "b INT")))
	if m := d.Mapping(); m[0].Name != "a" || m[0].ID != 1 || m[1].Name == "b" || m[1].ID != 3 {
		t.Errorf("after DROP and ADD, got %+v", m)
	}
	replaced := must(t)(New(declared(t, "b STRING, a INT", "columnMapping.mode=name"), d))
	if m := replaced.Mapping(); m[0].ID != 4 || m[1].ID != 1 || replaced.Metadata.ID != d.Metadata.ID {
		t.Errorf("after REPLACE, got %+v", m)
	}
	if plain := must(t)(New(declared(t, "a INT"), replaced)); plain.Mapping() != nil || !plain.Has(ColumnMapping) {
		t.Errorf("without mapping, got %+v", plain)
	}
}

func TestStatsPaths(t *testing.T) {
	for property, want := range map[string]string{
		"appendOnly=false":                   "[[1] [2 0] [2 1] [3]]",
		"dataSkippingNumIndexedCols=2":       "[[1] [2 0]]",
		"dataSkippingStatsColumns=`S`.y , a": "[[1] [2 1]]",
		"dataSkippingStatsColumns=s":         "[[2 0] [2 1]]",
	} {
		m := declared(t, "p INT, a INT, s STRUCT<x: INT, y: INT>, l ARRAY<STRUCT<u: INT, v: INT>>", property)
		m.PartitionedBy = []string{"P"}
		if got := fmt.Sprint(must(t)(New(m, nil)).StatsPaths()); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
	}
}

func TestClusteringAndStatsFollowARenamedColumn(t *testing.T) {
	m := declared(t, "a INT, s STRUCT<x: INT>", "columnMapping.mode=name", "dataSkippingStatsColumns=a,s.x")
	m.ClusteredBy = [][]string{{"s", "x"}}
	d := must(t)(New(m, nil))
	renamed := must(t)(alter(d, statement.RenameColumn{Column: name("s"), To: "s t"}))
	described := renamed.Describe()
	if renamed.Clustering != d.Clustering || !slices.Equal(described.ClusteredBy[0], []string{"s t", "x"}) ||
		described.Properties[statsColumnsKey] != "a,`s t`.x" {
		t.Errorf("got %+v", described)
	}
}

func TestSyncIdentityKeepsToTheSeries(t *testing.T) {
	for _, c := range []struct {
		start, step, reached int64
		want                 string
	}{
		{10, 5, 101, "105"}, {10, 5, 100, "100"}, {10, 5, 3, "none"}, {-1, -4, -6, "-9"}, {-1, -4, 7, "none"},
		{math.MinInt64, 2, math.MaxInt64 - 2, "9223372036854775806"}, {0, 2, math.MaxInt64, "ARITHMETIC_OVERFLOW"},
	} {
		m := declared(t, "i BIGINT")
		m.Columns[0].Identity = &table.Identity{Identity: statement.Identity{Start: c.start, Step: c.step}}
		change := statement.AlterColumns{Columns: []statement.ColumnChange{{Column: name("i"), SyncIdentity: true}}}
		sync := table.Alteration{Change: change, Reached: map[string]int64{"i": c.reached}}
		d, err := must(t)(New(m, nil)).Alter(sync)
		got := "none"
		if err != nil {
			got = classOf(err)
		} else if mark := d.Describe().Columns[0].Identity.HighWaterMark; mark != nil {
			got = fmt.Sprint(*mark)
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

package variant

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/types"
)

func TestJSONSurvivesEncoding(t *testing.T) {
	long := `["` + strings.Repeat("x", 70) + `"` + strings.Repeat(",-40000", 300) + `]`
	var wide []string
	for i := range 300 {
		wide = append(wide, fmt.Sprintf(`"k%03d":{"k000":%d}`, i, i))
	}
	var encoder Encoder // one for all, since it keeps what it has seen of keys
	for _, c := range []struct{ text, want, schema string }{
		{
			`{"z":[1,2.50],"a":{"z":null}}`,
			`{"a":{"z":null},"z":[1,2.5]}`,
			"OBJECT<a: OBJECT<z: VOID>, z: ARRAY<DECIMAL(21,1)>>",
		},
		{`[12345678901234567890123,1e2]`, `[12345678901234567890123,100.0]`, "ARRAY<DOUBLE>"},
		{long, long, "ARRAY<VARIANT>"},
		{"[{" + strings.Join(wide, ",") + "},1]", "[{" + strings.Join(wide, ",") + "},1]", "ARRAY<VARIANT>"},
		{
			`{"z":-0,"k001":-9223372036854775808}`,
			`{"k001":-9223372036854775808,"z":0}`,
			"OBJECT<k001: BIGINT, z: BIGINT>",
		},
	} {
		document, _, _ := json.Syntax{}.Parse(c.text)
		stored, err := encoder.Encode(document)
		if err != nil {
			t.Fatal(err)
		}
		v := Open(stored)
		if v.JSON(time.UTC) != c.want || SchemaText(v.Schema()) != c.schema || v.Stored() != stored {
			t.Errorf("%s comes back as %s of %s", c.text, v.JSON(time.UTC), SchemaText(v.Schema()))
		}
	}
}

func encoded(text string) Value {
	document, _, _ := json.Syntax{}.Parse(text)
	stored, _ := new(Encoder).Encode(document)
	return Open(stored)
}

func TestWideningIsMerging(t *testing.T) {
	texts := []string{
		`null`, `"x"`, `true`, `1`, `1.5`, `10.25`, `1e3`, `[]`, `[1]`, `[1,1.5,null]`, `["x"]`, `{}`, `{"b":1}`,
		`{"b":1.5,"a":null}`, `{"long key 2":[{"c":1}],"long key 1":1}`, `{"long key 2":[{"c":"x"},{"d":1}]}`,
	}
	for _, earlier := range texts {
		for _, later := range texts {
			schema, v := encoded(earlier).Schema(), encoded(later)
			if got, want := v.Widen(schema), MergeSchemas(schema, v.Schema(), types.Variant); !got.Equal(want) {
				t.Errorf("%s widens %s to %s, want %s", later, earlier, got, want)
			}
		}
	}
}

const sample = `{"id":48213,"user":{"name":"Zoë","age":41},"scores":[7,-12.25],"ok":true}`

func BenchmarkEncode(b *testing.B) {
	document, _, _ := json.Syntax{}.Parse(sample)
	var encoder Encoder
	for b.Loop() {
		if _, err := encoder.Encode(document); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWiden(b *testing.B) {
	v := encoded(sample)
	for schema := v.Schema(); b.Loop(); {
		v.Widen(schema)
	}
}

package variant

import (
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/json"
)

func TestJSONSurvivesEncoding(t *testing.T) {
	long := `["` + strings.Repeat("x", 70) + `"` + strings.Repeat(",-40000", 300) + `]`
	for _, c := range []struct{ text, want, schema string }{
		{
			`{"z":[1,2.50],"a":{"z":null}}`,
			`{"a":{"z":null},"z":[1,2.5]}`,
			"OBJECT<a: OBJECT<z: VOID>, z: ARRAY<DECIMAL(21,1)>>",
		},
		{`[12345678901234567890123,1e2]`, `[12345678901234567890123,100.0]`, "ARRAY<DOUBLE>"},
		{long, long, "ARRAY<VARIANT>"},
	} {
		document, _, _ := json.Syntax{}.Parse(c.text)
		stored, err := FromJSON(document)
		if err != nil {
			t.Fatal(err)
		}
		v := Open(stored)
		if v.JSON(time.UTC) != c.want || SchemaText(v.Schema()) != c.schema || v.Stored() != stored {
			t.Errorf("%s comes back as %s of %s", c.text, v.JSON(time.UTC), SchemaText(v.Schema()))
		}
	}
}

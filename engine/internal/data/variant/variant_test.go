package variant

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/json"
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
		{`{"z":-0,"k001":-9223372036854775808}`, `{"k001":-9223372036854775808,"z":0}`, "OBJECT<k001: BIGINT, z: BIGINT>"},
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

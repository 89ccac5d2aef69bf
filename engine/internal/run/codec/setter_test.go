package codec

import (
	"fmt"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// mistyped returns every text that differs from one of the given ones in a character.
func mistyped(texts []string) (all []string) {
	for _, text := range texts {
		for i := range len(text) {
			for _, typed := range []string{"", "0", "3", "9", "-", ".", ":", "/", " ", "T", "Z"} {
				all = append(all, text[:i]+typed+text[i+1:])
			}
		}
	}
	return all
}

func TestSettersAgreeWithParsers(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	values := ValuesOf(NewOptions(nil), plan.Env{Zone: paris})
	texts := []string{
		"", "-", ".", "0", "-0", "-0.0", "007", "+5", "5.", ".5", "-.5", "1.2.3",
		"true", "FALSE", "127", "-32768", "1e999", "-1.5E-7", "-31.121000000000002",
		"1e3", " 1", "1,234", "0.1", "0.005", "999.99", "999.995", "-1000",
		"2147483647", "2147483648", "-2147483648", "9007199254740993",
		"0.1234567890123456", "999999999999999999", "9223372036854775808",
		"2024-02-29", "2023-02-29", "0000-01-01", "2024-13-01", "2024-1-1", "202x-01-01",
		"2024-02-29 23:59:59", "2024-02-29T01:02:03.5Z", "2024-02-29 01:02:03.1234567",
		"2024-02-29 01:02:03.", "2024-02-29 24:00:00",
		"2024-02-29 01:02:60", "2024-03-31 02:30:00", "2024-10-27 02:30:00.000001",
		"2024-02-29 01:02:03+02:00", "2024-02-29T01:02:03.5-18:30", "2024-02-29 0x:02:03",
	}
	texts = append(texts, mistyped(texts)...)

	for _, dataType := range []*types.Type{
		types.Int, types.Long, types.Double, types.Decimal(5, 2), types.Decimal(18, 18), types.Date, types.Timestamp,
		types.Boolean, types.Byte, types.Short, types.TimestampNTZ,
	} {
		for _, text := range texts {
			var got any
			if v := vec.New(dataType).Reset(1); values.Setter(dataType)(v, 0, text) {
				got = v.Get(0)
			}
			if want := values.Parser(dataType)(text); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%q as %s: got %v, want %v", text, dataType, got, want)
			}
		}
	}
}

package collation

import (
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		collation, a, b string
		want            int
	}{
		{"", "Z", "a", -1},
		{"UTF8_BINARY_RTRIM", "x  ", "x", 0},
		{"UTF8_LCASE", "ÉCOLE", "école", 0},
		{"UNICODE", "a", "B", -1},
		{"UNICODE_CI", "é", "E", 1},
		{"UNICODE_AI", "é", "e", 0},
		{"UNICODE_AI", "é", "E", -1},
		{"de_CI_AI", "Äpfel", "apfel", 0},
		{"sv", "ä", "z", 1},
		{"nb_NOR", "å", "z", 1},
		{"sr_Latn_SRB_CI", "ča", "cz", 1},
		{"fr_CAN", "côte", "coté", -1},
		{"da", "A", "a", -1},
		{"da_CI", "A", "a", 0},
		{"ru", "я", "a", -1},
		{"ru", "9", "а", -1},
		{"ru", "да", "да!", -1},
		{"ru_CI_AI", "Ёж", "еж", 0},
		{"zh_Hans_CHN", "中", "a", -1},
		{"ja", "ア", "α", -1},
	} {
		if got := Of(c.collation).Compare(c.a, c.b); got != c.want {
			t.Errorf("under %s, %q against %q is %d; want %d", c.collation, c.a, c.b, got, c.want)
		}
	}
}

func TestFindReturnsBytesOfTheOriginal(t *testing.T) {
	if start, end := Of("UNICODE_CI_AI").Searcher(t.Context()).Find("un CAFÉ noir", "cafe"); start != 3 || end != 8 {
		t.Errorf("found [%d, %d); want [3, 8)", start, end)
	}
}

func TestAnOutdatedOrderIsNeitherKnownNorListed(t *testing.T) {
	for locale, want := range map[string]bool{
		"fa": true, "fa_CI": true, "fa_AFG_CI": false, "lv": false, "no": true, "yi": false,
	} {
		if got := KnowsLocale(locale); got != want {
			t.Errorf("KnowsLocale(%s) is %t", locale, got)
		}
		if listed := slices.Contains(All(), Of(locale)); listed != want {
			t.Errorf("%s is listed: %t", locale, listed)
		}
	}
}

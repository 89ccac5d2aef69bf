package collation

import (
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// tailoring is what a language's order needs beyond package collate, whose rules are those of CLDR 23.
type tailoring struct {
	rules      string // the tag whose rules it follows, if not its own
	scripts    string // those that sort before all others, in order
	upperFirst bool
	outdated   bool // package collate misplaces letters of its own alphabet
}

const indic = " Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala"

// tailorings are by locale. One holds for the longer locales that it begins, unless they have their own.
var tailorings = map[string]tailoring{
	// Package collate lists no rules for these, because their order is Unicode's default.
	"ga": {}, "id": {}, "it": {}, "lb": {}, "ms": {}, "nl": {}, "pt": {}, "st": {}, "sw": {}, "xh": {}, "zu": {},

	"aa": {outdated: true}, "ar": {outdated: true}, "dz": {outdated: true}, "fa_AFG": {outdated: true},
	"haw": {outdated: true}, "hy": {outdated: true}, "lv": {outdated: true}, "ps": {outdated: true},
	"ssy": {outdated: true}, "wae": {outdated: true},

	"da": {upperFirst: true}, "mt": {upperFirst: true},
	"nb": {rules: "nn"}, "no": {rules: "nn"}, "fr_CAN": {rules: "fr-u-kb-true"},

	"az": {scripts: "Latin Cyrillic"}, "hr": {scripts: "Latin Cyrillic"},
	"bs": {rules: "hr", scripts: "Latin Cyrillic"}, "sr_Latn": {rules: "hr", scripts: "Latin Cyrillic"},
	"be": {scripts: "Cyrillic"}, "bg": {scripts: "Cyrillic"},
	"bs_Cyrl": {rules: "sr", scripts: "Cyrillic"}, "kk": {scripts: "Cyrillic"},
	"mk": {scripts: "Cyrillic"}, "ru": {scripts: "Cyrillic"}, "sr": {scripts: "Cyrillic"}, "uk": {scripts: "Cyrillic"},

	"el": {scripts: "Greek"}, "fa": {scripts: "Arabic"}, "he": {scripts: "Hebrew"}, "km": {scripts: "Khmer"},
	"my": {scripts: "Myanmar"}, "th": {scripts: "Thai"}, "ur": {scripts: "Arabic"},
	"ja": {scripts: "Latin Hiragana Han"}, "ko": {scripts: "Hangul Han"},
	"zh": {scripts: "Han"}, "zh_Hant": {scripts: "Han Bopomofo"},

	"as": {scripts: "Bengali" + indic}, "bn": {scripts: "Bengali" + indic}, "gu": {scripts: "Gujarati" + indic},
	"hi": {scripts: indic}, "kn": {scripts: "Kannada" + indic}, "kok": {scripts: indic}, "mr": {scripts: indic},
	"ml": {scripts: "Malayalam Latin Devanagari Arabic Tamil Kannada Telugu" + indic}, "or": {scripts: "Oriya" + indic},
	"pa": {scripts: "Gurmukhi" + indic + " Arabic"}, "si": {scripts: "Sinhala" + indic},
	"ta": {scripts: "Tamil" + indic}, "te": {scripts: "Telugu" + indic},
}

// tailoringOf also takes a locale that is followed by flags.
func tailoringOf(locale string) (t tailoring, found bool) {
	for parts := strings.Split(locale, "_"); len(parts) > 0 && !found; parts = parts[:len(parts)-1] {
		t, found = tailorings[strings.Join(parts, "_")]
	}
	return t, found
}

// KnowsLocale reports whether the order of a locale, in its normal spelling, is at hand.
func KnowsLocale(locale string) bool {
	if t, found := tailoringOf(locale); found {
		return !t.outdated
	}
	code, _, _ := strings.Cut(locale, "_")
	return slices.ContainsFunc(collate.Supported(), func(tag language.Tag) bool {
		base, confidence := tag.Base()
		return confidence == language.Exact && base.String() == code
	})
}

// tagOf reads language[_Script][_COUNTRY]. In a tag, a country of three letters would pass for another language.
func tagOf(locale string) language.Tag {
	parts := strings.Split(locale, "_")
	if last := len(parts) - 1; last > 0 {
		if country, err := language.ParseRegion(parts[last]); err == nil {
			parts[last] = country.String()
		}
	}
	return language.Make(strings.Join(parts, "-"))
}

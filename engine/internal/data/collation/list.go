package collation

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// All returns the collations that have an order of their own:
// the bytewise ones, Unicode's, and then the languages' by name.
func All() (all []*Collation) {
	for _, name := range []string{"UTF8_BINARY", "UTF8_LCASE", "UTF8_BINARY_RTRIM", "UTF8_LCASE_RTRIM"} {
		all = append(all, Of(name))
	}
	for _, locale := range slices.Concat([]string{"UNICODE"}, locales()) {
		for _, flags := range []string{"", "_AI", "_AI_RTRIM", "_CI", "_CI_AI", "_CI_AI_RTRIM", "_CI_RTRIM", "_RTRIM"} {
			all = append(all, Of(locale+flags))
		}
	}
	return all
}

func locales() []string {
	names := slices.Collect(maps.Keys(tailorings))
	for _, tag := range collate.Supported() {
		base, script, region := tag.Raw()
		parts := []string{base.String()}
		if script != (language.Script{}) {
			parts = append(parts, script.String())
		}
		if region != (language.Region{}) {
			parts = append(parts, region.ISO3())
		}
		if !tag.IsRoot() {
			names = append(names, strings.Join(parts, "_"))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !KnowsLocale(name) })
}

// Locale returns the English names of c's language and country. Either is empty if c names none.
func (c *Collation) Locale() (languageName, country string) {
	base, _, region := c.language.Raw()
	if !c.language.IsRoot() {
		languageName = display.English.Languages().Name(base)
	}
	if region != (language.Region{}) {
		country = display.English.Regions().Name(region)
	}
	return languageName, country
}

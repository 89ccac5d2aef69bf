package syntax

import (
	"slices"
	"strings"

	"golang.org/x/text/language"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/sqlerr"
)

// Collation returns the normal spelling of a collation's name, or an error if there is no such collation.
func Collation(name string) (string, error) {
	base, trims := strings.CutSuffix(strings.ToUpper(name), "_RTRIM")
	normal := base
	ok := base == "UTF8_BINARY" || base == "UTF8_LCASE"
	if !ok {
		normal, ok = localeCollation(strings.Split(base, "_"))
	}
	if !ok {
		return "", sqlerr.New("COLLATION_INVALID_NAME", "%s is not a collation.", name).
			WithHint("Try UTF8_BINARY, UTF8_LCASE, UNICODE, UNICODE_CI or a locale such as de_AI.")
	}
	if code, _, _ := strings.Cut(normal, "_"); code != "UTF8" && code != "UNICODE" && !collation.KnowsLocale(normal) {
		return "", sqlerr.NotImplemented("the collation %s", normal).
			WithHint("SELECT * FROM collations() lists those that there are.")
	}
	if trims {
		normal += "_RTRIM"
	}
	return normal, nil
}

// localeCollation spells language[_Script][_COUNTRY], then CI and AI if they are set.
func localeCollation(parts []string) (string, bool) {
	var flags []string
	for len(parts) > 1 && slices.Contains([]string{"CI", "CS", "AI", "AS"}, parts[len(parts)-1]) {
		flags = append(flags, parts[len(parts)-1])
		parts = parts[:len(parts)-1]
	}
	if len(flags) > 2 || len(flags) == 2 && flags[0][0] == flags[1][0] {
		return "", false
	}

	if len(parts) > 1 || parts[0] != "UNICODE" {
		if !spellLocale(parts) {
			return "", false
		}
	}

	for _, flag := range []string{"CI", "AI"} {
		if slices.Contains(flags, flag) {
			parts = append(parts, flag)
		}
	}
	return strings.Join(parts, "_"), true
}

// spellLocale puts each part of a locale in its customary case, and reports whether all are known.
func spellLocale(parts []string) bool {
	parts[0] = strings.ToLower(parts[0])
	if base, err := language.ParseBase(parts[0]); err != nil || base.String() != parts[0] {
		return false
	}
	rest := parts[1:]
	if len(rest) > 0 {
		if script, err := language.ParseScript(rest[0]); err == nil {
			rest[0] = script.String()
			rest = rest[1:]
		}
	}
	if len(rest) == 1 {
		region, err := language.ParseRegion(rest[0])
		return err == nil && region.ISO3() == rest[0]
	}
	return len(rest) == 0
}

// Collation returns the normal spelling of the collation that tree names.
func (s *Source) Collation(tree g.IQualifiedNameContext) string {
	parts := s.Parts(tree)
	qualifier := strings.Join(parts[:len(parts)-1], ".")
	if qualifier != "" && !strings.EqualFold(qualifier, "system.builtin") {
		s.Reject(tree, "COLLATION_INVALID_NAME", "Collations are in system.builtin, not in %s.", qualifier)
	}
	name, err := Collation(parts[len(parts)-1])
	s.Check(tree, err)
	return name
}

package conf

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
)

// maxSubstitution bounds the text that one reference may grow into.
const maxSubstitution = 16 << 20

var reference = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)

// Expand replaces each ${key} in sql by that setting's value, as Spark does before it parses.
func (s *Settings) Expand(sql string) (string, error) {
	if !s.Substitute || !strings.Contains(sql, "${") {
		return sql, nil
	}
	return s.expand(sql, nil)
}

// Origin returns the bytes of sql that Expand turns into the byte at a place: a whole reference, or one byte.
func (s *Settings) Origin(sql string, at int) (start, end int) {
	for _, found := range reference.FindAllStringIndex(sql, -1) {
		if at < found[0] {
			break
		}
		value, _ := s.Expand(sql[found[0]:found[1]]) // all of sql has been expanded before
		if at < found[0]+len(value) {
			return found[0], found[1]
		}
		at += found[1] - found[0] - len(value)
	}
	return at, at + 1
}

func (s *Settings) expand(text string, expanding []string) (expanded string, err error) {
	grown := 0
	expanded = reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		value, ok := s.lookUp(parts[1], parts[2])
		switch {
		case !ok || err != nil:
			return match
		case slices.Contains(expanding, match):
			err = sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT", "The value of %s refers to itself.", match)
			return match
		}
		value, err = s.expand(value, append(expanding, match))
		grown += len(value)
		if grown > maxSubstitution {
			err = sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT", "The value of %s is longer than 16 MiB.", match)
		}
		return value
	})
	return expanded, err
}

func (s *Settings) lookUp(namespace, key string) (string, bool) {
	switch namespace {
	case "env":
		return os.LookupEnv(key)
	case "", "spark", "sparkconf", "hivevar", "hiveconf":
		for _, spelling := range []string{namespace + ":" + key, key, "hivevar:" + key} {
			if value, ok := s.Get(spelling); ok {
				return value, true
			}
		}
		return "", true // as in Spark, a key that is not set leaves nothing
	default:
		return "", false
	}
}

package document

import (
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/sqlerr"
)

// path leads into a document from its root, $.
type path []step

// step is a key, or else a position in an array.
type step struct {
	key      string
	position int
	anyCase  bool // of the key
}

const (
	byKey        = -1
	everyElement = -2
)

// The first group of a step is its position, and the others are ways to write its key.
var (
	variantStep = regexp.MustCompile(`^(?:\[(\d{1,9})\]|\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\])`)
	// jsonStep passes over the blanks that Spark does. It has no .* or ['*'], which match nothing there.
	jsonStep = regexp.MustCompile(`^(?:\[(\s*\d{1,9}|\*)\]` + // [0] or [*]
		`|\.(?:\s+(\*[^.\[]*)|\s*([^.\[\s*][^.\[]*))` + // .name
		`|\s*\['\s*([^'\s*][^']*|\*[^']+)'\])`) // ['name']
)

func parseVariantPath(written string) (path, error) { return parsePath(written, variantStep, "") }

func parseJSONPath(written string) (path, error) { return parsePath(written, jsonStep, " \t\n\v\f\r") }

// parsePath reads steps until only blanks are left.
func parsePath(written string, syntax *regexp.Regexp, blanks string) (path, error) {
	rest, rooted := strings.CutPrefix(written, "$")
	if !rooted {
		return nil, invalidPath(written)
	}

	var p path
	for strings.Trim(rest, blanks) != "" {
		m := syntax.FindStringSubmatch(rest)
		if m == nil {
			return nil, invalidPath(written)
		}
		s := step{key: strings.Join(m[2:], ""), position: byKey}
		if position := strings.TrimSpace(m[1]); position == "*" {
			s.position = everyElement
		} else if position != "" {
			s.position, _ = strconv.Atoi(position)
		}
		p = append(p, s)
		rest = rest[len(m[0]):]
	}
	return p, nil
}

func invalidPath(written string) error {
	return sqlerr.New("INVALID_VARIANT_GET_PATH", "'%s' is not a path.", written).
		WithHint("A typical path is $.items[0]['unit price'].")
}

func (p path) follow(v variant.Value) (_ variant.Value, found bool) {
	for _, s := range p {
		switch {
		case s.position == byKey && v.IsObject():
			v, found = v.Field(s.key)
			if !found {
				return v, false
			}
		case s.position >= 0 && v.IsArray() && s.position < v.Len():
			v = v.Member(s.position)
		default:
			return v, false
		}
	}
	return v, true
}

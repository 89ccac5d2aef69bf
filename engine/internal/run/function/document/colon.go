package document

import (
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// colonDefs are the operator in raw:a.b[0]. It is given its path twice: for a VARIANT, and as for parseColonPath.
var colonDefs = []*fn.Def{{
	Name:        "semi_structured_extract",
	BeyondSpark: true,
	Hidden:      true,
	Args:        fn.Args(fn.Any, fn.ExactText, fn.ExactText),
	Collation:   fn.Carries,
	Inline:      true,
	Rewrite: func(s *fn.Site) plan.Expr {
		if s.Type(0).Kind == types.StringKind {
			return s.Call("json_path", s.Args[0], s.Args[2])
		}
		return s.Call("variant_get", s.Args[0], s.Args[1])
	},
}, {
	Name:        "json_path",
	BeyondSpark: true,
	Hidden:      true,
	Args:        fn.Args(fn.ExactText, fn.ExactText),
	Result:      fn.SameAs(0),
	Impl:        fn.Rowwise(extractAtPath),
	Parsing:     &fn.Parsing{},
}}

// parseColonPath reads [0], [*], ["key"] and ."key", which matches in any letter case. Keys are quoted as in Go.
func parseColonPath(written string) (p path, err error) {
	for rest := written; rest != ""; {
		s := step{position: byKey, anyCase: rest[0] == '.'}
		inner, notQuoted := strconv.QuotedPrefix(rest[1:])
		if notQuoted != nil {
			inner, _, _ = strings.Cut(rest[1:], "]")
		}
		switch {
		case notQuoted == nil:
			s.key, err = strconv.Unquote(inner)
		case inner == "*":
			s.position = everyElement
		default:
			s.position, err = strconv.Atoi(inner)
		}
		if err != nil {
			return nil, invalidPath(written)
		}
		p = append(p, s)
		rest = strings.TrimPrefix(rest[1+len(inner):], "]")
	}
	return p, nil
}

func extractAtPath(*plan.Call) fn.RowSetter {
	compiled := fn.Memo(parseColonPath)
	scanner := json.Scanner{Syntax: json.Hive}
	var found []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		p, err := compiled(args[1].Str(row))
		if err != nil {
			return err
		}
		document, _, isJSON := scanner.Scan(args[0].Str(row))
		if !isJSON {
			return fn.ErrNull
		}
		v, rest, err := p.descend(document)
		switch {
		case err != nil:
			return err
		case v.Kind() == json.Null:
			return fn.ErrNull
		case v.Kind() == json.String:
			out.SetStr(row, v.Text())
			return nil
		}
		found, err = rest.appendFound(found[:0], v)
		out.SetStr(row, vec.Borrow(found))
		return err
	}
}

// descend follows p until it ends or meets [*], and returns the steps that are left. Then the value is an array.
func (p path) descend(v json.Value) (_ json.Value, rest path, err error) {
	for i, s := range p {
		switch {
		case s.position == everyElement && v.Kind() == json.Array:
			return v, p[i:], nil
		case s.position == everyElement:
			return json.Missing, nil, nil
		case s.anyCase:
			v, err = fieldInAnyCase(v, s.key)
			if err != nil {
				return v, nil, err
			}
		case s.position == byKey:
			v = v.Field(s.key)
		default:
			v = v.Element(s.position)
		}
	}
	return v, nil, nil
}

func fieldInAnyCase(object json.Value, key string) (json.Value, error) {
	found := json.Missing
	if object.Kind() != json.Object {
		return found, nil
	}
	for member := range object.Members() {
		switch {
		case !strings.EqualFold(member.Key(), key):
		case found != json.Missing && found.Key() != member.Key():
			return found, sqlerr.New("AMBIGUOUS_REFERENCE_TO_FIELDS",
				"An object has both of the keys `%s` and `%s`.", found.Key(), member.Key()).
				WithHint("Choose one with brackets, as in raw:['%s'].", found.Key())
		case found.Kind() == json.Null:
			found = member
		}
	}
	return found, nil
}

// appendFound appends, as JSON, what descend has returned. An element in which nothing is found gives null.
func (p path) appendFound(b []byte, v json.Value) ([]byte, error) {
	if len(p) == 0 {
		return v.AppendExact(b), nil
	}
	b, err := p[1:].appendFoundInEach(append(b, '['), v)
	return json.Close(b, ']'), err
}

// appendFoundInEach appends a comma after each. A [*] right after another flattens one level of arrays.
func (p path) appendFoundInEach(b []byte, array json.Value) (_ []byte, err error) {
	flattens := len(p) > 0 && p[0].position == everyElement
	for element := range array.Members() {
		if flattens && element.Kind() == json.Array {
			b, err = p[1:].appendFoundInEach(b, element)
		} else {
			b, err = p.appendFoundIn(b, element)
		}
		if err != nil {
			return b, err
		}
	}
	return b, nil
}

func (p path) appendFoundIn(b []byte, element json.Value) ([]byte, error) {
	for len(p) > 0 && p[0].position == everyElement { // flattening keeps what is no array
		p = p[1:]
	}
	v, rest, err := p.descend(element)
	if err != nil {
		return b, err
	}
	b, err = rest.appendFound(b, v)
	return append(b, ','), err
}

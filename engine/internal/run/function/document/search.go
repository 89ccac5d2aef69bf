package document

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

var getJSONObject = &fn.Def{
	Name:     "get_json_object",
	Doc:      "The part of a JSON text at a path of $, .name, ['name'], [0] and [*]; NULL if there is none.",
	Examples: fn.Examples{`get_json_object('{"pets": [{"n": "Rex"}, {"n": "Tom"}]}', '$.pets[1].n')`: "Tom"},
	Args:     fn.Args(fn.ExactText, fn.ExactText),
	Result:   fn.SameAs(0),
	Impl:     fn.Rowwise(searchOne).Safe(),
	Parsing:  &fn.Parsing{Several: getJSONObjects},
}

var getJSONObjects = &fn.Def{Name: "get_json_objects", Impl: fn.Rowwise(searchSeveral).Safe(), Parsing: &fn.Parsing{}}

func searchOne(*plan.Call) fn.RowSetter {
	compiled := fn.Memo(parseJSONPath)
	s := searcher{scanner: json.Scanner{Syntax: json.Hive}}
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		p, err := compiled(args[1].Str(row))
		document, _, ok := s.scanner.Scan(args[0].Str(row))
		if ok && err == nil {
			s.store(p, document, out, row)
		} else {
			out.SetNull(row)
		}
		return nil
	}
}

func searchSeveral(c *plan.Call) fn.RowSetter {
	paths := make([]path, len(c.Args)-1)
	errs := make([]error, len(paths))
	for i := range paths {
		written, _ := fn.LiteralText(c.Args[i+1])
		paths[i], errs[i] = parseJSONPath(written)
	}

	s := searcher{scanner: json.Scanner{Syntax: json.Hive}}
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		document, _, ok := s.scanner.Scan(args[0].Str(row))
		for i, p := range paths {
			if ok && errs[i] == nil {
				s.store(p, document, out.Kids[i], row)
			} else {
				out.Kids[i].SetNull(row)
			}
		}
		return nil
	}
}

// searcher finds paths in documents, by the rules that Spark has from Hive.
type searcher struct {
	scanner json.Scanner
	found   []byte // the texts of the matches, each followed by a comma
	// isPlain is set below a [*] that may lose its brackets, where Spark does not escape emoji.
	isPlain bool
}

// style is how a match is written.
type style uint8

const (
	raw       style = iota // a string has no quotes, and one match of [*] no brackets
	quoted                 // plain JSON
	flattened              // an array stands for its elements
)

// store sets a row of strings to what p finds in a document.
func (s *searcher) store(p path, document json.Value, out *vec.Vector, row int) {
	s.found = s.found[:0]
	if s.search(p, document, raw) == 0 {
		out.SetNull(row)
		return
	}
	out.SetStr(row, vec.Borrow(s.found[:len(s.found)-1]))
}

// search adds what p finds in v, and returns how many texts that is: at most one, unless the style is flattened.
func (s *searcher) search(p path, v json.Value, how style) int {
	for ; len(p) > 0 && p[0].position == byKey; p = p[1:] {
		v = v.Field(p[0].key)
		if v.Kind() == json.Null {
			return 0
		}
	}

	switch {
	case len(p) == 0 && how == raw:
		s.found = append(v.AppendUnquoted(s.found), ',')
		return 1
	case len(p) == 0 && how == flattened && v.Kind() == json.Array:
		return s.searchEach(p, v, how)
	case len(p) == 0 && s.isPlain:
		s.found = append(v.AppendPlain(s.found), ',')
		return 1
	case len(p) == 0:
		s.found = append(v.Append(s.found), ',')
		return 1
	case v.Kind() != json.Array:
		return 0
	default:
		return s.searchArray(p, v, how)
	}
}

// searchArray is search where the first step is in brackets.
func (s *searcher) searchArray(p path, array json.Value, how style) int {
	spreadsNext := len(p) > 1 && p[1].position == everyElement
	if p[0].position >= 0 {
		element := array.Element(p[0].position)
		if element == json.Missing {
			return 0
		}
		if spreadsNext {
			how = quoted
		}
		return s.search(p[1:], element, how)
	}

	start := len(s.found)
	if spreadsNext {
		return s.bracket(start, s.searchEach(p[2:], array, flattened))
	}
	wasPlain := s.isPlain
	s.isPlain = wasPlain || how != quoted
	matches := s.searchEach(p[1:], array, max(how, quoted))
	s.isPlain = wasPlain
	if matches == 1 && how != quoted {
		return 1
	}
	return s.bracket(start, matches)
}

func (s *searcher) searchEach(p path, array json.Value, how style) (matches int) {
	for element := range array.Members() {
		matches += s.search(p, element, how)
	}
	return matches
}

// bracket makes one array of the matches from start on, if there are any.
func (s *searcher) bracket(start, matches int) int {
	if matches == 0 {
		return 0
	}
	s.found = append(json.Close(slices.Insert(s.found, start, '['), ']'), ',')
	return 1
}

// inspecting lifts a function of a document of one kind, which gives NULL for any other text.
func inspecting(kind json.Kind, inspect func(v json.Value, out *vec.Vector, row int)) fn.Impl {
	return fn.Rowwise(func(*plan.Call) fn.RowSetter {
		scanner := json.Scanner{Syntax: json.Hive}
		return func(args []*vec.Vector, out *vec.Vector, row int) error {
			v, _, _ := scanner.Scan(args[0].Str(row))
			if v.Kind() != kind {
				return fn.ErrNull
			}
			inspect(v, out, row)
			return nil
		}
	}).Safe()
}

func storeLength(array json.Value, out *vec.Vector, row int) {
	vec.Values[int32](out)[row] = int32(array.Len())
}

func storeKeys(object json.Value, out *vec.Vector, row int) {
	keys, n := out.Kids[0], object.Len()
	at := keys.Extend(n)
	vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(at), Len: uint32(n)}
	for member := range object.Members() {
		keys.SetStr(at, member.Key())
		at++
	}
}

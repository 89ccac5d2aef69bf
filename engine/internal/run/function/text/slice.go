package text

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// unit is what positions in a value count.
type unit bool

const (
	characters unit = false
	octets     unit = true
)

func unitOf(t *types.Type) unit { return t.Kind == types.BinaryKind }

func (u unit) count(s string) int {
	if u == octets || vec.IsASCII(s) {
		return len(s)
	}
	n := 0
	for s != "" {
		if len(s) >= 8 && binary.LittleEndian.Uint64(vec.Raw(s))&vec.HighBits == 0 {
			s = s[8:]
			n += 8
			continue
		}
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		n++
	}
	return n
}

// skip returns the offset that follows the first n units of s, or its length if it has fewer.
func (u unit) skip(s string, n int) int {
	if n >= len(s) {
		return len(s)
	}
	n = max(n, 0)
	if u == octets || vec.IsASCII(s[:n]) {
		return n
	}
	for offset := range s {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(s)
}

// bounds returns the offsets of a substring whose position counts from 1, or from the end if negative.
func (u unit) bounds(s string, position, length int) (from, to int) {
	first := max(position-1, 0)
	if position < 0 {
		first = u.count(s) + position
	}
	from = u.skip(s, first)
	return from, from + u.skip(s[from:], length+min(first, 0))
}

func (u unit) substring(s string, position, length int) string {
	from, to := u.bounds(s, position, length)
	return s[from:to]
}

var slicers = []*fn.Def{
	{
		Name:    "substring",
		Aliases: []string{"substr"},
		Doc: "The part of a string from a position, " +
			"counted from 1 or from the end if negative, of at most a given length.",
		Examples: fn.Examples{"substring('notebook', 5)": "book", "substr('notebook', -4, 2)": "bo"},
		Args:     fn.Args(stringOrBinary, types.Int, fn.Default(types.Int, fn.Int(math.MaxInt32))),
		Result:   fn.SameAs(0),
		Impl:     fn.Columns(substringLoop).Strict().Total().Safe(),
	},
	{
		Name:     "left",
		Doc:      "The first characters of a string.",
		Examples: fn.Examples{"left('notebook', 4)": "note"},
		Args:     fn.Args(stringOrBinary, types.Int),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("substring", s.Args[0], fn.Int(1), s.Args[1]) },
	},
	{
		Name:     "right",
		Doc:      "The last characters of a string.",
		Examples: fn.Examples{"right('notebook', 4)": "book"},
		Args:     fn.Args(types.String, types.Int),
		Result:   fn.SameAs(0),
		Impl:     fn.Row2(func(s string, n int32) string { return s[characters.skip(s, characters.count(s)-int(n)):] }),
	},
	{
		Name: "overlay",
		Doc:  "A string with another put at a position, in place of as many characters as it has or as are given.",
		Examples: fn.Examples{
			"overlay('notebook' PLACING 'text' FROM 1)": "textbook",
			"overlay('2024', '-', 3, 0)":                "20-24",
		},
		Args: fn.Args(stringOrBinary, stringOrBinary, types.Int, fn.Default(types.Int, fn.Int(-1))),
		Prepare: func(s *fn.Site) error {
			if s.Type(0).Kind != s.Type(1).Kind {
				return s.Mismatch("DATA_DIFF_TYPES", "a string does not go with a binary string")
			}
			return nil
		},
		Collation: fn.Carries,
		Result:    fn.SameAs(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			u := unitOf(c.T)
			var scratch fn.Scratch
			return fn.CheckedRows(func(in fn.Input) func(int) (string, error) {
				positions, lengths := vec.Values[int32](in.Args[2]), vec.Values[int32](in.Args[3])
				return func(i int) (string, error) {
					s, patch := in.Args[0].Str(i), in.Args[1].Str(i)
					return scratch.Text(u.appendOverlaid(scratch.Empty(), s, patch, positions[i], lengths[i])), nil
				}
			}).Total().Safe()
		}),
	},
	padding("lpad", "A string cut or filled on the left to a length, with spaces or with the given text.",
		fn.Examples{"lpad('7', 3, '0')": "007", "lpad('notebook', 4)": "note"}, onTheLeft),
	padding("rpad", "A string cut or filled on the right to a length, with spaces or with the given text.",
		fn.Examples{"rpad('go', 7, '.:')": "go.:.:."}, onTheRight),
}

// substringLoop narrows the spans of its argument, and copies no text.
func substringLoop(in fn.Input, out *vec.Vector) error {
	out.Gather(in.Args[0], vec.Identity(in.Len)).Const = false
	out.AddNulls(in.Args[1:]...)
	u := unitOf(out.Type)
	spans := vec.Values[vec.Span](out)
	positions := vec.Values[int32](in.Args[1])
	lengths := vec.Values[int32](in.Args[2])
	for i, span := range spans {
		from, to := u.bounds(out.Text(span), int(positions[i]), int(lengths[i]))
		spans[i] = vec.Span{Off: span.Off + uint32(from), Len: uint32(to - from)}
	}
	return nil
}

func (u unit) appendOverlaid(b []byte, s, patch string, position, length int32) []byte {
	if length < 0 {
		length = int32(u.count(patch))
	}
	b = append(b, u.substring(s, 1, int(position-1))...)
	b = append(b, patch...)
	return append(b, u.substring(s, int(position+length), math.MaxInt32)...)
}

type side bool

const onTheLeft, onTheRight side = true, false

func padding(name, doc string, examples fn.Examples, fills side) *fn.Def {
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  examples,
		Args:      fn.Args(stringOrBinary, types.Int, fn.Optional(stringOrBinary)),
		Collation: fn.Carries,
		Result:    fn.SameAs(0),
		Prepare: func(s *fn.Site) error {
			switch {
			case len(s.Args) == 3:
				sameKindOfText(s, 0, 2)
			case unitOf(s.Type(0)) == octets:
				s.Args = append(s.Args, plan.Lit("\x00", types.Binary))
			default:
				s.Args = append(s.Args, fn.Text(" "))
			}
			return nil
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			u := unitOf(c.T)
			return fn.Append3(func(b []byte, s string, length int32, fill string) ([]byte, error) {
				missing := int(length) - u.count(s)
				switch {
				case missing <= 0 || fill == "":
					return append(b, s[:u.skip(s, int(length))]...), nil
				case fills == onTheRight:
					return u.appendFill(append(b, s...), fill, missing)
				}
				b, err := u.appendFill(b, fill, missing)
				return append(b, s...), err
			}).Total()
		}),
	}
}

// appendFill appends n units of fill, over and over.
func (u unit) appendFill(b []byte, fill string, n int) ([]byte, error) {
	size := u.count(fill)
	b, err := appendRepeated(b, fill, int32(n/size))
	return append(b, fill[:u.skip(fill, n%size)]...), err
}

// sameKindOfText reads two arguments as strings unless both are binary.
func sameKindOfText(s *fn.Site, i, j int) {
	if s.Type(i).Kind != s.Type(j).Kind {
		s.Require(i, fn.OneOf(types.String))
		s.Require(j, fn.OneOf(types.String))
	}
}

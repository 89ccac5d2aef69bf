package text

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var searches = []*fn.Def{
	containment("Contains", strings.Contains, collation.Searcher.Contains,
		"Whether a string has another within it.", fn.Examples{"contains('notebook', 'teb')": "true"}),
	containment("StartsWith", strings.HasPrefix, collation.Searcher.HasPrefix,
		"Whether a string begins with another.", fn.Examples{"startswith('notebook', 'book')": "false"}),
	containment("EndsWith", strings.HasSuffix, collation.Searcher.HasSuffix,
		"Whether a string ends with another.", fn.Examples{"endswith('notebook', 'book')": "true"}),
	{
		Name:      "instr",
		Doc:       "The position, from 1, at which a string first has another, or 0 if it has not.",
		Examples:  fn.Examples{"instr('banana', 'na')": "3"},
		Args:      twoStrings,
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.Returns(types.Int),
		Impl: collated(func(c collation.Searcher) fn.Impl {
			return fn.Row2(func(s, sought string) int32 { return locate(c, sought, s, 1) })
		}),
	},
	{
		Name:      "locate",
		Aliases:   []string{"position"},
		Doc:       "The position, from 1, at which the first string is found in the second, at or after a start; or 0.",
		Examples:  fn.Examples{"locate('na', 'banana', 4)": "5", "position('x' IN 'banana')": "0"},
		Args:      fn.Args(types.String, types.String, fn.Default(types.Int, fn.Int(1))),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.Returns(types.Int),
		Impl: collated(func(c collation.Searcher) fn.Impl {
			return fn.Columns(func(in fn.Input, out *vec.Vector) error {
				sought, texts, starts := in.Args[0], in.Args[1], in.Args[2]
				positions := vec.Values[int32](out)
				for i, start := range vec.Values[int32](starts) {
					switch {
					case starts.IsNull(i):
						positions[i] = 0
					case sought.IsNull(i) || texts.IsNull(i):
						out.SetNull(i)
					default:
						positions[i] = locate(c, sought.Str(i), texts.Str(i), start)
					}
				}
				return nil
			}).Safe()
		}),
	},
	{
		Name:      "find_in_set",
		Doc:       "The position, from 1, of a string in a list separated by commas, or 0.",
		Examples:  fn.Examples{"find_in_set('green', 'red,green,blue')": "2"},
		Args:      twoStrings,
		Collation: fn.Compares,
		Result:    fn.Returns(types.Int),
		Impl: collated(func(c collation.Searcher) fn.Impl {
			return fn.Row2(func(sought, list string) (position int32) {
				key := c.Key(sought)
				for item := range strings.SplitSeq(list, ",") {
					position++
					if c.Key(item) == key {
						return position
					}
				}
				return 0
			})
		}),
	},
	{
		Name:      "replace",
		Doc:       "A string with each occurrence of another replaced by a third, or removed.",
		Examples:  fn.Examples{"replace('a-b-c', '-', '+')": "a+b+c", "replace('1,000', ',')": "1000"},
		Args:      fn.Args(types.String, types.String, fn.Default(types.String, fn.Text(""))),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.SameAs(0),
		Impl:      collated(replace),
	},
	{
		Name: "translate",
		Doc: "A string in which each character of a second becomes its counterpart in a third, " +
			"or is dropped if it has none.",
		Examples:  fn.Examples{"translate('(555) 01-23', ' -()', '..')": "555.01.23"},
		Args:      fn.Args(types.String, types.String, types.String),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.SameAs(0),
		Impl:      collated(translate),
	},
	{
		Name: "substring_index",
		Doc: "What precedes the n-th delimiter in a string or, for a negative n, " +
			"what follows the n-th from the end.",
		Examples:  fn.Examples{"substring_index('a/b/c', '/', 2)": "a/b", "substring_index('a/b/c', '/', -1)": "c"},
		Args:      fn.Args(types.String, types.String, types.Int),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.SameAs(0),
		Impl:      collated(substringIndex),
	},
	{
		Name:      "split_part",
		Doc:       "The n-th part of a string between delimiters, counted from 1 or from the end; '' if there is none.",
		Examples:  fn.Examples{"split_part('2024-07-15', '-', 2)": "07"},
		Args:      fn.Args(types.String, types.String, types.Int),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.SameAs(0),
		Impl:      collated(splitPart),
	},
}

// requireSearchable refuses the collations that ignore accents but not case, as Spark does.
func requireSearchable(s *fn.Site) error {
	if c := fn.CollationOf(s.Type(0)); c.IgnoresAccents && !c.IgnoresCase {
		return s.WrongType(0, "a string whose collation minds accents or ignores case")
	}
	return nil
}

func containment(
	title string,
	bytewise func(s, part string) bool,
	general func(c collation.Searcher, s, part string) bool,
	doc string,
	examples fn.Examples,
) *fn.Def {
	name := strings.ToLower(title)
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  examples,
		Args:      fn.Args(stringOrBinary, stringOrBinary),
		Collation: fn.Compares,
		Result:    fn.Returns(types.Boolean),
		Prepare: func(s *fn.Site) error {
			sameKindOfText(s, 0, 1)
			return requireSearchable(s)
		},
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			return fn.Named(style.Pick(title, name))(c, args, style)
		},
		Impl: collated(func(c collation.Searcher) fn.Impl {
			return fn.Matcher(func(part string) (func(string) bool, error) {
				if !c.IsBinary() {
					return func(s string) bool { return general(c, c.Trim(s), c.Trim(part)) }, nil
				}
				return func(s string) bool { return bytewise(s, part) }, nil
			})
		}).Safe(),
	}
}

func locate(c collation.Searcher, sought, s string, start int32) int32 {
	if start < 1 {
		return 0
	}
	if sought == "" {
		return 1
	}
	skipped := characters.skip(s, int(start-1))
	found, _ := c.Find(s[skipped:], c.Trim(sought))
	if found < 0 {
		return 0
	}
	return int32(characters.count(s[:skipped+found]) + 1)
}

func replace(c collation.Searcher) fn.Impl {
	var scratch fn.Scratch
	return fn.Checked3(func(s, old, replacement string) (string, error) {
		start, end := c.Find(s, old)
		if old == "" || start < 0 {
			return s, nil
		}
		b := scratch.Empty()
		for ; start >= 0 && len(b) <= fn.MaxTextBytes; start, end = c.Find(s, old) {
			b = append(append(b, s[:start]...), replacement...)
			s = s[end:]
		}
		if len(b)+len(s) > fn.MaxTextBytes {
			return "", fn.ErrTooLong
		}
		return scratch.Text(append(b, s...)), nil
	}).Total().Safe()
}

// substringIndex counts delimiters that overlap, as Spark does.
func substringIndex(c collation.Searcher) fn.Impl {
	return fn.Row3(func(s, delimiter string, n int32) string {
		delimiter = c.Trim(delimiter)
		if delimiter == "" || n == 0 {
			return ""
		}
		for from := 0; n > 0; n-- {
			start, _ := c.Find(s[from:], delimiter)
			if start < 0 {
				return s
			}
			from += start
			if n == 1 {
				return s[:from]
			}
			from += characters.skip(s[from:], 1)
		}
		for to := len(s); ; n++ {
			_, end := c.FindLast(s[:to], delimiter)
			if end < 0 || n == -1 {
				return s[max(end, 0):]
			}
			to = end - 1
		}
	})
}

func splitPart(c collation.Searcher) fn.Impl {
	return fn.Checked3(func(s, delimiter string, n int32) (string, error) {
		if n == 0 {
			return "", sqlerr.New("INVALID_INDEX_OF_ZERO", "There is no part 0: the first is 1, and the last is -1.")
		}
		delimiter = c.Trim(delimiter)
		if n < 0 {
			n += int32(c.Count(s, delimiter)) + 2
		}
		for ; n > 0; n-- {
			start, end := c.Find(s, delimiter)
			if start < 0 || delimiter == "" {
				start, end = len(s), -1
			}
			if n == 1 {
				return s[:start], nil
			}
			if end < 0 {
				break
			}
			s = s[end:]
		}
		return "", nil
	}).Total()
}

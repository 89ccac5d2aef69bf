package jsonl

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// survey is what reading the whole of a file has shown about it.
type survey struct {
	framing  lines.Framing
	byObject bool // its records are those of objectEnd
	inferred
	malformed *lines.Place // the first record that is
}

var (
	surveys     = format.NewMemo[*survey]()
	errNotLines = errors.New("the objects are not one to a line")
)

// surveyOf tries lines first, since workers can share them.
func (f *Format) surveyOf(file format.File) (*survey, error) {
	return surveys.Get(file, f.key, func() (*survey, error) {
		if !f.anyLayout && !f.multiLine {
			return f.surveyRecords(file)
		}
		first, err := f.firstCharacter(file)
		if err != nil {
			return nil, err
		}
		if f.anyLayout && first != '[' {
			if s, err := f.surveyRecords(file); !errors.Is(err, errNotLines) {
				return s, err
			}
		}
		s, oneArray, err := f.surveyObjects(file)
		if f.anyLayout || oneArray {
			return s, err
		}
		return f.surveyRecords(file)
	})
}

func (f *Format) firstCharacter(file format.File) (first byte, err error) {
	byCharacter := lines.Framing{Encoding: f.framing.Encoding, Ignore: lines.IsBlank, End: func(text string) int {
		if _, size := utf8.DecodeRuneInString(text); utf8.FullRuneInString(text) {
			return size
		}
		return -1
	}}
	err = byCharacter.Each(f.job, file, func(c *lines.Cursor) (bool, error) {
		first = c.Record[0]
		return false, nil
	})
	return first, err
}

func (f *Format) surveyRecords(file format.File) (*survey, error) {
	whole := &survey{framing: f.framing}
	sections, err := lines.Survey(f.job, &whole.framing, file, func(c *lines.Cursor) (survey, error) {
		var s survey
		for c.Next() {
			objects, ok := f.objects(c.Record)
			switch {
			case ok:
				s.noteMark(c.Record)
				for _, object := range objects {
					f.add(&s.inferred, object)
				}
			case f.anyLayout:
				return s, errNotLines
			case f.policy.Mode == lines.FailFast:
				return s, notAnObject(c.Place, c.Record)
			case f.policy.Mode == lines.Permissive && s.malformed == nil:
				s.malformed = new(c.Place)
				f.mergeRow(&s.inferred, types.Struct(types.Field{Name: f.policy.Column, Type: types.String, Nullable: true}))
			}
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	for _, s := range sections {
		f.merge(&whole.inferred, &s.inferred)
		whole.malformed = cmp.Or(whole.malformed, s.malformed)
	}
	return whole, nil
}

func notAnObject(at lines.Place, text string) error {
	return at.Errorf("starts with %.40q, which is not a well-formed JSON object", text).
		WithHint("Each row is an object, alone or in one array. Look there for a missing or extra comma, quote or bracket.")
}

func (f *Format) surveyObjects(file format.File) (s *survey, oneArray bool, err error) {
	s = &survey{framing: f.framing, byObject: true}
	s.framing.End = objectEnd
	var brackets outline
	_, err = lines.Survey(f.job, &s.framing, file, func(c *lines.Cursor) (none struct{}, _ error) {
		for c.Next() {
			before, text := cutObject(c.Record)
			at := c.Place.Below(strings.Count(before, "\n"))
			if !brackets.follow(before, text != "") {
				return none, notAnObject(c.Place, strings.TrimSpace(c.Record))
			}
			if text == "" {
				continue
			}
			objects, ok := f.objects(text)
			if !ok {
				return none, notAnObject(at, text)
			}
			f.add(&s.inferred, objects[0])
		}
		if brackets.inArray {
			return none, c.Place.Errorf("is the last, but the array is not closed: the file may be cut short")
		}
		return none, nil
	})
	return s, err == nil && brackets.isOneArray(), err
}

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

// inference is what reading the whole of a file has shown about it.
type inference struct {
	framing  lines.Framing
	byObject bool // its records are those of objectEnd
	inferred
	malformed *lines.Place // the first record that is
}

var (
	inferences  = format.NewMemo[*inference]()
	errNotLines = errors.New("the objects are not one to a line")
)

// inferenceOf tries lines first, since workers can share them.
func (f *Format) inferenceOf(file format.File) (*inference, error) {
	return inferences.Get(file, f.key, func() (*inference, error) {
		if !f.anyLayout && !f.multiLine {
			return f.inferRecords(file)
		}
		first, err := f.firstCharacter(file)
		if err != nil {
			return nil, err
		}
		if f.anyLayout && first != '[' {
			if s, err := f.inferRecords(file); !errors.Is(err, errNotLines) {
				return s, err
			}
		}
		s, oneArray, err := f.inferObjects(file)
		if f.anyLayout || oneArray {
			return s, err
		}
		return f.inferRecords(file)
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

func (f *Format) inferRecords(file format.File) (*inference, error) {
	whole := &inference{framing: f.framing}
	sections, err := lines.ReadSections(f.job, &whole.framing, file, func(c *lines.Cursor) (inference, error) {
		var s inference
		scanner := f.newScanner()
		c.Lend()
		for c.Next() {
			objects, ok := scanner.objects(c.Record)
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
				corrupt := types.Field{Name: f.policy.Column, Type: types.String, Nullable: true}
				f.mergeRow(&s.inferred, types.Struct(corrupt))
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
		WithHint("Each row is an object, alone or in one array. " +
			"Look there for a missing or extra comma, quote or bracket.")
}

func (f *Format) inferObjects(file format.File) (s *inference, oneArray bool, err error) {
	s = &inference{framing: f.framing, byObject: true}
	s.framing.End = objectEnd
	var brackets outline
	_, err = lines.ReadSections(f.job, &s.framing, file, func(c *lines.Cursor) (none struct{}, _ error) {
		scanner := f.newScanner()
		c.Lend()
		for c.Next() {
			before, text := cutObject(c.Record)
			at := c.Place.Below(strings.Count(before, "\n"))
			if !brackets.follow(before, text != "") {
				return none, notAnObject(c.Place, strings.TrimSpace(c.Record))
			}
			if text == "" {
				continue
			}
			objects, ok := scanner.objects(text)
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

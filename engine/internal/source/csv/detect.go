package csv

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"matchbook/engine/internal/cast"
	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/lines"
	"matchbook/engine/types"
)

// Detecting is CSV as people save it. Options overrule what it finds. It writes as Format does.
type Detecting struct {
	*Format
	given givenOptions
	// isSheet is set for the cells of a spreadsheet, whose rows end wherever their values do.
	isSheet bool
}

// givenOptions are those that replace a guess. Their zero values leave it open.
type givenOptions struct {
	separator, decimal, dayFirst, header string
	escape                               byte
	textOnly                             bool
}

// NewDetecting returns a format that surveys each file before it reads it.
func NewDetecting(job files.Job, o *codec.Options, env plan.Env) *Detecting {
	d := &Detecting{Format: New(job, o, env), given: givenOptions{
		separator: codec.SeparatorOf(o), decimal: o.Choice("decimal", "", ".", ","), escape: o.Character("", "escape"),
		dayFirst: o.Choice("dayFirst", "", "TRUE", "FALSE"), header: o.Choice("header", "", "TRUE", "FALSE"),
		textOnly: !o.Flag(true, "inferSchema"),
	}}
	if d.framing.Strict = true; d.policy.Chosen && d.policy.Mode != lines.FailFast {
		o.Refuse("mode", string(d.policy.Mode), "left out here (it belongs to USING csv)")
	}
	o.Exclude("USING csv", "lineSep", "emptyValue", "nanValue", "positiveInf", "negativeInf", "preferDate")
	return d
}

// NewSheet returns a format for spreadsheets, which convert spells as plain CSV.
func NewSheet(job files.Job, o *codec.Options, env plan.Env, convert func(files.File) (io.ReadCloser, error)) *Detecting {
	d := NewDetecting(job, o, env)
	d.isSheet, d.framing.Convert, d.key = true, convert, "sheet"+d.key
	d.given.separator, d.given.escape, d.Reading.Quote = ",", '"', '"'
	return d
}

var surveys = files.NewMemo[*survey]()

func (d *Detecting) surveyOf(f files.File) (*survey, error) {
	return surveys.Get(f, d.key, func() (*survey, error) { return d.survey(f) })
}

// Infer returns the columns of all the files, matched by name.
func (d *Detecting) Infer(all []files.File) (schema []types.Field, err error) {
	for _, f := range all {
		s, err := d.surveyOf(f)
		if err != nil {
			return nil, err
		}
		for _, note := range s.notes {
			d.job.Advise(note.topic, "%s", note.text)
		}
		for _, c := range s.columns {
			at := slices.IndexFunc(schema, func(known types.Field) bool { return strings.EqualFold(known.Name, c.name) })
			if at < 0 {
				at, schema = len(schema), append(schema, types.Field{Name: c.name, Nullable: true})
			}
			if c.filled {
				schema[at].Type = codec.Wider(schema[at].Type, c.t)
			}
		}
	}
	for i := range schema {
		schema[i].Type = cmp.Or(schema[i].Type, types.String)
	}
	return schema, nil
}

// Open finds the wanted columns in f by name.
func (d *Detecting) Open(f files.File, wanted []types.Field) (files.Part, error) {
	s, err := d.surveyOf(f)
	if err != nil {
		return nil, err
	}
	var schema []types.Field
	var found []column
	for _, field := range wanted {
		if at := slices.IndexFunc(s.columns, func(c column) bool { return strings.EqualFold(c.name, field.Name) }); at >= 0 {
			schema, found = append(schema, field), append(found, s.columns[at])
		}
	}
	return lines.NewPart(d.job, f, schema, s.framing, func(columns []int) lines.Decoder {
		slots, needed := make([]slot, len(columns)), 1
		for i, c := range columns {
			slots[i] = slot{column: i, field: found[c].position, set: d.setter(found[c].notation, schema[c].Type)}
			needed = max(needed, found[c].position+1)
		}
		return d.decoder(s, slots, needed)
	}), nil
}

func (d *Detecting) decoder(s *survey, slots []slot, needed int) lines.Decoder {
	var fields []codec.Field
	return func(at *lines.Cursor, rows *lines.Rows) error {
		if fields, _ = s.dialect.Leading(at.Record, fields[:0], needed); extent(fields) == 0 {
			fields, _ = s.dialect.Fields(at.Record, fields[:0])
		}
		if !s.isRow(at.Record, fields) {
			return nil
		}
		row := rows.Next()
		for _, slot := range slots {
			// What cannot be set is a mark for no value, since the survey saw every field.
			if v := rows.Cols[slot.column]; slot.field >= len(fields) || !d.hasValue(fields[slot.field]) || !slot.set(v, row, fields[slot.field].Text) {
				v.SetNull(row)
			}
		}
		return nil
	}
}

func (f *Format) hasValue(field codec.Field) bool { return field.Text != "" && field.Text != f.Null }

func (d *Detecting) setter(n *notation, t *types.Type) codec.Setter {
	set := codec.ValuesOf(codec.NewOptions(nil), d.Env).Setter(t)
	if n == nil || n == plainNumbers || n == isoDates || t == types.String {
		return set
	}
	return func(v *vec.Vector, row int, text string) bool {
		plain, fits := n.read(text)
		return fits != nil && set(v, row, plain)
	}
}

// notations returns those that the options leave open.
func (d *Detecting) notations() (open []*notation) {
	if d.given.textOnly {
		return nil
	}
	for _, t := range []*types.Type{types.Date, types.Timestamp} {
		if d.Patterns[t.Kind] != "" {
			open = append(open, d.patternNotation(t))
		}
	}
	ruledOut := map[*notation]bool{
		plainNumbers: d.given.decimal == ",", pointNumbers: d.given.decimal == ",", commaNumbers: d.given.decimal == ".",
		dayFirst: d.given.dayFirst == "FALSE" || open != nil, monthFirst: d.given.dayFirst == "TRUE" || open != nil,
		yearFirst: d.given.dayFirst != "" || open != nil,
	}
	return append(open, slices.DeleteFunc(slices.Clone(allNotations), func(n *notation) bool { return ruledOut[n] })...)
}

func (d *Detecting) patternNotation(t *types.Type) *notation {
	parse := d.Parser(t)
	return &notation{option: fmt.Sprintf("the pattern %s alone", d.Patterns[t.Kind]), read: func(text string) (string, *types.Type) {
		if value := parse(text); value != nil {
			return cast.Text(value, t, d.Env), t
		}
		return "", nil
	}}
}

package csv

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/formula"
)

// Detecting is CSV as people save it. Options overrule what it finds. It writes as Format does.
type Detecting struct {
	*Format
	Rescued string // the column, if any, for the values that fit no other

	given     givenOptions
	notations []*notation // those that the options leave open
}

// givenOptions are those that replace a guess.
type givenOptions struct {
	layout              grid.Options
	separator, decimal  string
	dayFirst            string // TRUE, FALSE or empty
	escape              byte
	trimLeft, trimRight bool
	singleLines         bool // no value may hold a line break
	guarded             bool // an apostrophe before a formula is not part of the text
}

// NewDetecting returns a format that infers the dialect and types of each file before it reads it.
// The schema is nil unless the user has listed the columns.
func NewDetecting(job format.Job, o *codec.Options, env plan.Env, schema []types.Field, guarded bool) *Detecting {
	d := &Detecting{Format: New(job, o, env), given: givenOptions{
		layout:      grid.OptionsOf(o, schema),
		separator:   codec.SeparatorOf(o),
		decimal:     o.Choice("decimal", "", ".", ","),
		escape:      o.Character("", "escape"),
		trimLeft:    o.Flag(true, "ignoreLeadingWhiteSpace"),
		trimRight:   o.Flag(true, "ignoreTrailingWhiteSpace"),
		singleLines: !o.Flag(true, "multiLine"),
		guarded:     o.Flag(guarded, "guardFormulas"),
	}}
	d.key = fmt.Sprint(d.key, d.given.guarded, d.Env.Zone)
	d.framing.Strict = true
	if o.Flag(true, "inferSchema") || schema != nil {
		d.given.dayFirst = o.Choice("dayFirst", "", "TRUE", "FALSE")
		d.notations = d.openNotations(d.given.dayFirst)
	}
	if d.policy.Chosen && d.policy.Mode != lines.FailFast {
		o.Refuse("mode", string(d.policy.Mode), "left out here (it belongs to USING csv)")
	}
	if !o.Flag(true, "mergeSchema") {
		o.Refuse("mergeSchema", "false", "true, since the columns of all files are read")
	}
	o.Exclude("USING csv", "lineSep", "emptyValue", "nanValue", "positiveInf", "negativeInf", "preferDate",
		"columnNameOfCorruptRecord", "enforceSchema", "maxColumns", "maxCharsPerColumn")
	return d
}

func (d *Detecting) openNotations(dayIsFirst string) (open []*notation) {
	for _, t := range []*types.Type{types.Date, types.Timestamp, types.TimestampNTZ} {
		if d.Patterns[t.Kind] != "" {
			open = append(open, d.patternNotation(t))
		}
	}
	ruledOut := map[*notation]bool{
		plainNumbers: d.given.decimal == ",",
		pointNumbers: d.given.decimal == ",",
		commaNumbers: d.given.decimal == ".",
		dayFirst:     dayIsFirst == "FALSE" || open != nil,
		monthFirst:   dayIsFirst == "TRUE" || open != nil,
		yearFirst:    dayIsFirst != "" || open != nil,
	}
	return append(open, slices.DeleteFunc(slices.Clone(allNotations), func(n *notation) bool { return ruledOut[n] })...)
}

func (d *Detecting) patternNotation(t *types.Type) *notation {
	parse := d.Parser(t)
	spell := d.exactValues().Speller(t)
	return &notation{kind: grid.Datetime, given: true, read: func(text string) (value, bool) {
		parsed := parse(text)
		if parsed == nil {
			return value{}, false
		}
		return value{plain: spell(parsed), confidence: certain}, true
	}}
}

var inferences = format.NewMemo[*inference]()

func (d *Detecting) inferenceOf(f format.File) (*inference, error) {
	if f.Tail == nil {
		return inferences.Get(f, d.key, func() (*inference, error) { return d.inferFile(f) })
	}
	// A few lines by themselves might suggest another separator, header or notation.
	whole, err := d.inferenceOf(f.Tail.Of)
	if err != nil {
		return nil, err
	}
	own := *whole
	own.framing.Skip = 0
	left := whole.framing.Skip // of the records above the first row, those that are in the tail
	if left > 0 {
		err = own.framing.Each(d.job, f.Tail.Of.Head(f.Tail.Start), func(*lines.Cursor) (bool, error) {
			left--
			return left > 0, nil
		})
	}
	own.framing.Skip = left
	return &own, err
}

// Fits implements format.Fitting.
func (d *Detecting) Fits(f format.File, column types.Field) (bool, error) {
	s, err := d.inferenceOf(f)
	return err == nil && s.Fits(column), err
}

// Currencies implements format.Pricing.
func (d *Detecting) Currencies(f format.File) (map[string]string, error) {
	s, err := d.inferenceOf(f)
	if err != nil {
		return nil, err
	}
	signs := map[string]string{}
	for _, column := range s.Columns {
		if column.Needs.Currency != "" {
			signs[strings.ToLower(column.Name)] = column.Needs.Currency
		}
	}
	return signs, nil
}

// Infer returns the columns of all the files, matched by name.
func (d *Detecting) Infer(all []format.File) ([]types.Field, error) {
	return grid.Unite(d.job, all, d.inferenceOf)
}

// Open finds the wanted columns in f.
func (d *Detecting) Open(f format.File, wanted []types.Field) (format.Part, error) {
	s, err := d.inferenceOf(f)
	if err != nil {
		return nil, err
	}
	own, rescues := format.CutRescued(wanted, d.Rescued)
	schema, found := s.Match(own, d.given.layout.Schema != nil)
	for i, column := range schema {
		if ambiguity := s.decisions[found[i]].ambiguity; ambiguity != "" && !vec.IsText(column.Type) {
			return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT",
				"The column `%s` of %s cannot be read as %s, because %s",
				column.Name, f.Path, column.Type.SQL(), ambiguity)
		}
	}
	held := schema
	if rescues {
		held = append(slices.Clip(schema), wanted[len(own)])
	}
	return lines.NewPart(d.job, f, held, s.framing, func(read []source.Field) lines.Decoder {
		var slots []slot
		var r *rescuer
		for i, field := range read {
			c := field.Column
			if c == len(schema) {
				r = d.newRescuer(f, s, schema, found, i)
				continue
			}
			slots = append(slots, slot{
				column: i,
				field:  s.Columns[found[c]].Position,
				set:    d.setter(s.decisions[found[c]].notation, schema[c].Type),
			})
		}
		return d.decoder(s, slots, r)
	}), nil
}

//go:noinline // or else nothing is inlined into the decoder
func (d *Detecting) decoder(s *inference, slots []slot, r *rescuer) lines.Decoder {
	needed := 1
	for _, slot := range slots {
		needed = max(needed, slot.field+1)
	}
	if r != nil {
		needed = math.MaxInt
	}
	var fields []codec.Field
	return func(at *lines.Cursor, rows *lines.Rows) error {
		fields, _ = s.dialect.Leading(at.Record, fields[:0], needed)
		if extent(fields) == 0 {
			fields, _ = s.dialect.Fields(at.Record, fields[:0])
		}
		if !s.isRow(at.Record, fields) {
			return nil
		}
		row := rows.Next()
		for _, slot := range slots {
			var field codec.Field
			if slot.field < len(fields) {
				field = fields[slot.field]
			}
			v := rows.Cols[slot.column]
			switch {
			case d.hasValue(field) && slot.set(v, row, field.Text):
			case field.Text == "" && field.Quoted && s.quoting != habitual && vec.IsText(v.Type):
				v.SetStr(row, "")
			case !d.hasValue(field) || grid.IsNullMarker(field.Text) || d.Rescued != "":
				v.SetNull(row)
			default:
				return malformed(at.Place, "has %.60q, which is not of the type %s", field.Text, v.Type.SQL())
			}
		}
		if r != nil {
			d.rescue(r, fields, rows.Cols, row)
		}
		return nil
	}
}

func (f *Format) hasValue(field codec.Field) bool { return field.Text != "" && field.Text != f.Null }

// setter returns what stores the values of a column whose notation, if it has one, is n.
func (d *Detecting) setter(n *notation, t *types.Type) codec.Setter {
	set := codec.ValuesOf(codec.NewOptions(nil), d.Env).Setter(t)
	switch {
	case vec.IsText(t):
		return func(v *vec.Vector, row int, text string) bool { return set(v, row, d.unguard(text)) }
	case n == plainNumbers, n == isoDates:
		return set
	case n == nil && d.chosenNotation(t) != nil:
		chosen := d.setter(d.chosenNotation(t), t)
		isISO := func(v *vec.Vector, row int, text string) bool { return t.IsDatetime() && set(v, row, text) }
		return func(v *vec.Vector, row int, text string) bool { return chosen(v, row, text) || isISO(v, row, text) }
	case n == nil: // the user has listed the type; Spark's parser would read 1,5 as 15
		return func(v *vec.Vector, row int, text string) bool {
			return !strings.Contains(text, ",") && set(v, row, text)
		}
	default:
		return func(v *vec.Vector, row int, text string) bool {
			read, ok := n.read(text)
			return ok && set(v, row, read.plain)
		}
	}
}

// chosenNotation returns the one that the options give for a type, or nil. It serves a column in which
// some value fits none, so that the others are still read as the user has said.
func (d *Detecting) chosenNotation(t *types.Type) *notation {
	switch {
	case t.IsNumeric() && d.given.decimal == ",":
		return commaNumbers
	case t.IsNumeric() && d.given.decimal == ".":
		return pointNumbers
	case !t.IsDatetime():
		return nil
	case d.Patterns[t.Kind] != "":
		return d.patternNotation(t)
	case d.given.dayFirst == "TRUE":
		return dayFirst
	case d.given.dayFirst == "FALSE":
		return monthFirst
	default:
		return nil
	}
}

func (d *Detecting) unguard(text string) string {
	if d.given.guarded && text != "" && text[0] == '\'' && formula.NeedsGuard(text) {
		return text[1:]
	}
	return text
}

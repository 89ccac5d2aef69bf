package csv

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// heldBytes is how much is held back to see whether a plain file will do. A longer one is exact.
const heldBytes = 1 << 20

// Export writes one file for other programs, which Detecting reads back with the same rows and values.
type Export struct {
	*Format
	guards bool // against formulas
}

// NewExport returns the format of a .csv or .tsv file.
func NewExport(job format.Job, separator string, env plan.Env, guards bool) Export {
	return Export{New(job, codec.NewOptions(map[string]string{"sep": separator, "escape": `"`}), env), guards}
}

// needsGuard reports whether a spreadsheet would compute text, or it looks as if it had been guarded already.
func needsGuard(text string) bool { return codec.IsFormula(strings.TrimLeft(text, "'")) }

type exporter struct {
	Export
	to       io.Writer
	schema   []types.Field
	spellers []func(any) string
	header   []string

	exact  bool
	held   [][]*string // nil is NULL
	size   int
	marked []bool // the columns that have shown that they are text
	line   []byte
}

// NewWriter implements format.Format.
func (x Export) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	return x.newExporter(w, schema), nil
}

func (x Export) newExporter(w io.Writer, schema []types.Field) *exporter {
	e := &exporter{Export: x, to: w, schema: schema, marked: make([]bool, len(schema))}
	for _, column := range schema {
		e.spellers = append(e.spellers, x.exactValues().Speller(column.Type))
		e.header = append(e.header, e.guard(column.Name))
	}
	return e
}

// BlockRows is zero for as long as the spelling of a row depends on those before it.
func (e *exporter) BlockRows() int {
	for c, column := range e.schema {
		if !e.exact || vec.IsText(column.Type) && !e.marked[c] {
			return 0
		}
	}
	return lines.BlockRows
}

func (e *exporter) Encode(b *vec.Batch) ([]byte, error) {
	var block bytes.Buffer
	own := e.newExporter(&block, e.schema)
	own.exact = true
	own.marked = slices.Repeat([]bool{true}, len(e.schema))
	err := own.Write(b)
	return block.Bytes(), err
}

func (e *exporter) Append(block []byte) error {
	_, err := e.to.Write(block)
	return err
}

// exactValues spells times in full.
func (f *Format) exactValues() codec.Values {
	return codec.ValuesOf(codec.NewOptions(codec.ExactTimes()), f.Env)
}

func (e *exporter) guard(text string) string {
	if !e.guards || !needsGuard(text) {
		return text
	}
	e.job.Advise("formulas",
		"Text that a spreadsheet would compute, such as %.40q, was written with an apostrophe in front. "+
			"FROM takes it off again. To write it unchanged, SET matchbook.export.guardFormulas = false.", text)
	return "'" + text
}

func (e *exporter) Write(b *vec.Batch) error {
	for i := range b.Len {
		row, err := e.spell(b.Row(i))
		if err != nil {
			return err
		}
		if e.exact {
			err = e.writeRow(row)
		} else {
			err = e.hold(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) spell(values []any) ([]*string, error) {
	row := make([]*string, len(values))
	for c, value := range values {
		if value == nil {
			continue
		}
		text := e.spellers[c](value)
		if vec.IsText(e.schema[c].Type) {
			if !utf8.ValidString(text) {
				return nil, format.NotText(e.schema[c].Name)
			}
			text = e.guard(text)
		}
		row[c] = &text
	}
	return row, nil
}

func (e *exporter) hold(row []*string) error {
	for c, text := range row {
		e.size++
		if text != nil {
			row[c] = new(strings.Clone(*text)) // its batch is only borrowed
			e.size += len(*text)
		}
	}
	e.held = append(e.held, row)
	if e.size < heldBytes {
		return nil
	}
	e.exact = true
	return e.release()
}

func (e *exporter) Close() error {
	if e.exact {
		return nil
	}
	e.exact = e.couldBeMisread()
	return e.release()
}

// couldBeMisread reports whether the rows, which are all held, need more than a plain file can say.
func (e *exporter) couldBeMisread() bool {
	for c, column := range e.schema {
		isLongNumber := column.Type.Kind == types.DecimalKind && column.Type.Scale == 0 && column.Type.Precision > 18
		hasOddName := kindOf(e.header[c], allNotations) != grid.Word
		if isLongNumber || hasOddName || vec.IsText(column.Type) && e.looksTyped(c) {
			return true
		}
	}
	return strings.HasPrefix(e.header[0], "sep=") || slices.ContainsFunc(e.held, func(row []*string) bool {
		isEmpty := !slices.ContainsFunc(row, func(text *string) bool { return text != nil })
		isName := func(text *string, name string) bool { return text != nil && *text == name }
		return isEmpty || slices.EqualFunc(row, e.header, isName)
	})
}

// looksTyped reports whether a column has values that look like numbers or dates,
// and no word to show that they are not.
func (e *exporter) looksTyped(column int) (typed bool) {
	for _, row := range e.held {
		if row[column] == nil {
			continue
		}
		kind := kindOf(*row[column], allNotations)
		if kind == grid.Word {
			return false
		}
		typed = typed || kind > grid.Word
	}
	return typed
}

func (e *exporter) release() error {
	names := make([]string, len(e.header))
	for c, name := range e.header {
		names[c] = e.Writing.Spell(name, e.exact || needsQuotes(name))
	}
	if _, err := io.WriteString(e.to, strings.Join(names, e.Writing.Separator)+"\n"); err != nil {
		return err
	}
	for _, row := range e.held {
		if err := e.writeRow(row); err != nil {
			return err
		}
	}
	e.held = nil
	return nil
}

func (e *exporter) writeRow(row []*string) error {
	e.line = e.line[:0]
	for c, text := range row {
		if c > 0 {
			e.line = append(e.line, e.Writing.Separator...)
		}
		if text != nil {
			e.line = append(e.line, e.Writing.Spell(*text, e.quotes(c, *text))...)
		}
	}
	e.line = append(e.line, '\n')
	_, err := e.to.Write(e.line)
	return err
}

// quotes reports whether a value is put in quotes.
// In an exact file, one value is enough to show that its column is text.
func (e *exporter) quotes(column int, text string) bool {
	if !vec.IsText(e.schema[column].Type) {
		return false
	}
	needed := needsQuotes(text)
	if !e.exact || e.marked[column] || text == "" {
		return needed
	}
	e.marked[column] = true
	return needed || kindOf(text, allNotations) != grid.Word
}

package csv

import (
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
	"matchbook/internal/formula"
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

type exporter struct {
	Export
	to       io.Writer
	schema   []types.Field
	spellers []codec.Appender
	header   []string

	exact  bool
	held   [][]*string // nil is NULL
	size   int
	marked []bool // the columns that have shown that they are text
	text   []byte // of the latest value
	line   []byte
}

// NewWriter implements format.Format.
func (x Export) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	return x.newExporter(w, schema), nil
}

func (x Export) newExporter(w io.Writer, schema []types.Field) *exporter {
	e := &exporter{Export: x, to: w, schema: schema, marked: make([]bool, len(schema))}
	for _, column := range schema {
		e.spellers = append(e.spellers, x.exactValues().Appender(column.Type))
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

func (e *exporter) Encode(b *vec.Batch) (format.Block, error) {
	own := e.newExporter(nil, e.schema)
	own.exact = true
	own.marked = slices.Repeat([]bool{true}, len(e.schema))
	text, err := own.encodeExactly(b)
	return format.BlockOf(text, e.to), err
}

// exactValues spells times in full.
func (f *Format) exactValues() codec.Values {
	return codec.ValuesOf(codec.NewOptions(codec.ExactTimes()), f.Env)
}

func (e *exporter) guard(text string) string {
	if !e.guards || !formula.NeedsGuard(text) {
		return text
	}
	e.job.Advise("formulas", "%s", formula.Warning(text))
	return formula.Guard + text
}

func (e *exporter) Write(b *vec.Batch) error {
	row := 0
	for columns := lines.Flat(b); row < b.Len && !e.exact; row++ {
		if err := e.hold(columns, row); err != nil {
			return err
		}
	}
	if row == b.Len {
		return nil
	}
	block, err := e.encodeExactly(new(vec.Batch).Slice(b, row, b.Len))
	if err != nil {
		return err
	}
	return format.BlockOf(block, e.to)()
}

func (e *exporter) encodeExactly(b *vec.Batch) (_ []byte, failure error) {
	appendRow := func(line []byte, columns []*vec.Vector, row int) []byte {
		for c, v := range columns {
			if c > 0 {
				line = append(line, e.Writing.Separator...)
			}
			switch {
			case v.IsNull(row):
			case v.Type.IsNumeric(): // which needs no quotes
				line = e.spellers[c](line, v, row)
			default:
				text, err := e.spell(c, v, row)
				if failure == nil {
					failure = err
				}
				line = e.appendField(line, c, text)
			}
		}
		return line
	}
	block := lines.Encode(b, appendRow, "\n")
	return block, failure
}

// spell returns the text of a value that is not NULL, which is valid until the next call.
func (e *exporter) spell(column int, v *vec.Vector, row int) (string, error) {
	e.text = e.spellers[column](e.text[:0], v, row)
	text := vec.Borrow(e.text)
	switch {
	case !vec.IsText(v.Type):
		return text, nil
	case !utf8.ValidString(text):
		return "", format.NotText(e.schema[column].Name)
	default:
		return e.guard(text), nil
	}
}

func (e *exporter) hold(columns []*vec.Vector, row int) error {
	texts := make([]*string, len(columns))
	for c, v := range columns {
		e.size++
		if v.IsNull(row) {
			continue
		}
		text, err := e.spell(c, v, row)
		if err != nil {
			return err
		}
		texts[c] = new(strings.Clone(text))
		e.size += len(text)
	}
	e.held = append(e.held, texts)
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
			e.line = e.appendField(e.line, c, *text)
		}
	}
	e.line = append(e.line, '\n')
	_, err := e.to.Write(e.line)
	return err
}

func (e *exporter) appendField(line []byte, column int, text string) []byte {
	if e.quotes(column, text) {
		return e.Writing.AppendField(line, text, true)
	}
	if vec.IsText(e.schema[column].Type) {
		return append(line, text...) // quotes has looked for all that the dialect would
	}
	return e.Writing.AppendField(line, text, false)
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

package document

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var csvDefs = []*fn.Def{
	{
		Name: "from_csv",
		Doc: "A line of CSV read as a schema says, with a map of options. " +
			"What does not fit is NULL, unless the option mode is FAILFAST.",
		Examples: fn.Examples{"from_csv('oak;12', 'tree STRING, age INT', map('sep', ';'))": `{"tree":"oak","age":12}`},
		Args:     readerArgs,
		Prepare:  reading(csvOf),
		Impl:     parsing(csvParser),
		Spelling: fn.Leading(1),
		Result: func(s *fn.Site) *types.Type {
			t := structSchemaArg(s)
			for _, f := range t.Fields {
				if f.Type.IsNested() {
					s.Fail(sqlerr.New("UNSUPPORTED_DATATYPE", "A field of CSV cannot hold %s.", f.Type.SQL()))
				}
			}
			return t
		},
	},
	{
		Name:     "to_csv",
		Doc:      "A struct as a line of CSV, with a map of options.",
		Examples: fn.Examples{"to_csv(named_struct('tree', 'oak, old', 'age', 120))": `"oak, old",120`},
		Args:     fn.Args(anyStruct, fn.Optional(fn.Any)),
		Result:   fn.Returns(types.String),
		Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error {
			if s.Type(0).Contains(types.Variant.Equal) {
				return s.Mismatch("UNSUPPORTED_INPUT_TYPE", "a VARIANT has no form in CSV")
			}
			return foldOptions(s, 1, csvOf)
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			spell := csvOf(optionsIn(c.Args, 1), c.Env).lineSpeller(c.Args[0].Type().Fields)
			return fn.Boxed(func(args []any) (any, error) { return spell(args[0].([]any)), nil }).Safe()
		}),
	},
	inference("schema_of_csv", "The type that reads a sample line of CSV.",
		fn.Examples{"schema_of_csv('oak,12,0.5')": "STRUCT<_c0: STRING, _c1: INT, _c2: DOUBLE>"}, csvOf, inferCSV),
}

// csvCodec is how Spark's options say that one line is spelled.
type csvCodec struct {
	codec.CSV
	hasNull              bool // whether nullValue was given
	comment              byte // 0 for none
	maxColumns, maxChars int  // maxChars is -1 for any number
}

func csvOf(o *codec.Options, env plan.Env) csvCodec {
	checkFileOptions(o, "header", "inferSchema", "enforceSchema",
		"columnPruning", "multiLine", "enableDateTimeParsingFallback")
	checkEncoding(o)
	wholeOption(o, 0, "inputBufferSize")
	o.Character("", "charToEscapeQuoteEscaping")
	o.Choice("unescapedQuoteHandling", "STOP_AT_DELIMITER",
		"STOP_AT_CLOSING_QUOTE", "BACK_TO_DELIMITER", "SKIP_VALUE", "RAISE_ERROR")
	c := csvCodec{CSV: codec.CSVOf(o, env), comment: o.Character("", "comment")}
	c.maxColumns = wholeOption(o, 20480, "maxColumns")
	c.maxChars = wholeOption(o, -1, "maxCharsPerColumn")
	_, c.hasNull = o.Lookup("nullValue")
	c.Writing.Break = o.Text("", "lineSep")
	return c
}

// fields returns none for a comment.
func (c csvCodec) fields(line string) ([]codec.Field, error) {
	if c.comment != 0 && line != "" && line[0] == c.comment {
		return nil, nil
	}
	fields, _ := c.Reading.Fields(line, nil)
	isTooLong := func(f codec.Field) bool { return c.maxChars >= 0 && utf8.RuneCountInString(f.Text) > c.maxChars }
	if len(fields) > c.maxColumns || slices.ContainsFunc(fields, isTooLong) {
		return nil, sqlerr.New("MALFORMED_CSV_RECORD",
			"'%.200s' has more than the options maxColumns or maxCharsPerColumn allow.", line)
	}
	return fields, nil
}

func csvParser(t *types.Type, o *codec.Options, env plan.Env) textParser {
	c := csvOf(o, env)
	parsers := make([]codec.Parser, len(t.Fields))
	for i, f := range t.Fields {
		parsers[i] = scalarParser(&c.CSV, f.Type)
	}
	return func(line string) (any, bool, error) {
		fields, err := c.fields(line)
		row := make([]any, len(parsers))
		clean := len(fields) == len(parsers)
		for i, field := range fields[:min(len(fields), len(row))] {
			if !c.IsNull(field) {
				row[i] = parsers[i](field.Text)
				clean = clean && row[i] != nil
			}
		}
		return row, clean, err
	}
}

// scalarParser is the codec's, except that a VARIANT takes the type that each text looks like.
func scalarParser(c *codec.CSV, t *types.Type) codec.Parser {
	if t.Kind != types.VariantKind {
		return c.Parser(t)
	}
	typeOf := c.Classifier()
	return func(text string) any {
		found := typeOf(text)
		if found.Kind == types.DoubleKind {
			found = exactType(text)
		}
		stored, _ := cast.ToVariant(c.Parser(found)(text), found) // every scalar has a form
		return stored
	}
}

// exactType returns the DECIMAL that holds a number, or else STRING.
func exactType(text string) *types.Type {
	n, isNumber := decimal.ParseNumber(text)
	if _, t, fits := n.Exact(); isNumber && fits {
		return t
	}
	return types.String
}

func inferCSV(c csvCodec, sample string) (*types.Type, error) {
	texts, err := c.fields(sample)
	if err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(texts))
	typeOf := c.Classifier()
	for i, field := range texts {
		t := typeOf(field.Text)
		if c.IsNull(field) {
			t = types.String
		}
		fields[i] = types.Field{Name: "_c" + strconv.Itoa(i), Type: t, Nullable: true}
	}
	return types.Struct(fields...), nil
}

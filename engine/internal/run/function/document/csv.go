package document

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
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
		Parsing:  &fn.Parsing{},
		Impl:     fn.Rowwise(fromCSV),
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
		Impl: fn.Rowwise(toCSV).Safe(),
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

// fields returns those of a line, in the memory of buffer. A comment has none.
func (c *csvCodec) fields(line string, buffer []codec.Field) ([]codec.Field, error) {
	if c.comment != 0 && line != "" && line[0] == c.comment {
		return nil, nil
	}
	fields, _ := c.Reading.Fields(line, buffer[:0])
	isTooLong := func(f codec.Field) bool { return c.maxChars >= 0 && utf8.RuneCountInString(f.Text) > c.maxChars }
	if len(fields) > c.maxColumns || slices.ContainsFunc(fields, isTooLong) {
		return nil, sqlerr.New("MALFORMED_CSV_RECORD",
			"'%.200s' has more than the options maxColumns or maxCharsPerColumn allow.", line)
	}
	return fields, nil
}

func fromCSV(call *plan.Call) fn.RowSetter {
	o := optionsIn(call.Args, 2)
	c := csvOf(o, call.Env)
	corrupt, failFast := corruptField(call.T, o), isFailFast(o)
	schema := withoutField(call.T, corrupt)
	setters := slice.Map(schema.Fields, func(f types.Field) codec.Setter { return csvSetter(&c.CSV, f.Type) })

	var fields []codec.Field
	return func(args []*vec.Vector, out *vec.Vector, row int) (err error) {
		line := args[0].Str(row)
		fields, err = c.fields(line, fields)
		if err != nil {
			return err
		}

		clean := len(fields) == len(setters)
		for i, set := range setters {
			switch column := out.Kids[i+vec.Bit(corrupt >= 0 && i >= corrupt)]; {
			case i >= len(fields) || c.IsNull(fields[i]):
				column.SetNull(row)
			case !set(column, row, fields[i].Text):
				column.SetNull(row)
				clean = false
			}
		}
		if !clean && failFast {
			return malformed(line, schema.SQL())
		}
		if corrupt >= 0 {
			showUnlessClean(out.Kids[corrupt], row, line, clean)
		}
		return nil
	}
}

// csvSetter is the codec's, except that a VARIANT takes the type that each text looks like.
func csvSetter(c *codec.CSV, t *types.Type) codec.Setter {
	if t.Kind != types.VariantKind {
		return c.Setter(t)
	}
	typeOf := c.Classifier()
	return func(v *vec.Vector, row int, text string) bool {
		found := typeOf(text)
		if found.Kind == types.DoubleKind {
			found = exactType(text)
		}
		stored, _ := cast.ToVariant(c.Parser(found)(text), found) // every scalar has a form
		v.SetStr(row, stored)
		return true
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
	texts, err := c.fields(sample, nil)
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

package document

import (
	"strconv"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/function/fn"
	"matchbook/engine/internal/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var csvDefs = []*fn.Def{
	{
		Name: "from_csv", Doc: "A line of CSV read as a schema says, with a map of options. What does not fit is NULL, unless the option mode is FAILFAST.",
		Examples: fn.Examples{"from_csv('oak;12', 'tree STRING, age INT', map('sep', ';'))": `{"tree":"oak","age":12}`},
		Args:     readerArgs, Prepare: reading(codec.CSVOf), Impl: parsing(csvParser), Spelling: fn.Leading(1),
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
		Name: "to_csv", Doc: "A struct as a line of CSV, with a map of options.",
		Examples: fn.Examples{"to_csv(named_struct('tree', 'oak, old', 'age', 120))": `"oak, old",120`},
		Args:     fn.Args(anyStruct, fn.Optional(fn.Any)), Result: fn.Returns(types.String), Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error { return foldOptions(s, 1, codec.CSVOf) },
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			spell := codec.CSVOf(optionsIn(c.Args, 1), c.Env).RowSpeller(c.Args[0].Type().Fields)
			return fn.Boxed(func(args []any) (any, error) { return spell(args[0].([]any)), nil }).Total().Safe()
		}),
	},
	inference("schema_of_csv", "The type that reads a sample line of CSV.",
		fn.Examples{"schema_of_csv('oak,12,0.5')": "STRUCT<_c0: STRING, _c1: INT, _c2: DOUBLE>"}, codec.CSVOf, inferCSV),
}

func csvParser(t *types.Type, o *codec.Options, env plan.Env) func(string) (any, bool) {
	c, parsers := codec.CSVOf(o, env), make([]codec.Parser, len(t.Fields))
	for i, f := range t.Fields {
		parsers[i] = c.Parser(f.Type)
	}
	return func(line string) (any, bool) {
		fields, _ := c.Reading.Fields(line, nil)
		row, clean := make([]any, len(parsers)), len(fields) == len(parsers)
		for i, field := range fields[:min(len(fields), len(row))] {
			if !c.IsNull(field) {
				row[i] = parsers[i](field.Text)
				clean = clean && row[i] != nil
			}
		}
		return row, clean
	}
}

func inferCSV(c codec.CSV, sample string) (*types.Type, error) {
	texts, _ := c.Reading.Fields(sample, nil)
	fields, typeOf := make([]types.Field, len(texts)), c.Classifier()
	for i, field := range texts {
		t := typeOf(field.Text)
		if c.IsNull(field) {
			t = types.String
		}
		fields[i] = types.Field{Name: "_c" + strconv.Itoa(i), Type: t, Nullable: true}
	}
	return types.Struct(fields...), nil
}

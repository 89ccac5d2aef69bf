package document

import (
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var variantDefs = []*fn.Def{
	parseJSON, variantGet,
	parseJSON.Trying("try_parse_json", "parse_json, with NULL for text that is not JSON.",
		fn.Examples{"try_parse_json('[1,')": "NULL"}),
	variantGet.Trying("try_variant_get", "variant_get, with NULL for a part that is not of the type.",
		fn.Examples{`try_variant_get(parse_json('{"w": "wide"}'), '$.w', 'int')`: "NULL"}),
	{
		Name:     "is_variant_null",
		Doc:      "Whether a variant is JSON's null, which is not SQL's NULL.",
		Examples: fn.Examples{"is_variant_null(parse_json('[null]'):[0])": "true"},
		Args:     fn.Args(anyVariant),
		Result:   fn.Returns(types.Boolean),
		Null:     plan.NeverNull,
		Impl:     fn.Columns(isVariantNull).Safe(),
	},
	{
		Name:     "schema_of_variant",
		Doc:      "The type of what a variant holds.",
		Examples: fn.Examples{`schema_of_variant(parse_json('{"w": [1.5]}'))`: "OBJECT<w: ARRAY<DECIMAL(2,1)>>"},
		Args:     fn.Args(anyVariant),
		Result:   fn.Returns(types.String),
		Impl:     fn.Row1(func(stored string) string { return variant.SchemaText(variant.Open(stored).Schema()) }),
	},
	{
		Name:     "to_variant_object",
		Doc:      "A struct, map or array as a variant, with objects for the structs and maps.",
		Examples: fn.Examples{"to_variant_object(named_struct('w', 80, 'h', 24))": `{"h":24,"w":80}`},
		Args:     fn.Args(fn.Any),
		Result:   fn.Returns(types.Variant),
		Prepare: func(s *fn.Site) error {
			if !s.Type(0).IsNested() || !hasVariantForm(s.Type(0)) {
				return s.Mismatch("CAST_WITHOUT_SUGGESTION", "%s has no form as an object or an array", s.Type(0).SQL())
			}
			return nil
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.Boxed(func(args []any) (any, error) { return cast.ToVariant(args[0], c.Args[0].Type()) }).Total()
		}),
	},
}

func isVariantNull(in fn.Input, out *vec.Vector) error {
	variants, answers := in.Args[0], vec.Values[bool](out)
	for row := range answers {
		answers[row] = !variants.IsNull(row) && variant.Open(variants.Str(row)).IsNull()
	}
	return nil
}

var anyVariant = fn.Exactly("VARIANT", types.Variant.Equal, types.Variant)

func hasVariantForm(t *types.Type) bool { return coerce.Rules{}.Castable(types.Variant, t) }

var parseJSON = &fn.Def{
	Name:     "parse_json",
	Doc:      "JSON as a VARIANT.",
	Examples: fn.Examples{`parse_json('{"w": 80, "h": 24}')`: `{"h":24,"w":80}`},
	Args:     fn.Args(fn.ExactText),
	Result:   fn.Returns(types.Variant),
	Impl:     fn.Rowwise(encodeJSON).Total(),
	Parsing:  &fn.Parsing{},
}

func encodeJSON(*plan.Call) fn.RowSetter {
	var scanner json.Scanner
	var encoder variant.Encoder
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		text := args[0].Str(row)
		document, _, ok := scanner.Scan(text)
		if !ok {
			return malformed(text, "JSON")
		}
		stored, err := encoder.Encode(document)
		if err != nil {
			return malformed(text, "JSON").WithHint("%s", sqlerr.From(err).Message)
		}
		out.SetStr(row, stored)
		return nil
	}
}

var variantGet = &fn.Def{
	Name: "variant_get",
	Doc: "The part of a variant at a path, cast to a type if one is named; NULL if there is none. " +
		"v:a.b[0] is short for it.",
	Examples: fn.Examples{`variant_get(parse_json('{"sizes": [80, 24]}'), '$.sizes[1]', 'double')`: "24.0"},
	Args:     fn.Args(anyVariant, fn.ExactText, fn.Optional(fn.Any)),
	Spelling: fn.Leading(2),
	Result: func(s *fn.Site) *types.Type {
		// A faulty path is an error even for try_variant_get.
		if written, ok := fn.LiteralText(s.Args[1]); ok {
			_, err := parseVariantPath(written)
			s.Fail(err)
		}
		if len(s.Args) == 2 {
			return types.Variant
		}
		t := schemaArg(s, 2)
		if !hasVariantForm(t) {
			s.Fail(s.Mismatch("CAST_WITHOUT_SUGGESTION", "a variant cannot be cast to %s", t.SQL()))
		}
		return t
	},
	Impl: fn.Rowwise(followPath),
}

func followPath(c *plan.Call) fn.RowSetter {
	compiled := fn.Memo(parseVariantPath)
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		path, err := compiled(args[1].Str(row))
		if err != nil {
			return err
		}
		part, found := path.follow(variant.Open(args[0].Str(row)))
		if !found {
			out.SetNull(row)
			return nil
		}
		return cast.SetFromVariant(part, out, row, c.Env)
	}
}

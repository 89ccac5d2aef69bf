package document

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var jsonDefs = []*fn.Def{
	{
		Name: "from_json",
		Doc: "JSON read as a schema says, with a map of options. " +
			"What does not fit is NULL, unless the option mode is FAILFAST.",
		Examples: fn.Examples{
			`from_json('{"w": 80, "tags": ["x"]}', 'w INT, tags ARRAY<STRING>')`: `{"w":80,"tags":["x"]}`,
		},
		Args:    readerArgs,
		Prepare: reading(jsonOf),
		Impl:    fn.Rowwise(fromJSON),
		Parsing: &fn.Parsing{Prunable: fieldsAreApart},
		Result: func(s *fn.Site) *types.Type {
			t := schemaArg(s, 1)
			if t.Contains(func(t *types.Type) bool { return t.Key != nil && t.Key.Kind != types.StringKind }) {
				s.Fail(s.Mismatch("INVALID_JSON_MAP_KEY_TYPE", "the keys of a map must be strings"))
			}
			s.Fail(requireDocument(s, t))
			return t
		},
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			if c.T.Kind == types.MapKind && style == plan.NameStyle {
				return "entries"
			}
			return fn.Leading(1)(c, args, style)
		},
	},
	{
		Name:     "to_json",
		Doc:      "A struct, array, map or variant as JSON, with a map of options. Fields that are NULL are left out.",
		Examples: fn.Examples{"to_json(named_struct('w', 80, 'h', NULL, 'tags', array('x')))": `{"w":80,"tags":["x"]}`},
		Args:     fn.Args(fn.Any, fn.Optional(fn.Any)),
		Result:   fn.Returns(types.String),
		Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error {
			s.Fail(foldOptions(s, 1, jsonOf))
			if s.Type(0).Kind == types.NullKind {
				s.CastArg(0, types.Struct())
			}
			return requireDocument(s, s.Type(0))
		},
		Impl: fn.Rowwise(toJSON).Total().Safe(),
	},
	inference("schema_of_json", "The type that reads a sample of JSON.",
		fn.Examples{`schema_of_json('{"w": 80, "tags": ["x"]}')`: "STRUCT<tags: ARRAY<STRING>, w: BIGINT>"},
		jsonInferenceOf, inferJSON),
	getJSONObject,
	{
		Name:     "json_array_length",
		Doc:      "How many elements a JSON array has; NULL for any other text.",
		Examples: fn.Examples{"json_array_length('[0, [1, 2]]')": "2"},
		Args:     fn.Args(fn.ExactText),
		Result:   fn.Returns(types.Int),
		Impl:     inspecting(json.Array, storeLength),
	},
	{
		Name:     "json_object_keys",
		Doc:      "The keys of a JSON object; NULL for any other text.",
		Examples: fn.Examples{`json_object_keys('{"w": 80, "h": {"x": 1}}')`: `["w","h"]`},
		Args:     fn.Args(fn.ExactText),
		Result:   fn.Returns(types.Array(types.String, true)),
		Impl:     inspecting(json.Object, storeKeys),
	},
}

func toJSON(c *plan.Call) fn.RowSetter {
	write := codec.JSONOf(optionsIn(c.Args, 1), c.Env).Writer(c.Args[0].Type())
	var text []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		text = write(text[:0], args[0], row)
		out.SetStr(row, vec.Borrow(text))
		return nil
	}
}

func requireDocument(s *fn.Site, t *types.Type) error {
	if t.IsNested() || t.Kind == types.VariantKind {
		return nil
	}
	return s.Mismatch("INVALID_JSON_SCHEMA", "the type must be a STRUCT, ARRAY, MAP or VARIANT, not %s", t.SQL())
}

func jsonOf(o *codec.Options, env plan.Env) codec.JSON {
	checkFileOptions(o, "multiLine", "useUnsafeRow", "enableDateTimeParsingFallback")
	checkEncoding(o)
	return codec.JSONOf(o, env)
}

type jsonInference struct {
	codec.JSON
	decimals bool
}

func jsonInferenceOf(o *codec.Options, env plan.Env) jsonInference {
	return jsonInference{jsonOf(o, env), o.Flag(false, "prefersDecimal") && !o.Flag(false, "primitivesAsString")}
}

func inferJSON(j jsonInference, sample string) (*types.Type, error) {
	v, _, ok := j.Syntax.Parse(sample)
	if strings.TrimSpace(sample) == "" {
		return types.String, nil
	} else if !ok {
		return nil, malformed(sample, "JSON")
	}
	if j.decimals && hasNegativeScale(v) {
		return nil, sqlerr.New("NEGATIVE_SCALE_DISALLOWED",
			"A number whose exponent adds zeros, as in 15E2, is not inferred to be a DECIMAL.")
	}
	if t := j.Settled(withoutEmptyNames(j.Infer(v))); t != nil {
		return t, nil
	}
	if v.Kind() == json.Array {
		return types.Array(types.Struct(), true), nil
	}
	return types.Struct(), nil
}

func hasNegativeScale(v json.Value) bool {
	if v.Kind() != json.Float {
		return slices.ContainsFunc(slices.Collect(v.Members()), hasNegativeScale)
	}
	n, ok := decimal.ParseNumber(v.Text())
	return ok && n.Scale < 0
}

// withoutEmptyNames leaves out the fields of empty keys, as Spark does.
func withoutEmptyNames(t *types.Type) *types.Type {
	switch t.Kind {
	case types.ArrayKind:
		return types.Array(withoutEmptyNames(t.Elem), true)
	case types.StructKind:
		var named []types.Field
		for _, f := range t.Fields {
			if f.Name != "" {
				f.Type = withoutEmptyNames(f.Type)
				named = append(named, f)
			}
		}
		return types.Struct(named...)
	default:
		return t
	}
}

// Package document holds the functions of JSON, VARIANT, CSV, XML and URLs.
package document

import (
	"slices"
	"strings"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/function/fn"
	"matchbook/engine/internal/parser/syntax"
	"matchbook/engine/internal/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(jsonDefs, variantDefs, csvDefs, xmlDefs, xpathDefs, urlDefs)

var (
	anyStruct = fn.Exactly("a STRUCT", func(t *types.Type) bool { return t.Kind == types.StructKind }, nil)

	readerArgs    = fn.Args(fn.ExactText, fn.Any, fn.Optional(fn.Any))
	inferenceArgs = fn.Args(fn.Constant(fn.ExactText), fn.Optional(fn.Any))
)

// lackedOptions change Spark's answers, and so must not pass unnoticed as other unknown ones do.
var lackedOptions = []string{
	"locale", "chartoescapequoteescaping", "comment",
	"unescapedquotehandling", "singlevariantcolumn", "writenonasciicharacterascodepoint",
	"ignorenamespace", "wildcardcolname", "rowvalidationxsdpath",
}

// foldOptions checks argument i, if there is one, as a constant map of options that read accepts.
func foldOptions[T any](s *fn.Site, i int, read func(*codec.Options, plan.Env) T) error {
	if i >= len(s.Args) {
		return nil
	}
	switch t := s.Type(i); {
	case t.Kind != types.MapKind || !plan.Foldable(s.Args[i]):
		return sqlerr.New("INVALID_OPTIONS.NON_MAP_FUNCTION", "The options of `%s` must be written as map('name', 'value').", s.Name)
	case t.Key.Kind != types.NullKind && (t.Key.Kind != types.StringKind || t.Elem.Kind != types.StringKind):
		return sqlerr.New("INVALID_OPTIONS.NON_STRING_TYPE", "The names and values of options must be strings, not %s.", t.SQL())
	}
	if s.Value(i); s.Err() != nil {
		return nil
	}
	o := optionsIn(s.Args, i)
	read(o, s.Env)
	for _, key := range o.Unread() {
		if slices.Contains(lackedOptions, key) {
			return sqlerr.NotImplemented("the option %s of `%s`", key, s.Name)
		}
	}
	return o.Err()
}

// optionsIn returns the options that foldOptions left as argument i.
func optionsIn(args []plan.Expr, i int) *codec.Options {
	written := map[string]string{}
	if i < len(args) {
		m, _ := args[i].(*plan.Literal).Value.(vec.Map)
		for entry, key := range m.Keys {
			written[key.(string)], _ = m.Values[entry].(string)
		}
	}
	return codec.NewOptions(written)
}

// schemaArg reads argument i as the type to parse into.
func schemaArg(s *fn.Site, i int) *types.Type {
	var written any
	if s.Type(i).Kind == types.StringKind && plan.Foldable(s.Args[i]) {
		written = s.Value(i)
	}
	if written == nil {
		s.Fail(sqlerr.New("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema must be a constant string, such as 'id INT, name STRING'."))
		return types.Struct()
	}
	t, err := syntax.Schema(written.(string))
	if s.Fail(err); err != nil {
		return types.Struct()
	}
	return fn.Nullable(t)
}

func structSchemaArg(s *fn.Site) *types.Type {
	t := schemaArg(s, 1)
	if t.Kind != types.StructKind {
		s.Fail(sqlerr.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema must list columns, but is %s.", t.SQL()))
	}
	return t
}

// reading is the Prepare of a function of text, a schema and options.
func reading[T any](read func(*codec.Options, plan.Env) T) func(*fn.Site) error {
	return func(s *fn.Site) error {
		if s.Fail(foldOptions(s, 2, read)); s.Err() == nil && strings.EqualFold(optionsIn(s.Args, 2).Text("", "mode"), "DROPMALFORMED") {
			return sqlerr.New("PARSE_MODE_UNSUPPORTED", "`%s` cannot drop a row: its mode is PERMISSIVE or FAILFAST.", s.Name)
		}
		return nil
	}
}

// parsing lifts a parser that gives what it could read of a text, and whether that was all.
func parsing(parser func(t *types.Type, o *codec.Options, env plan.Env) func(text string) (value any, clean bool)) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		o := optionsIn(c.Args, 2)
		failFast, corruptName := strings.EqualFold(o.Text("", "mode"), "FAILFAST"), o.Text("_corrupt_record", "columnNameOfCorruptRecord")
		t, corrupt := c.T, slices.IndexFunc(c.T.Fields, func(f types.Field) bool { return f.Name == corruptName && f.Type.Kind == types.StringKind })
		if corrupt >= 0 {
			t = types.Struct(slices.Delete(slices.Clone(t.Fields), corrupt, corrupt+1)...)
		}
		parse := parser(t, o, c.Env)
		return fn.Boxed(func(args []any) (any, error) {
			value, clean := parse(args[0].(string))
			var unread any
			switch {
			case clean:
			case failFast:
				return nil, malformed(args[0].(string), t.SQL())
			case value == nil && t.Kind == types.StructKind:
				value, unread = make([]any, len(t.Fields)), args[0]
			default:
				unread = args[0]
			}
			if corrupt >= 0 && value != nil {
				value = slices.Insert(value.([]any), corrupt, unread)
			}
			return value, nil
		})
	})
}

func malformed(text, wanted string) error {
	return sqlerr.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "'%.200s' cannot be read as %s.", text, wanted)
}

// inference describes a function that spells the type of a constant sample.
func inference[T any](name, doc string, examples fn.Examples, read func(*codec.Options, plan.Env) T, infer func(T, string) (*types.Type, error)) *fn.Def {
	return &fn.Def{
		Name: name, Doc: doc, Examples: examples, Args: inferenceArgs, Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error {
			if s.Value(0) == nil {
				return s.Mismatch("UNEXPECTED_NULL", "the sample cannot be NULL")
			}
			return foldOptions(s, 1, read)
		},
		Rewrite: func(s *fn.Site) plan.Expr {
			t, err := infer(read(optionsIn(s.Args, 1), s.Env), s.Value(0).(string))
			if s.Fail(err); err != nil {
				return nil
			}
			return fn.Text(t.SQL())
		},
	}
}

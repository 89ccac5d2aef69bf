// Package document holds the functions of JSON, VARIANT, CSV, XML, Avro and URLs.
package document

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(jsonDefs, variantDefs, colonDefs, csvDefs, xmlDefs, xpathDefs, avroDefs, urlDefs)

var (
	anyStruct = fn.Exactly("a STRUCT", fn.IsKind(types.StructKind), types.Struct())

	readerArgs    = fn.Args(fn.ExactText, fn.Any, fn.Optional(fn.Any))
	inferenceArgs = fn.Args(fn.Constant(fn.ExactText), fn.Optional(fn.Any))
)

// reading is the Prepare of a function of text, a schema and options.
func reading[T any](read func(*codec.Options, plan.Env) T) func(*fn.Site) error {
	return func(s *fn.Site) error {
		t := schemaArg(s, 1)
		if err := foldOptions(s, 2, read); err != nil || s.Err() != nil {
			return err
		}
		o := optionsIn(s.Args, 2)
		if err := refuseDropping(s, o); err != nil {
			return err
		}
		if i := corruptField(t, o); i >= 0 && t.Fields[i].Type.Kind != types.StringKind {
			return sqlerr.New("INVALID_CORRUPT_RECORD_TYPE",
				"The field `%s` takes malformed text, so it must be a STRING.", t.Fields[i].Name)
		}
		return nil
	}
}

func refuseDropping(s *fn.Site, o *codec.Options) error {
	if !strings.EqualFold(o.Text("", "mode"), "DROPMALFORMED") {
		return nil
	}
	return sqlerr.New("PARSE_MODE_UNSUPPORTED", "`%s` cannot drop a row: its mode is PERMISSIVE or FAILFAST.", s.Name)
}

// corruptField returns the position of the field that takes a malformed text, or -1.
func corruptField(t *types.Type, o *codec.Options) int {
	name := o.Text("_corrupt_record", "columnNameOfCorruptRecord")
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}

// withoutField returns t as it is for a negative position.
func withoutField(t *types.Type, position int) *types.Type {
	if position < 0 {
		return t
	}
	return types.Struct(slices.Delete(slices.Clone(t.Fields), position, position+1)...)
}

// showUnlessClean sets a row of the field that takes a malformed text.
func showUnlessClean(field *vec.Vector, row int, text string, clean bool) {
	if clean {
		field.SetNull(row)
	} else {
		field.Set(row, text)
	}
}

func isFailFast(o *codec.Options) bool { return strings.EqualFold(o.Text("", "mode"), "FAILFAST") }

// textParser gives what it could read of a text, and whether that was all. Its error ends the statement in any mode.
type textParser func(text string) (value any, clean bool, err error)

// parsing lifts a parser.
func parsing(parser func(t *types.Type, o *codec.Options, env plan.Env) textParser) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		o := optionsIn(c.Args, 2)
		failFast := isFailFast(o)
		corrupt := corruptField(c.T, o)
		t := withoutField(c.T, corrupt)
		parse := parser(t, o, c.Env)

		return fn.Boxed(func(args []any) (any, error) {
			value, clean, err := parse(args[0].(string))
			var unread any
			switch {
			case err != nil:
				return nil, err
			case clean:
			case failFast:
				return nil, malformed(args[0].(string), t.SQL())
			case value == nil && t.Kind == types.StructKind:
				value = make([]any, len(t.Fields))
				unread = args[0]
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

func malformed(text, wanted string) *sqlerr.Error {
	return sqlerr.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "'%.200s' cannot be read as %s.", text, wanted)
}

// inference describes a function that spells the type of a constant sample.
func inference[T any](
	name, doc string,
	examples fn.Examples,
	read func(*codec.Options, plan.Env) T,
	infer func(T, string) (*types.Type, error),
) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     inferenceArgs,
		Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error {
			if s.Value(0) == nil {
				return s.Mismatch("UNEXPECTED_NULL", "the sample cannot be NULL")
			}
			return foldOptions(s, 1, read)
		},
		Rewrite: func(s *fn.Site) plan.Expr {
			t, err := infer(read(optionsIn(s.Args, 1), s.Env), s.Value(0).(string))
			if err != nil {
				s.Fail(err)
				return nil
			}
			return fn.Text(t.SQL())
		},
	}
}

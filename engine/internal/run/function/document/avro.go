package document

import (
	"errors"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var avroDefs = []*fn.Def{
	{
		Name: "from_avro",
		Doc: "One value of Avro's, read by the schema that it was written with, with a map of options. " +
			"What is malformed is an error, unless the option mode is PERMISSIVE.",
		Examples: fn.Examples{`from_avro(X'04020400', '{"type": "array", "items": "int"}')`: "[1,2]"},
		Args:     fn.Args(fn.Exactly("BINARY", fn.IsKind(types.BinaryKind), types.Binary), fn.Any, fn.Optional(fn.Any)),
		Prepare:  func(s *fn.Site) error { return foldAvro(s, 1) },
		Result: func(s *fn.Site) *types.Type {
			d, err := newAvroDecoding(s.Args, 1, s.Env)
			s.Fail(err)
			return d.t
		},
		Impl:     fn.RowwiseWithNulls(fromAvro),
		Spelling: paddedWithNull(3),
	},
	{
		Name:     "to_avro",
		Doc:      "A value in Avro's encoding, by a schema or else by the one that suits its type.",
		Examples: fn.Examples{"hex(to_avro(array(1, 2)))": "04020400"},
		Args:     fn.Args(fn.Any, fn.Optional(fn.Any)),
		Prepare:  prepareToAvro,
		Result:   fn.Returns(types.Binary),
		Impl:     fn.RowwiseWithNulls(toAvro),
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			return fn.Named(c.Name)(c, args[:2], style)
		},
	},
	{
		Name:     "schema_of_avro",
		Doc:      "The type that from_avro gives for a schema, with a map of options.",
		Examples: fn.Examples{`schema_of_avro('["null", {"type": "map", "values": "long"}]')`: "MAP<STRING, BIGINT>"},
		Args:     fn.Args(fn.Any, fn.Optional(fn.Any)),
		Prepare:  func(s *fn.Site) error { return foldAvro(s, 0) },
		Rewrite: func(s *fn.Site) plan.Expr {
			d, err := newAvroDecoding(s.Args, 0, s.Env)
			s.Fail(err)
			return fn.Text(d.t.SQL())
		},
		Spelling: paddedWithNull(2),
	},
}

// paddedWithNull spells a call as Spark does, with NULL for the last of so many arguments if it was left out.
func paddedWithNull(count int) fn.Spelling {
	return func(c *plan.Call, args []string, style plan.Style) string {
		return fn.Named(c.Name)(c, append(args[:len(args):len(args)], "NULL")[:count], style)
	}
}

func foldAvroSchema(s *fn.Site, i int) error {
	if s.Type(i).Kind != types.StringKind || !plan.Foldable(s.Args[i]) || s.Value(i) == nil {
		return s.Mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "the schema must be a constant string of JSON")
	}
	return nil
}

// foldAvro checks the schema that is argument i, and the options after it, for which NULL stands for none.
func foldAvro(s *fn.Site, i int) error {
	if err := foldAvroSchema(s, i); err != nil {
		return err
	}
	if i+1 < len(s.Args) && s.Type(i+1).Kind == types.NullKind {
		s.Value(i + 1)
		return nil
	}
	return foldOptions(s, i+1, func(o *codec.Options, env plan.Env) datum.Options {
		if _, isGiven := o.Lookup("avroSchemaUrl"); isGiven {
			o.Fail(sqlerr.NotImplemented("the option avroSchemaUrl of `%s`", s.Name))
		}
		s.Fail(refuseDropping(s, o))
		return datum.OptionsOf(o, env.Zone)
	})
}

// avroDecoding is what a schema and options say of a call.
type avroDecoding struct {
	t            *types.Type
	read         datum.Reader
	isPermissive bool
}

// newAvroDecoding takes the schema from argument i. Even with an error it gives a type.
func newAvroDecoding(args []plan.Expr, i int, env plan.Env) (avroDecoding, error) {
	failed := avroDecoding{t: types.Null}
	o := optionsIn(args, i+1)
	text, _ := fn.LiteralText(args[i])
	written, err := datum.ParseGiven(text)
	read := written
	if evolved, isGiven := o.Lookup("avroSchema"); isGiven && err == nil {
		read, err = datum.ParseGiven(evolved)
	}
	if err != nil {
		return failed, err
	}

	options := datum.OptionsOf(o, env.Zone)
	d := avroDecoding{isPermissive: !strings.EqualFold(o.Text("FAILFAST", "mode"), "FAILFAST")}
	d.t, err = options.Type(read)
	if err != nil {
		return failed, err
	}
	if d.isPermissive {
		d.t = fn.Nullable(d.t)
	}
	d.read, err = options.Reader(written, read, d.t)
	if err != nil {
		return failed, sqlerr.New("AVRO_INCOMPATIBLE_READ_TYPE", "The option avroSchema does not fit: %v.", err)
	}
	return d, nil
}

func fromAvro(c *plan.Call) fn.RowSetter {
	d, _ := newAvroDecoding(c.Args, 1, c.Env) // which analysis has tried
	var in datum.Input
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		if args[0].IsNull(row) {
			return fn.ErrNull
		}
		in.Reset(vec.Raw(args[0].Str(row)))
		err := d.read.Read(&in, out, row)
		_, isKnown := errors.AsType[*sqlerr.Error](err)
		switch {
		case err == nil || isKnown && !d.isPermissive:
			return err
		case !d.isPermissive:
			return sqlerr.New("MALFORMED_AVRO_MESSAGE",
				"X'%.100X' does not fit its Avro schema: %v.", args[0].Str(row), err).
				WithHint("For NULL instead, pass map('mode', 'PERMISSIVE').")
		case d.t.Kind != types.StructKind:
			return fn.ErrNull
		}
		out.Set(row, make([]any, len(d.t.Fields)))
		return nil
	}
}

// prepareToAvro leaves the schema as a third argument. Without one it depends on whether the value
// may be NULL, which the optimizer may come to know better.
func prepareToAvro(s *fn.Site) (err error) {
	if len(s.Args) == 1 {
		s.Args = append(s.Args, fn.Null())
	}
	var text string
	if s.Type(1).Kind == types.NullKind {
		text, err = datum.Style{Name: datum.DefaultName}.Describe(s.Type(0), s.Args[0].Nullable())
	} else {
		err = foldAvroSchema(s, 1)
		text, _ = fn.LiteralText(s.Args[1])
	}
	if err != nil {
		return err
	}
	s.Args = append(s.Args, fn.Text(text))
	_, err = avroWriter(s.Args)
	return err
}

func avroWriter(args []plan.Expr) (datum.Writer, error) {
	text, _ := fn.LiteralText(args[2])
	schema, err := datum.ParseGiven(text)
	if err != nil {
		return nil, err
	}
	return datum.Options{Calendar: datum.Corrected}.Writer(args[0].Type(), schema)
}

func toAvro(c *plan.Call) fn.RowSetter {
	write, _ := avroWriter(c.Args) // which analysis has tried
	var encoded []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) (err error) {
		if args[0].IsNull(row) {
			return fn.ErrNull
		}
		encoded, err = write(encoded[:0], args[0], row)
		out.SetStr(row, vec.Borrow(encoded))
		return err
	}
}

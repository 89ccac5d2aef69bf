// Package session holds the functions that tell of the session, convert between types, or raise errors.
package session

import (
	"cmp"
	"os/user"
	"slices"
	"sync"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(sessionInfo, inputFile, conversions, assertions, storing, clustering)

var sessionInfo = []*fn.Def{
	{
		Name:       "current_catalog",
		Doc:        "The catalog in which names are looked up.",
		Examples:   fn.Examples{"current_catalog()": "spark_catalog"},
		Result:     fn.Returns(types.String),
		Contextual: true,
		Impl:       fn.FromEnv(func(env plan.Env) any { return env.Catalog }),
	},
	{
		Name:       "current_schema",
		Aliases:    []string{"current_database"},
		Doc:        "The database in which names are looked up.",
		Examples:   fn.Examples{"current_schema()": "default"},
		Result:     fn.Returns(types.String),
		Contextual: true,
		Spelling:   fn.Named("current_schema"),
		Impl:       fn.FromEnv(func(env plan.Env) any { return cmp.Or(env.Database, "default") }),
	},
	{
		Name:       "current_user",
		Aliases:    []string{"user", "session_user"},
		Doc:        "The name of the account that runs the engine.",
		Examples:   fn.Examples{"current_user() = session_user()": "true"},
		Result:     fn.Returns(types.String),
		Contextual: true,
		Impl:       fn.FromEnv(func(plan.Env) any { return userName() }),
	},
	{
		Name:     "version",
		Doc:      "The version of Spark whose SQL is spoken, and then the engine's name in place of Spark's revision.",
		Examples: fn.Examples{"version()": "4.1.2 matchbook"},
		Result:   fn.Returns(types.String),
		Impl:     fn.FromEnv(func(plan.Env) any { return "4.1.2 matchbook" }),
	},
	{
		Name:     "spark_partition_id",
		Doc:      "The partition of a row. It is always 0, since all rows are in one.",
		Examples: fn.Examples{"spark_partition_id()": "0"},
		Result:   fn.Returns(types.Int),
		Random:   true,
		Spelling: fn.Capitals,
		Impl:     fn.FromEnv(func(plan.Env) any { return int32(0) }),
	},
	{
		Name:     "monotonically_increasing_id",
		Doc:      "A number for each row that is greater than that of the row before.",
		Examples: fn.Examples{"SELECT max(n) FROM (SELECT monotonically_increasing_id() AS n FROM range(5))": "4"},
		Result:   fn.Returns(types.Long),
		Random:   true,
		Impl: func(*plan.Call) fn.Body {
			var next int64
			return fn.Body{Total: true, Loop: func(_ fn.Input, out *vec.Vector) error {
				ids := vec.Values[int64](out)
				for i := range ids {
					ids[i] = next
					next++
				}
				return nil
			}}
		},
	},
	{
		Name:     "typeof",
		Doc:      "The type of an expression, which is not evaluated.",
		Examples: fn.Examples{"typeof(1.50)": "decimal(3,2)"},
		Args:     fn.Args(fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return fn.Text(s.Type(0).String()) },
	},
}

var inputFile = []*fn.Def{
	ofInputFile("input_file_name",
		"The URI of the file that a row was read from, or '' if that is not known.", types.String, "", ""),
	ofInputFile("input_file_block_start",
		"Where in its file a row's block begins, which is at 0, or -1 if the file is not known.",
		types.Long, int64(-1), "-1"),
	ofInputFile("input_file_block_length",
		"The bytes in a row's block, which is its whole file, or -1 if that is not known.",
		types.Long, int64(-1), "-1"),
}

// ofInputFile is evaluated only where no scan can answer for it.
func ofInputFile(name, doc string, t *types.Type, unknown any, shown string) *fn.Def {
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  fn.Examples{name + "()": shown},
		Result:    fn.Returns(t),
		Null:      plan.NeverNull,
		Random:    true,
		InputFile: true,
		Impl:      fn.FromEnv(func(plan.Env) any { return unknown }),
	}
}

var userName = sync.OnceValue(func() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
})

var conversions = []*fn.Def{
	{
		Name: "cast",
		Doc: "CAST(value AS type), or value::type, converts a value. " +
			"TRY_CAST gives NULL where that raises an error.",
		Examples: fn.Examples{"cast('42' AS INT) + 1": "43", "try_cast('forty' AS INT)": "NULL"},
		Args:     fn.Args(fn.Optional(fn.Repeated(fn.Any))),
		Prepare: func(*fn.Site) error {
			return sqlerr.New("WRONG_NUM_ARGS.WITH_SUGGESTION", "A cast is written CAST(value AS type).")
		},
	},
	conversion("boolean", types.Boolean, "'yes'", "true"),
	conversion("tinyint", types.Byte, "'12'", "12"),
	conversion("smallint", types.Short, "'1200'", "1200"),
	conversion("int", types.Int, "7.9", "7"),
	conversion("bigint", types.Long, "'3000000000'", "3000000000"),
	conversion("float", types.Float, "'0.5'", "0.5"),
	conversion("double", types.Double, "'1e10'", "1.0E10"),
	conversion("decimal", types.Decimal(10, 0), "7.5", "8"),
	conversion("date", types.Date, "'2024-07-04 09:30'", "2024-07-04"),
	conversion("timestamp", types.Timestamp, "'2024-07-04'", "2024-07-04 00:00:00"),
	conversion("binary", types.Binary, "'tea'", "tea"),
	conversion("string", types.String, "array(1, 2)", "[1, 2]"),
}

func conversion(name string, t *types.Type, example, answer string) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      "A value cast to " + t.SQL() + ".",
		Examples: fn.Examples{name + "(" + example + ")": answer},
		Args:     fn.Args(fn.Any),
		Spelling: fn.Template("%s"),
		Rewrite: func(s *fn.Site) plan.Expr {
			if !s.Rules().Castable(s.Type(0), t) {
				s.Fail(s.Mismatch("CAST_WITHOUT_SUGGESTION", "%s cannot be cast to %s", s.Type(0).SQL(), t.SQL()))
			}
			return s.Cast(s.Args[0], t)
		},
	}
}

var assertions = []*fn.Def{
	{
		Name:     "raise_error",
		Doc:      "Fails the statement with a message.",
		Examples: fn.Examples{"if(2 > 1, 'fine', raise_error('impossible'))": "fine"},
		Args:     fn.Args(types.String),
		Result:   fn.Returns(types.Null),
		Spelling: fn.Template("raise_error(USER_RAISED_EXCEPTION, map(errorMessage, %s))"),
		Impl: fn.BoxedWithNulls(func(args []any) (any, error) {
			return nil, sqlerr.New("USER_RAISED_EXCEPTION", "%v", cmp.Or[any](args[0], "null"))
		}),
	},
	{
		Name:     "assert_true",
		Doc:      "NULL if a condition is true. Otherwise it fails the statement, with a message if one is given.",
		Examples: fn.Examples{"assert_true(2 > 1)": "NULL"},
		Args:     fn.Args(types.Boolean, fn.Optional(types.String)),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 1 {
				s.Args = append(s.Args, fn.Text("'"+plan.SQL(s.Args[0])+"' is not true!"))
			}
			return nil
		},
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Call("if", s.Args[0], fn.Null(), s.Call("raise_error", s.Args[1]))
		},
	},
}

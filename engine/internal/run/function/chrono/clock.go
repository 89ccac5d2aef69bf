package chrono

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var clocks = []*fn.Def{
	{
		Name:       "current_timestamp",
		Aliases:    []string{"now"},
		Doc:        "The instant at which the statement began.",
		Examples:   fn.Examples{"now() = current_timestamp()": "true"},
		Result:     fn.Returns(types.Timestamp),
		Contextual: true,
		Impl:       fn.FromEnv(func(env plan.Env) any { return env.Now }),
	},
	{
		Name:       "localtimestamp",
		Doc:        "What the clocks of the session's time zone showed when the statement began.",
		Examples:   fn.Examples{"typeof(localtimestamp())": "timestamp_ntz"},
		Result:     fn.Returns(types.TimestampNTZ),
		Contextual: true,
		Impl:       fn.FromEnv(func(env plan.Env) any { return datetime.ToLocal(env.Now, env.Zone) }),
	},
	{
		Name:       "current_date",
		Aliases:    []string{"curdate"},
		Doc:        "The date in the session's time zone when the statement began.",
		Examples:   fn.Examples{"current_date() = date(now())": "true"},
		Result:     fn.Returns(types.Date),
		Contextual: true,
		Spelling:   fn.Named("current_date"),
		Impl:       fn.FromEnv(func(env plan.Env) any { return datetime.DateOf(env.Now, env.Zone) }),
	},
	{
		Name:       "current_timezone",
		Doc:        "The session's time zone.",
		Examples:   fn.Examples{"current_timezone()": "UTC"},
		Result:     fn.Returns(types.String),
		Contextual: true,
		Impl:       fn.FromEnv(func(env plan.Env) any { return env.Zone.String() }),
	},
	specialTime("special date", types.Date),
	specialTime("special timestamp", types.Timestamp),
	specialTime("special timestamp_ntz", types.TimestampNTZ),
}

// specialTime describes what a cast of a word such as 'today' becomes.
func specialTime(name string, t *types.Type) *fn.Def {
	return &fn.Def{
		Name:       name,
		Hidden:     true,
		Args:       fn.Args(types.String),
		Result:     fn.Returns(t),
		Contextual: true,
		Spelling:   fn.Template("cast(%s as " + t.String() + ")"),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.Boxed(func(args []any) (any, error) {
				if t.Kind == types.TimestampKind {
					instant, _ := datetime.ParseSpecial(args[0].(string), c.Env.Now, c.Env.Zone)
					return instant, nil
				}
				local, _ := datetime.ParseSpecial(args[0].(string), datetime.ToLocal(c.Env.Now, c.Env.Zone), time.UTC)
				if t.Kind == types.DateKind {
					return datetime.DateOf(local, time.UTC), nil
				}
				return local, nil
			}).Total().Safe()
		}),
	}
}

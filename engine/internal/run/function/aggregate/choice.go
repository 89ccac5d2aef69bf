package aggregate

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var choiceDefs = []*fn.Def{
	{
		Name:      "min",
		Doc:       "The least value that is not NULL.",
		Args:      fn.Args(fn.Any),
		Prepare:   ordered(0),
		Result:    fn.SameAs(0),
		Aggregate: extreme(-1),
		Examples:  fn.Examples{"SELECT min(x) FROM VALUES ('pear'), ('fig'), (NULL) t(x)": "fig"},
	},
	{
		Name:      "max",
		Doc:       "The greatest value that is not NULL.",
		Args:      fn.Args(fn.Any),
		Prepare:   ordered(0),
		Result:    fn.SameAs(0),
		Aggregate: extreme(1),
		Examples:  fn.Examples{"SELECT max(id) FROM range(7)": "6"},
	},
	{
		Name:      "min_by",
		Doc:       "The first argument, from the row in which the second is least.",
		Args:      fn.Args(fn.Any, fn.Any),
		Prepare:   ordered(1),
		Result:    fn.SameAs(0),
		Aggregate: extremeBy(-1),
		Examples:  fn.Examples{"SELECT min_by(city, rain) FROM VALUES ('Lima', 1), ('Oslo', 76) t(city, rain)": "Lima"},
	},
	{
		Name:      "max_by",
		Doc:       "The first argument, from the row in which the second is greatest.",
		Args:      fn.Args(fn.Any, fn.Any),
		Prepare:   ordered(1),
		Result:    fn.SameAs(0),
		Aggregate: extremeBy(1),
		Examples:  fn.Examples{"SELECT max_by(city, rain) FROM VALUES ('Lima', 1), ('Oslo', 76) t(city, rain)": "Oslo"},
	},
	positional("first", "first_value",
		"The value in the first row, or with true as the second argument the first that is not NULL.", false, "7"),
	positional("last", "last_value",
		"The value in the last row, or with true as the second argument the last that is not NULL.", true, "9"),
	positional("any_value", "",
		"The value in some row, or with true as the second argument in some row where it is not NULL.", false, "7"),
}

func ordered(arg int) func(*fn.Site) error {
	return func(s *fn.Site) error { return s.RequireOrder(s.Type(arg)) }
}

func positional(name, alias, doc string, last bool, answer string) *fn.Def {
	def := &fn.Def{
		Name:   name,
		Doc:    doc,
		Args:   fn.Args(fn.Any, fn.Optional(fn.Constant(fn.Any))),
		Result: fn.SameAs(0),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) > 1 {
				ignore, ok := s.Value(1).(bool)
				if !ok {
					return s.WrongType(1, "true or false")
				}
				s.Args = s.Args[:1]
				s.IgnoreNulls = s.IgnoreNulls || ignore
			}
			return nil
		},
		Aggregate: &fn.Aggregate{OrderSensitive: true, NullTreatment: true, New: func(c *plan.AggCall) fn.Accumulator {
			return newRowChooser(c, choice{key: 0, skipNulls: c.IgnoreNulls, laterWins: last})
		}},
		Examples: fn.Examples{"SELECT " + name + "(x, true) FROM VALUES (NULL), (7), (9), (NULL) t(x)": answer},
	}
	if alias != "" {
		def.Aliases = []string{alias}
	}
	return def
}

func extreme(direction int) *fn.Aggregate {
	return &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
		if vec.IsWhole(c.Type()) && vec.Width(c.Type()) >= 4 {
			return extremeWord(direction)
		}
		return newRowChooser(c, choice{direction: direction, skipNulls: true})
	}}
}

func extremeBy(direction int) *fn.Aggregate {
	return &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
		return newRowChooser(c, choice{key: 1, direction: direction, skipNulls: true, laterWins: true})
	}}
}

// greatestWord is the greatest of some words whose bits were flipped so that they sort as unsigned.
type greatestWord struct {
	word uint64
	seen bool
}

func extremeWord(direction int) fn.Accumulator {
	flip := uint64(1) << 63
	if direction < 0 {
		flip = ^flip
	}
	var words []int64
	return &folding[greatestWord]{
		add: func(states []greatestWord, groups []int32, args []*vec.Vector) {
			for i, x := range vec.Words(args[0], &words)[:len(groups)] {
				state := &states[groups[i]]
				state.word = max(state.word, uint64(x)^flip)
				state.seen = true
			}
		},
		merge: func(into *greatestWord, from greatestWord) {
			into.word = max(into.word, from.word)
			into.seen = into.seen || from.seen
		},
		result: func(state *greatestWord, out *vec.Vector, row int) error {
			setWhole(out, row, decimal.FromInt64(int64(state.word^flip)))
			if !state.seen {
				out.SetNull(row)
			}
			return nil
		},
	}
}

// choice is the rule by which one row of a group beats another.
type choice struct {
	key       int // the argument that decides
	direction int // 1 if the greater key wins, -1 if the lesser, and 0 if all tie
	laterWins bool
	skipNulls bool
}

// rowChooser is an accumulator that keeps the arguments of one row for each group.
type rowChooser struct {
	choice
	kept      *vec.Batch // the winners, and those that they have beaten since the last compaction
	winner    []int32    // for each group, its row of kept plus one
	compacted int64      // the size of kept after the last compaction

	// While a batch is added, leader is each group's best row of it plus one, and led lists those groups.
	leader, led, rows []int32
	nonNull           nullFilter
}

func newRowChooser(c *plan.AggCall, rule choice) *rowChooser {
	return &rowChooser{choice: rule, kept: vec.NewBatch(plan.Types(c.Call.Args))}
}

func (c *rowChooser) Grow(n int) {
	c.winner = grow(c.winner, n)
	c.leader = grow(c.leader, n)
}

func (c *rowChooser) Bytes() int64 { return c.kept.Footprint() + int64(8*cap(c.winner)) }

func (c *rowChooser) Update(groups []int32, args []*vec.Vector) error {
	if c.skipNulls {
		groups, args = c.nonNull.only(groups, args, args[c.key:][:1])
	}

	beatsLeader := c.beats(args[c.key], args[c.key])
	beatsWinner := c.beats(args[c.key], c.kept.Cols[c.key])
	c.led = c.led[:0]
	c.rows = c.rows[:0]
	for row, group := range groups {
		if leader := c.leader[group]; leader != 0 {
			if beatsLeader(row, int(leader-1)) {
				c.leader[group] = int32(row + 1)
			}
		} else if winner := c.winner[group]; winner == 0 || beatsWinner(row, int(winner-1)) {
			c.leader[group] = int32(row + 1)
			c.led = append(c.led, group)
		}
	}

	for i, group := range c.led {
		c.rows = append(c.rows, c.leader[group]-1)
		c.leader[group] = 0
		c.winner[group] = int32(c.kept.Len + i + 1)
	}
	if len(c.rows) > 0 {
		c.kept.Append(&vec.Batch{Cols: args}, c.rows)
	}

	if c.kept.Len > 2*len(c.winner)+vec.BatchSize || c.kept.Bytes() > 2*c.compacted+vec.BatchBytes {
		c.compact()
	}
	return nil
}

func (c *rowChooser) beats(challengers, holders *vec.Vector) func(challenger, holder int) bool {
	if c.direction == 0 {
		return func(int, int) bool { return c.laterWins }
	}
	compare := vec.Comparer(challengers, holders)
	margin := 1 - vec.Bit(c.laterWins)
	return func(challenger, holder int) bool { return compare(challenger, holder)*c.direction >= margin }
}

func (c *rowChooser) compact() {
	var live []int32
	for group, winner := range c.winner {
		if winner != 0 {
			live = append(live, winner-1)
			c.winner[group] = int32(len(live))
		}
	}
	c.kept = new(vec.Batch).Gather(c.kept, live).Clone()
	c.compacted = c.kept.Bytes()
}

func (c *rowChooser) winners(groups []int32) []int32 {
	rows := make([]int32, len(groups))
	for i, group := range groups {
		rows[i] = c.winner[group] - 1
	}
	return rows
}

// State is the winner's arguments, and a last column that is NULL if there is no winner.
func (c *rowChooser) State(groups []int32, out *vec.Batch) {
	rows := c.winners(groups)
	*out = vec.Batch{Len: len(groups)}
	for _, column := range c.kept.Cols {
		out.Cols = append(out.Cols, new(vec.Vector).GatherOrNull(column, rows))
	}
	won := vec.New(types.Boolean).Reset(len(rows))
	for i, row := range rows {
		won.MutableNulls()[i] = row < 0
	}
	out.Cols = append(out.Cols, won)
}

func (c *rowChooser) Merge(groups []int32, state []*vec.Vector) error {
	last := len(state) - 1
	return c.Update(new(nullFilter).only(groups, state[:last], state[last:]))
}

func (c *rowChooser) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	out.GatherOrNull(c.kept.Cols[0], c.winners(groups))
	return nil
}

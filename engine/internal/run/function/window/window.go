// Package window holds the functions that need OVER, and compute from a row's place in its partition.
package window

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

const scores = " OVER (ORDER BY x) FROM VALUES (10), (20), (20), (30) t(x)"

// Defs lists the window functions.
var Defs = []*fn.Def{
	{
		Name:     "row_number",
		Doc:      "The row's position in its partition, from 1.",
		Result:   fn.Returns(types.Int),
		Null:     plan.NeverNull,
		Window:   byPlace(true, func(p *fn.Partition, row int32) int32 { return row - p.First + 1 }),
		Examples: fn.Examples{"SELECT row_number()" + scores: "1\n2\n3\n4"},
	},
	{
		Name:     "rank",
		Doc:      "One more than the number of rows that sort before this one, so ties leave gaps.",
		Args:     anyKeys,
		Prepare:  dropKeys,
		Result:   fn.Returns(types.Int),
		Null:     plan.NeverNull,
		Spelling: capitalInNames,
		Window:   byPlace(true, func(p *fn.Partition, row int32) int32 { return p.PeerFrom[row] - p.First + 1 }),
		Examples: fn.Examples{"SELECT rank()" + scores: "1\n2\n2\n4"},
	},
	{
		Name:     "dense_rank",
		Doc:      "Like rank, but ties leave no gaps.",
		Args:     anyKeys,
		Prepare:  dropKeys,
		Result:   fn.Returns(types.Int),
		Null:     plan.NeverNull,
		Spelling: capitalInNames,
		Window: &fn.Window{
			Frame: upToCurrent(true), ByPlace: true,
			Loop: func(_ *plan.AggCall, p *fn.Partition, out *vec.Vector) error {
				ranks := vec.Values[int32](out)
				rank := p.EarlierRanks
				for row := p.From; row < p.To; row++ {
					rank += int32(vec.Bit(p.PeerFrom[row] == row))
					ranks[row] = rank
				}
				return nil
			},
		},
		Examples: fn.Examples{"SELECT dense_rank()" + scores: "1\n2\n2\n3"},
	},
	{
		Name:     "percent_rank",
		Doc:      "The share of the partition's other rows that sort before this one.",
		Args:     anyKeys,
		Prepare:  dropKeys,
		Result:   fn.Returns(types.Double),
		Null:     plan.NeverNull,
		Spelling: capitalInNames,
		Window: byPlace(true, func(p *fn.Partition, row int32) float64 {
			return float64(p.PeerFrom[row]-p.First) / float64(max(p.End-p.First-1, 1))
		}),
		Examples: fn.Examples{"SELECT percent_rank() OVER (ORDER BY id) FROM range(3)": "0.0\n0.5\n1.0"},
	},
	{
		Name:   "cume_dist",
		Doc:    "The share of the partition's rows that do not sort after this one.",
		Result: fn.Returns(types.Double),
		Null:   plan.NeverNull,
		Window: byPlace(false, func(p *fn.Partition, row int32) float64 {
			return float64(p.PeerTo[row]-p.First) / float64(p.End-p.First)
		}),
		Examples: fn.Examples{"SELECT cume_dist()" + scores: "0.25\n0.75\n0.75\n1.0"},
	},
	{
		Name: "ntile",
		Doc: "Which of a number of buckets the row falls in, from 1. " +
			"The first buckets take the rows that are left over.",
		Args:    fn.Args(fn.Default(fn.Constant(onlyInt), fn.Int(1))),
		Prepare: positive(0),
		Result:  fn.Returns(types.Int),
		Null:    plan.NeverNull,
		Window: byPlace(true, func(p *fn.Partition, row int32) int32 {
			buckets := vec.Values[int32](p.Args[0])[row]
			place := row - p.First
			size, larger := (p.End-p.First)/buckets, (p.End-p.First)%buckets
			if place < larger*(size+1) {
				return place/(size+1) + 1
			}
			return (place-larger)/size + 1
		}),
		Examples: fn.Examples{"SELECT ntile(3)" + scores: "1\n1\n2\n3"},
	},
	shifted("lag", "before", -1, "0\n10\n20\n20"),
	shifted("lead", "after", 1, "20\n20\n30\n0"),
	{
		Name:    "nth_value",
		Doc:     "The value in the frame's nth row, counting from 1, or NULL if the frame is shorter.",
		Args:    fn.Args(fn.Any, fn.Constant(types.Int)),
		Prepare: positive(1),
		Result:  fn.SameAs(0),
		Window: &fn.Window{NullTreatment: true, Loop: func(c *plan.AggCall, p *fn.Partition, out *vec.Vector) error {
			rows := counted(c, p)
			pickRows(p, out, false, func(row int32) int32 {
				n := int(vec.Values[int32](p.Args[1])[row])
				if nth := rows.at(rows.before(p.FrameFrom[row]) + n - 1); nth < p.FrameTo[row] {
					return nth
				}
				return -1
			})
			return nil
		}},
		Examples: fn.Examples{"SELECT nth_value(x, 2)" + scores: "NULL\n20\n20\n20"},
	},
}

var onlyInt = fn.Exactly("an INT", fn.IsKind(types.IntKind), nil)

func positive(arg int) func(*fn.Site) error {
	return func(s *fn.Site) error {
		if n, _ := s.Value(arg).(int32); n <= 0 {
			return s.Mismatch("VALUE_OUT_OF_RANGE", "argument %d must be positive", arg+1)
		}
		return nil
	}
}

func capitalInNames(c *plan.Call, _ []string, style plan.Style) string {
	return style.Pick(c.Name, strings.ToUpper(c.Name)) + "()"
}

func upToCurrent(rows bool) func(*plan.AggCall) *plan.Frame {
	return func(*plan.AggCall) *plan.Frame {
		return &plan.Frame{
			Rows: rows, Lower: plan.Bound{Kind: plan.UnboundedPreceding}, Upper: plan.Bound{Kind: plan.CurrentRow},
		}
	}
}

func byPlace[T any](rows bool, f func(p *fn.Partition, row int32) T) *fn.Window {
	loop := func(_ *plan.AggCall, p *fn.Partition, out *vec.Vector) error {
		values := vec.Values[T](out)
		for row := p.From; row < p.To; row++ {
			values[row] = f(p, row)
		}
		return nil
	}
	return &fn.Window{Frame: upToCurrent(rows), ByPlace: true, Loop: loop}
}

func shifted(name, where string, direction int32, answer string) *fn.Def {
	distance := func(c *plan.AggCall) int32 {
		offset, _ := c.Call.Args[1].(*plan.Literal).Value.(int32)
		return offset * direction
	}
	return &fn.Def{
		Name:   name,
		Doc:    "The value a number of rows " + where + " this one, or a default where the partition ends.",
		Args:   fn.Args(fn.Any, fn.Default(fn.Constant(types.Int), fn.Int(1)), fn.Default(fn.Any, fn.Null())),
		Result: fn.SameAs(0),
		Prepare: func(s *fn.Site) error {
			if s.Type(0).Kind == types.NullKind {
				s.CastArg(0, s.Type(2))
			}
			s.Require(2, fn.OneOf(s.Type(0)))
			s.CastArg(2, s.Type(0))
			return nil
		},
		Window: &fn.Window{
			NullTreatment: true,
			Frame: func(c *plan.AggCall) *plan.Frame {
				bound := plan.Bound{Kind: plan.Following, Offset: fn.Int(distance(c))}
				return &plan.Frame{Rows: true, Lower: bound, Upper: bound}
			},
			Loop: func(c *plan.AggCall, p *fn.Partition, out *vec.Vector) error {
				rows := counted(c, p)
				offset := int(distance(c))
				pickRows(p, out, true, func(row int32) int32 {
					switch {
					case offset < 0:
						return rows.at(rows.before(row) + offset)
					case offset > 0:
						return rows.at(rows.before(row+1) + offset - 1)
					default:
						return row
					}
				})
				return nil
			},
		},
		Examples: fn.Examples{"SELECT " + name + "(x, 1, 0)" + scores: answer},
	}
}

// A rank may be given keys, as in rank(score), but Spark ranks by the window's ORDER BY all the same.
var anyKeys = fn.Args(fn.Optional(fn.Repeated(fn.Any)))

func dropKeys(s *fn.Site) error {
	s.Args = nil
	return nil
}

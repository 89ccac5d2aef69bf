package eval

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// The steps here evaluate a later operand only for the rows that are still
// undecided, or ANSI mode would raise errors that Spark does not.

// logical is AND, which false decides, or OR, which true decides.
type logical struct {
	left, right step
	decisive    bool
	open, rows  []int32
	flags       []bool
	out         vec.Vector
}

func (l *logical) undecided(left *vec.Vector) []bool {
	l.flags = append(l.flags[:0], vec.Values[bool](left)...)
	if l.decisive {
		vec.Not(l.flags, l.flags)
	}
	if left.Nulls != nil {
		vec.Or(l.flags, left.Nulls)
	}
	return l.flags
}

func (l *logical) eval(s selection) (*vec.Vector, error) {
	left, err := l.left.eval(s)
	if err != nil {
		return nil, err
	}

	l.open = simd.Select(vec.Resize(l.open, s.len()), vec.Identity(s.len()), l.undecided(left), true)
	if len(l.open) == 0 {
		return left, nil
	}

	right, err := l.right.eval(s.narrow(l.open, &l.rows))
	if err != nil {
		return nil, err
	}

	out := vec.Values[bool](l.out.ResetAs(types.Boolean, s.len()))
	copy(out, vec.Values[bool](left))
	values := vec.Values[bool](right)
	for i, row := range l.open {
		out[row] = values[i]
	}
	if left.Nulls != nil || right.Nulls != nil {
		nulls := l.out.MutableNulls()
		for i, row := range l.open {
			nulls[row] = right.IsNull(i) || left.IsNull(int(row)) && values[i] != l.decisive
		}
	}
	return &l.out, nil
}

type caseWhen struct {
	t                 *types.Type
	slicer            *slicer
	whens, thens      []step // thens has the ELSE last
	open, taken, rows []int32
	holds             []bool
	out               vec.Vector
}

func (c compiler) caseWhen(e *plan.Case) step {
	otherwise, _ := e.Else.(*plan.Literal)
	_, isColumn := e.Branches[0].Then.(*plan.Attribute)
	if len(e.Branches) == 1 && isColumn && (e.Else == nil || otherwise != nil && otherwise.Value == nil) {
		return &nullUnless{t: e.Type(), condition: c.compile(e.Branches[0].When), column: c.compile(e.Branches[0].Then)}
	}

	s := &caseWhen{t: e.Type(), slicer: c.run.slicer}
	for _, branch := range e.Branches {
		s.whens = append(s.whens, c.compile(branch.When))
		c = c.conditional()
		s.thens = append(s.thens, c.compile(branch.Then))
	}
	if e.Else == nil {
		s.thens = append(s.thens, c.compile(plan.Lit(nil, s.t)))
	} else {
		s.thens = append(s.thens, c.compile(e.Else))
	}
	return s
}

func (c *caseWhen) eval(s selection) (*vec.Vector, error) {
	c.open = append(c.open[:0], vec.Identity(s.len())...)
	c.out.ResetAs(c.t, s.len())
	for i := 0; len(c.open) > 0; i++ {
		taken, err := c.take(i, s)
		if err != nil {
			return nil, err
		}
		if len(taken) == 0 {
			continue
		}
		values, err := c.thens[i].eval(s.narrow(taken, &c.rows))
		if err != nil || len(taken) == s.len() {
			return values, err
		}
		if c.slicer.cannotCopy(values) {
			return nil, errSlice
		}
		c.out.Scatter(values, taken)
	}
	return &c.out, nil
}

// take removes from the open rows those that go to branch i, and returns them.
func (c *caseWhen) take(i int, s selection) ([]int32, error) {
	open := c.open
	if i == len(c.whens) {
		c.open = open[:0]
		return open, nil
	}

	condition, err := c.whens[i].eval(s.narrow(open, &c.rows))
	if err != nil {
		return nil, err
	}

	holds := vec.Holds(condition, &c.holds)
	c.taken = simd.Select(vec.Resize(c.taken, len(open)), open, holds, true)
	c.open = simd.Select(open, open, holds, false)
	return c.taken, nil
}

// nullUnless is a CASE that gives a column where one condition holds, and otherwise NULL. It copies no value.
type nullUnless struct {
	t                 *types.Type
	condition, column step
	holds             []bool
	out               vec.Vector
}

func (n *nullUnless) eval(s selection) (*vec.Vector, error) {
	condition, err := n.condition.eval(s)
	if err != nil {
		return nil, err
	}
	column, err := n.column.eval(s)
	if err != nil {
		return nil, err
	}
	n.out.Type = n.t
	nulls := n.out.Alias(column).MutableNulls()
	n.holds = vec.Resize(n.holds, len(nulls))
	vec.Not(n.holds, vec.Holds(condition, &n.holds))
	vec.Or(nulls, n.holds)
	return &n.out, nil
}

type coalesce struct {
	t          *types.Type
	slicer     *slicer
	args       []step
	open, rows []int32
	out        vec.Vector
}

func (c *coalesce) eval(s selection) (*vec.Vector, error) {
	c.open = append(c.open[:0], vec.Identity(s.len())...)
	c.out.ResetAs(c.t, s.len())
	for i := 0; i < len(c.args) && len(c.open) > 0; i++ {
		values, err := c.args[i].eval(s.narrow(c.open, &c.rows))
		if err != nil || i == 0 && values.Nulls == nil {
			return values, err
		}
		if c.slicer.cannotCopy(values) {
			return nil, errSlice
		}
		c.out.Scatter(values, c.open)
		c.open = simd.Select(c.open, c.open, values.Nulls, true)
	}
	return &c.out, nil
}

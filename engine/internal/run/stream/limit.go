package stream

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
)

// limit lets the first rows through.
type limit struct {
	input plan.Node
	out   *Slot
	left  int
}

func (p *Program) globalLimit(n *plan.GlobalLimit) plan.Node {
	out, rows := newSlot("StreamingGlobalLimit "+plan.Text(n.N), n.Output(), n.Child)
	p.stages = append(p.stages, &limit{input: n.Child, out: out, left: plan.Count(n.N)})
	return rows
}

func (p *Program) limits() (limits []*limit) {
	for _, s := range p.stages {
		if l, ok := s.(*limit); ok {
			limits = append(limits, l)
		}
	}
	return limits
}

func (l *limit) advance(s *step) error {
	rows := s.newBuffer()
	err := s.run(l.input, func(b *vec.Batch) error {
		if l.left == 0 {
			return exec.ErrStop
		}
		taken := min(b.Len, l.left)
		l.left -= taken
		return rows.add(new(vec.Batch).Slice(b, 0, taken))
	})
	l.out.fill(rows)
	return err
}

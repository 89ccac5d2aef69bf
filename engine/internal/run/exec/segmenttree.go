package exec

import (
	"matchbook/engine/internal/data/vec"
)

// branching is how many nodes of one level of a segment tree a node of the next covers.
const branching = 8

// segmentTree holds an aggregate's states, so that a frame of any length is a few
// rows and a few nodes of each level. Level k, from one, has a state for every branching^k rows.
type segmentTree struct {
	*framer
	levels []*vec.Batch // nil at 0, which is the rows themselves
}

func (f *framer) newSegmentTree(rows int) (*segmentTree, error) {
	t := &segmentTree{framer: f, levels: []*vec.Batch{nil}}
	for nodes := rows / branching; nodes > 0; nodes /= branching {
		f.reset(nodes)
		for node := range int32(nodes) {
			if err := t.add(len(t.levels)-1, node, node*branching, (node+1)*branching); err != nil {
				return nil, err
			}
		}
		if err := t.flush(len(t.levels) - 1); err != nil {
			return nil, err
		}
		states := new(vec.Batch)
		f.accumulator.State(vec.Identity(nodes), states)
		t.levels = append(t.levels, states)
	}
	return t, nil
}

// add queues the nodes [from, to) of a level for a group.
func (t *segmentTree) add(level int, group, from, to int32) error {
	for node := from; node < to; node++ {
		t.rows, t.groups = append(t.rows, node), append(t.groups, group)
	}
	if len(t.rows) < vec.BatchSize {
		return nil
	}
	return t.flush(level)
}

func (t *segmentTree) flush(level int) error {
	if level == 0 || len(t.rows) == 0 {
		return t.framer.flush()
	}
	defer func() { t.rows, t.groups = t.rows[:0], t.groups[:0] }()
	if err := t.x.ctx.Err(); err != nil {
		return err
	}
	var states vec.Batch
	return t.accumulator.Merge(t.groups, states.Gather(t.levels[level], t.rows).Cols)
}

// fold adds the frame [from[g], to[g]) of a level to each group g, from left to right. It changes both slices.
func (t *segmentTree) fold(level int, from, to []int32) error {
	if level == len(t.levels) {
		return nil
	}

	tails := make([][2]int32, len(from))
	for g := range from {
		first, last := (from[g]+branching-1)/branching, to[g]/branching
		headEnd := first * branching
		tails[g] = [2]int32{last * branching, to[g]}
		if first >= last {
			headEnd = to[g]
			tails[g] = [2]int32{}
			first, last = 0, 0
		}
		if err := t.add(level, int32(g), from[g], headEnd); err != nil {
			return err
		}
		from[g], to[g] = first, last
	}
	if err := t.flush(level); err != nil {
		return err
	}

	if err := t.fold(level+1, from, to); err != nil {
		return err
	}

	for g, tail := range tails {
		if err := t.add(level, int32(g), tail[0], tail[1]); err != nil {
			return err
		}
	}
	return t.flush(level)
}

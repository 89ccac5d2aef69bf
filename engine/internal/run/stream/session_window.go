package stream

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/stream/state"
)

// sessions keeps the rows of the sessions that are open, since one more row may join two of them.
// The operators that find a table's sessions run over those rows, and the aggregate over each whole session.
type sessions struct {
	input, marking keyed // the rows with their spans, and those that wait with their sessions
	spans, marks   timeColumn
	table          *state.Table // of the latter, which expire with their sessions

	waiting, closed, open *Slot
}

// sessionSteps finds, below an aggregate, the analyzer's Projects that give each row its span and its session.
func sessionSteps(n *plan.Aggregate) (opening, marking *plan.Project) {
	below := n.Child
	marking = projectAdding(below, "session_window")
	if marking == nil && len(below.Children()) == 1 {
		marking = projectAdding(below.Children()[0], "session_window")
	}

	merges := false
	for ; marking != nil && opening == nil; below = below.Children()[0] {
		switch below.(type) {
		case *plan.Window:
			merges = true
		case *plan.Project, *plan.Filter:
			opening = projectAdding(below, "span")
		default:
			return nil, nil
		}
	}
	if !merges {
		return nil, nil
	}
	return opening, marking
}

// projectAdding returns n if it is a Project whose last column is defined under a name, and otherwise nil.
func projectAdding(n plan.Node, name string) *plan.Project {
	project, ok := n.(*plan.Project)
	if !ok || len(project.List) == 0 {
		return nil
	}
	if alias, ok := project.List[len(project.List)-1].(*plan.Alias); !ok || alias.Name != name {
		return nil
	}
	return project
}

func (p *Program) sessions(n *plan.Aggregate) (plan.Node, outputMode, error) {
	opening, marking := sessionSteps(n)
	child, mode, err := p.compile(opening.Child)
	if err != nil || mode == completeMode {
		return substitute(n, opening.Child, child), completeMode, err
	}

	keys := sessionKeys(marking, opening)
	s := &sessions{input: p.keyedBy(opening.WithChildren([]plan.Node{child}), keys)}
	span, mark := len(opening.List)-1, len(marking.List)-1
	parts := expanded(plan.Unalias(opening.List[span])).Children()
	if len(parts) > 1 && p.times.of(parts[1]) == instant {
		s.spans = timeColumn{span, window}
		s.marks = timeColumn{mark, window}
	} else if p.appends {
		return nil, 0, neverFinal(n)
	}

	var waiting, closed, open plan.Node
	s.waiting, waiting = newSlot("StreamingSessionRows", opening.Output(), s.input.rows)
	s.marking = p.keyedBy(substitute(marking, opening, waiting), keys)
	s.table = p.newTable(plan.Types(marking.Output()), keys)
	s.closed, closed = newSlot("StreamingSessionWindow, closed by the watermark", marking.Output(), s.marking.rows)
	s.open, open = newSlot("StreamingSessionWindow, the sessions that are still open", marking.Output())
	p.stages = append(p.stages, s)
	for _, column := range n.Output() {
		delete(p.times, column.ID) // a session may close long after the times of its rows
	}
	return p.closedAndOpen(s, substitute(n, marking, closed), substitute(n, marking, open))
}

// sessionKeys returns, over the columns of opening, the keys that have sessions of their own.
func sessionKeys(marking, opening plan.Node) (keys []plan.Expr) {
	for n := marking; n != opening; n = n.Children()[0] {
		if project := projectAdding(n, "key"); project != nil {
			keys = append(keys, plan.Unalias(project.List[len(project.List)-1]))
		}
	}
	return slice.Keep(keys, isSteady)
}

func substitute(root, old, replacement plan.Node) plan.Node {
	return tree.Replace(root, func(n plan.Node) (plan.Node, bool) {
		return replacement, n == old && replacement != nil
	})
}

func (w *sessions) advance(s *step) error {
	fresh, err := w.input.collect(s, w.spans, w.spans.times)
	if err != nil {
		return err
	}
	if err := w.add(s, fresh); err != nil {
		return err
	}
	closed := s.newBuffer()
	err = w.table.Expire(s.ctx, s.end, closed.addRows)
	w.closed.fill(closed)
	return err
}

// add finds anew the sessions of the keys that have new rows.
func (w *sessions) add(s *step, fresh *buffer) error {
	if fresh.len == 0 {
		return nil
	}
	earlier, err := s.related(w.table, fresh)
	if err != nil {
		return err
	}
	if err := s.delete(w.table, earlier); err != nil {
		return err
	}
	w.waiting.fill(earlier, fresh)
	marked, err := w.marking.collect(s, timeColumn{}, w.marks.times)
	if err != nil {
		return err
	}
	return s.put(w.table, marked)
}

func (w *sessions) preview(s *step) error { return s.show(w.table, w.open) }

package stream

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
)

// sessions keeps the rows of the sessions that are open, since one more row may join two of them.
// The operators that find a table's sessions run over those rows, and the aggregate over each whole session.
type sessions struct {
	input, marking plan.Node // the rows with their spans, and those that wait with their sessions
	spans, marks   timeColumn
	rows           *vec.Batch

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

	s := &sessions{input: opening.WithChildren([]plan.Node{child}), rows: vec.NewBatch(plan.Types(opening.Output()))}
	span, mark := len(opening.List)-1, len(marking.List)-1
	parts := expanded(plan.Unalias(opening.List[span])).Children()
	if len(parts) > 1 && p.times.of(parts[1]) == instant {
		s.spans = timeColumn{span, window}
		s.marks = timeColumn{mark, window}
	} else if p.appends {
		return nil, 0, neverFinal(n)
	}

	var waiting, closed, open plan.Node
	s.waiting, waiting = newSlot("StreamingSessionRows", opening.Output(), s.input)
	s.marking = substitute(marking, opening, waiting)
	s.closed, closed = newSlot("StreamingSessionWindow, closed by the watermark", marking.Output(), s.marking)
	s.open, open = newSlot("StreamingSessionWindow, the sessions that are still open", marking.Output())
	p.stages = append(p.stages, s)
	for _, column := range n.Output() {
		delete(p.times, column.ID) // a session may close long after the times of its rows
	}
	return p.closedAndOpen(substitute(n, marking, closed), substitute(n, marking, open))
}

func substitute(root, old, replacement plan.Node) plan.Node {
	return tree.Replace(root, func(n plan.Node) (plan.Node, bool) {
		return replacement, n == old && replacement != nil
	})
}

func (w *sessions) advance(s *step) error {
	fresh, err := s.collect(w.input, w.spans)
	if err != nil {
		return err
	}
	w.waiting.fill(w.rows, fresh)
	marked, err := s.collect(w.marking, timeColumn{})
	if err != nil {
		return err
	}

	past, current := w.marks.split(marked, s.end)
	open := copyOf(marked, current)
	w.closed.fill(copyOf(marked, past))
	w.open.fill(open)
	w.rows = &vec.Batch{Cols: open.Cols[:len(w.rows.Cols)], Len: open.Len}
	return nil
}

func (w *sessions) state() []*vec.Batch { return []*vec.Batch{w.rows} }
func (w *sessions) size() (int, int64)  { return w.rows.Len, w.rows.Bytes() }

func (w *sessions) restore(state []*vec.Batch) error {
	w.rows = state[0]
	return nil
}

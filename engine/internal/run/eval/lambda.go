package eval

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// lambda evaluates its body over the flattened elements of a batch. As a step it only
// captures the enclosing values that the body refers to.
type lambda struct {
	captures []step
	captured []*vec.Vector // one row for each row of the call
	spread   []vec.Vector  // one row for each element
	params   int
	body     step
	input    vec.Batch
	run      *run

	slicer *slicer // of the elements; nil if the body cannot be evaluated twice
	sliced []*vec.Vector
	joined vec.Vector
}

func (c compiler) lambda(l *plan.Lambda) *lambda {
	compiled := &lambda{params: len(l.Params)}
	var ids []plan.ID
	tree.Walk(l.Body, func(e plan.Expr) bool {
		var id plan.ID
		switch e := e.(type) {
		case *plan.Attribute:
			id = e.ID
		case *plan.LambdaVar:
			id = e.ID
		}
		if _, enclosing := c.positions[id]; enclosing && !slices.Contains(ids, id) {
			ids = append(ids, id)
			compiled.captures = append(compiled.captures, c.compile(e))
		}
		return true
	})

	for _, param := range l.Params {
		ids = append(ids, param.ID)
	}

	inner := c.over(ids)
	compiled.body = inner.flat(l.Body)
	compiled.run = inner.run
	compiled.captured = make([]*vec.Vector, len(compiled.captures))
	compiled.spread = make([]vec.Vector, len(compiled.captures))
	if !isSequential(l.Body) {
		compiled.slicer = newSlicer()
		compiled.sliced = vec.NewBatch(plan.Types(l.Params)).Cols
	}
	return compiled
}

func (l *lambda) eval(s selection) (_ *vec.Vector, err error) {
	for i, capture := range l.captures {
		l.captured[i], err = capture.eval(s)
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// apply slices the elements where the rows cannot be sliced, as when one row has them all.
func (l *lambda) apply(rows []int32, params ...*vec.Vector) (results *vec.Vector, err error) {
	current := l.run.slicer
	if current.canSlice || l.slicer == nil || len(rows) <= 1 {
		return l.evalBody(rows, params)
	}

	ofRows := *current
	*current = *l.slicer
	err = current.each(len(rows), func(from, to int) (err error) {
		if to-from == len(rows) {
			results, err = l.evalBody(rows, params)
			return err
		}
		results = &l.joined
		return l.joinSlice(rows, params, from, to)
	})
	*l.slicer = *current
	*current = ofRows
	return results, err
}

// joinSlice adds the results for the elements [from, to) to l.joined.
func (l *lambda) joinSlice(rows []int32, params []*vec.Vector, from, to int) error {
	for i, v := range l.sliced {
		v.Slice(params[i], from, to)
	}
	results, err := l.evalBody(rows[from:to], l.sliced)
	if err != nil {
		return err
	}
	if from == 0 {
		l.joined.ResetAs(results.Type, 0)
	}
	var whole fn.Input
	if err := whole.Admit(int(l.joined.Bytes()) + results.Weight(0, to-from, whole.Room())); err != nil {
		return err
	}
	l.joined.Append(results, nil)
	return nil
}

func (l *lambda) evalBody(rows []int32, params []*vec.Vector) (*vec.Vector, error) {
	if err := l.run.ctx.Err(); err != nil {
		return nil, err
	}
	l.input.Cols = l.input.Cols[:0]
	l.input.Len = len(rows)
	for i, v := range l.captured {
		l.input.Cols = append(l.input.Cols, l.spread[i].Gather(v, rows))
	}
	l.input.Cols = append(l.input.Cols, params[:l.params]...)
	l.run.epoch++
	return l.body.eval(selection{batch: &l.input})
}

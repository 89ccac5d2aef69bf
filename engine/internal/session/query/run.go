package query

import (
	"cmp"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Each runs the query and passes its batches, which are borrowed, to emit until it returns false.
func (x *Execution) Each(emit func(*vec.Batch) (more bool, err error)) error {
	run, err := x.Prepare()
	if err != nil {
		return err
	}
	return run(emit)
}

// Runner is Each for a query that has been planned. It needs nothing more of the session, which may go on meanwhile.
type Runner func(emit func(*vec.Batch) (more bool, err error)) error

// Prepare plans the query.
func (x *Execution) Prepare() (Runner, error) {
	physical, err := x.Physical()
	if err != nil {
		return nil, err
	}
	return x.runner(physical), nil
}

func (x *Execution) runner(root plan.Node) Runner {
	options := exec.Options{
		Workers:   x.scope.Settings.Threads,
		BatchSize: x.scope.Tuning.BatchSize,
		Memory:    x.scope.Memory,
		Profile:   x.profile,
	}
	return func(emit func(*vec.Batch) (bool, error)) error {
		return exec.Run(x.scope.Context, root, options, func(b *vec.Batch) error {
			more, err := emit(b)
			if err == nil && !more {
				return exec.ErrStop
			}
			return err
		})
	}
}

// PlanToRun is Physical for a traced query that is to be run after all, and so needs its pinned rows.
func (x *Execution) PlanToRun() (plan.Node, error) {
	x.fill = x.scope
	return x.Physical()
}

// RunProfiled runs the physical plan, or a part of it, and drops its rows. It returns their number.
func (x *Execution) RunProfiled(root plan.Node, profile *exec.Profile) (rows int64, err error) {
	x.profile = profile
	err = x.runner(root)(func(b *vec.Batch) (bool, error) {
		rows += int64(b.Len)
		return true, nil
	})
	return rows, err
}

// Rows runs the query and returns its first rows, boxed.
func (x *Execution) Rows(limit int) (rows [][]any, err error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	if project, ok := analyzed.(*plan.Project); ok && isConstantRow(project) {
		return x.constantRow(project)
	}
	err = x.Each(func(b *vec.Batch) (bool, error) {
		for i := 0; i < b.Len && len(rows) < limit; i++ {
			rows = append(rows, b.Row(i))
		}
		return len(rows) < limit, nil
	})
	return rows, err
}

// isConstantRow reports whether a Project needs no planning, which spares a script's loops most of their work.
func isConstantRow(p *plan.Project) bool {
	_, alone := p.Child.(*plan.OneRowRelation)
	return alone && slice.All(p.List, plan.Foldable)
}

func (x *Execution) constantRow(p *plan.Project) ([][]any, error) {
	row := make([]any, len(p.List))
	for i, item := range p.List {
		value, err := eval.Constant(x.scope.Context, plan.Unalias(item))
		if err != nil {
			return nil, err
		}
		row[i] = value
	}
	return [][]any{row}, nil
}

// morselRows is about how many rows are kept in one batch, which a later scan takes as a morsel.
const morselRows = 16 * vec.BatchSize

// Collect runs the query and keeps its rows, charged to account. After each batch,
// enough is told the rows and bytes so far, and may stop the query.
func (x *Execution) Collect(account *mem.Account, enough func(rows int, bytes int64) bool) (*source.Memory, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	var batches []*vec.Batch
	var rows int
	var bytes int64
	err = x.Each(func(b *vec.Batch) (bool, error) {
		if len(batches) == 0 || batches[len(batches)-1].Len >= morselRows {
			batches = append(batches, vec.NewBatch(plan.Types(analyzed.Output())))
		}
		last := batches[len(batches)-1]
		grown := -last.Bytes()
		last.Append(b, nil)
		grown += last.Bytes()
		rows += b.Len
		bytes += grown
		return !enough(rows, bytes), account.Reserve(grown, "The result")
	})
	return source.NewMemory(plan.Schema(analyzed.Output()), batches), err
}

// Never is the argument of Collect for every row.
func Never(int, int64) bool { return false }

// Collect computes all the rows of a fragment of an analyzed plan, for the cache.
func (s *Scope) Collect(fragment plan.Node) (*source.Memory, *mem.Account, error) {
	x := s.newAnalyzedExecution(fragment)
	account := s.Memory.Open()
	pinner := source.NewPinner(plan.Schema(fragment.Output()), account)
	err := x.Each(func(b *vec.Batch) (bool, error) { return true, pinner.Add(b) })
	rows, finishErr := pinner.Finish()
	if err == nil {
		err = finishErr
	}
	if err != nil {
		account.Close()
		return nil, nil, err
	}
	return rows, account, nil
}

// Store reads rows into memory, and past the limit into the results' file. Keeping them is what charges for them.
func (s *Scope) Store(columns []types.Field, each func(add func(*vec.Batch) error) error) (*source.Memory, error) {
	account := s.Catalog.Results.Account
	before := account.Held()
	defer func() { account.Charge(before - account.Held()) }()
	pinner := source.NewPinner(columns, account)
	err := each(pinner.Add)
	stored, finishErr := pinner.Finish()
	return stored, cmp.Or(err, finishErr)
}

package translate

import (
	"math"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/show"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Query is a relation that has been planned, and needs nothing more of its session.
type Query struct {
	Columns []types.Field
	Run     query.Runner
}

// Query plans a relation whose rows the client wants. Only here can it be show or tail.
func (t *Translator) Query(r *pb.Relation) (Query, error) {
	t.observes = true
	return attempt(func() Query {
		switch {
		case r.GetShow() != nil:
			return t.show(r.Show, show.Text)
		case r.GetShowHtml() != nil:
			return t.show(r.ShowHtml, show.HTML)
		case r.GetTail() != nil:
			return t.tail(r.Tail)
		default:
			return t.prepare(t.relation(r))
		}
	})
}

func (t *Translator) prepare(parsed plan.Node) Query {
	x := t.scope.NewExecution(parsed)
	return Query{Columns: plan.Schema(must(x.Analyzed()).Output()), Run: must(x.Prepare())}
}

// show gives one string, which is a drawing of the first rows of a relation.
func (t *Translator) show(r *pb.Show, draw func(show.Table) string) Query {
	limit := min(max(r.Rows, 0), math.MaxInt32-1)
	input := t.prepare(plan.Limit(plan.Origin{}, plan.Lit(limit+1, types.Int), t.relation(r.Input)))
	table := show.Table{Limit: int(limit), Truncate: int(r.Truncate), Vertical: r.Vertical, Env: t.scope.Env()}
	account := t.scope.Memory.Open()

	run := func(emit func(*vec.Batch) (bool, error)) error {
		defer account.Close()
		rows, _, err := input.last(math.MaxInt, account)
		if err != nil {
			return err
		}
		table.Rows = source.NewMemory(input.Columns, rows)
		_, err = emit(vec.BatchOf([]*types.Type{types.String}, [][]any{{draw(table)}}))
		return err
	}
	return Query{Columns: []types.Field{{Name: "show_string", Type: types.String}}, Run: run}
}

func (t *Translator) tail(r *pb.Limit) Query {
	if r.Rows < 0 {
		reject("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "A number of rows cannot be negative.")
	}
	input := t.prepare(t.relation(r.Input))
	account := t.scope.Memory.Open()

	run := func(emit func(*vec.Batch) (bool, error)) error {
		defer account.Close()
		rows, surplus, err := input.last(int(r.Rows), account)
		if err != nil {
			return err
		}
		for _, b := range rows {
			if more, err := emit(new(vec.Batch).Slice(b, surplus, b.Len)); !more || err != nil {
				return err
			}
			surplus = 0
		}
		return nil
	}
	return Query{Columns: input.Columns, Run: run}
}

// last runs a query, and returns the batches that have its last rows, and how many more the first of them has.
func (q Query) last(rows int, account *mem.Account) (batches []*vec.Batch, surplus int, err error) {
	held := 0
	err = q.Run(func(b *vec.Batch) (bool, error) {
		kept := b.Clone()
		batches = append(batches, kept)
		held += b.Len
		for len(batches) > 0 && held-batches[0].Len >= rows {
			held -= batches[0].Len
			account.Charge(-batches[0].Bytes())
			batches = batches[1:]
		}
		return true, account.Reserve(kept.Bytes(), "The result")
	})
	return batches, max(0, held-rows), err
}

package exec

import (
	"maps"
	"sync"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// commonTable is a CTE, which is computed when it is first read, or the last round of a recursive one.
type commonTable struct {
	query   plan.Node
	account *mem.Account
	notes   *notes
	rows    *source.Memory // nil until computed
}

func (x *execution) with(n *plan.WithCTE, d demand, out sink) error {
	account := x.account()
	defer account.Close()
	for _, node := range n.Defs {
		def := physical.Operator(node).(*plan.CTERelationDef)
		x.tables[def.ID] = &commonTable{query: def.Child, account: account, notes: x.notes()}
	}
	return x.produce(n.Child, d, out)
}

func (x *execution) materialize(t *commonTable) error {
	var mutex sync.Mutex
	var blocks []spill.Block
	c := &collector{x: x, account: t.account, evict: func(batches []*vec.Batch) error {
		t.notes.add(noteKeptOnDisk)
		mutex.Lock()
		defer mutex.Unlock()
		for _, b := range batches {
			block, err := t.account.Spill(b)
			if blocks = append(blocks, block); err != nil {
				return err
			}
		}
		return nil
	}}
	batches, err := c.collect(plan.Exprs(t.query.Output()), t.query, nil)
	t.rows = source.NewMemory(plan.Schema(t.query.Output()), batches, blocks...)
	return err
}

func (x *execution) readCommon(id plan.ID, columns []*plan.Attribute, d demand, out sink) error {
	table := x.tables[id]
	if table.rows == nil {
		if err := x.materialize(table); err != nil {
			return err
		}
	}
	return x.scanAll(table.rows, columns, d, out)
}

// loop delivers each round before it computes the next, so that a LIMIT above can end it.
func (x *execution) loop(n *plan.UnionLoop, d demand, out sink) error {
	round := &commonTable{account: x.account()}
	defer func() { round.account.Close() }()
	known, rows := maps.Clone(x.scalars), 0
	for level, query := 1, n.Anchor; ; level, query = level+1, n.Step {
		next := &commonTable{query: query, account: x.account(), notes: x.notes()}
		err := x.materialize(next)
		round.account.Close()
		if round = next; err != nil || round.rows.Len() == 0 {
			return err
		}
		x.tables[n.ID], x.scalars = round, maps.Clone(known)
		if n.MaxLevels >= 0 && level > n.MaxLevels {
			return sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED", "This CTE is still giving rows after %d rounds.", n.MaxLevels).
				WithHint("Add a condition that ends it, or raise spark.sql.cteRecursionLevelLimit.")
		}
		if err := x.scanAll(round.rows, n.Attrs, d, out); err != nil {
			return err
		}
		if rows += round.rows.Len(); n.MaxRows >= 0 && rows > n.MaxRows {
			return sqlerr.New("RECURSION_ROW_LIMIT_EXCEEDED", "This CTE gives more than %d rows.", n.MaxRows).
				WithHint("Add a condition that ends it, or raise spark.sql.cteRecursionRowLimit.")
		}
	}
}

// withScalars runs the subqueries in n's expressions, and puts their values in their places.
func (x *execution) withScalars(n plan.Node) (_ plan.Node, err error) {
	n = plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
		sub, ok := e.(*plan.Subquery)
		if !ok || err != nil {
			return e
		}
		if _, known := x.scalars[sub.ID]; !known {
			var value any
			value, err = x.scalar(sub)
			x.scalars[sub.ID] = value
		}
		return plan.Lit(x.scalars[sub.ID], sub.Type())
	})
	return n, err
}

func (x *execution) scalar(sub *plan.Subquery) (value any, err error) {
	if sub.Kind != plan.Scalar || len(sub.Args) > 0 {
		return nil, sqlerr.NotImplemented("a subquery of this kind in this place").At(sub.At)
	}
	rows := 0
	err = x.stream(sub.Plan, demand{columns: sub.Plan.Output()}, func(b *vec.Batch) error {
		if rows += b.Len; rows > 1 {
			return tooManyRows().At(sub.At)
		}
		value = b.Cols[0].Get(0)
		return nil
	})
	return value, err
}

func tooManyRows() *sqlerr.Error {
	return sqlerr.New("SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery that stands for one value gave more than one row.")
}

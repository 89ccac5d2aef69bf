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
			blocks = append(blocks, block)
			if err != nil {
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
	known := maps.Clone(x.scalars)
	rows := 0

	for level, query := 1, n.Anchor; ; level, query = level+1, n.Step {
		next := &commonTable{query: query, account: x.account(), notes: x.notes()}
		err := x.materialize(next)
		round.account.Close()
		round = next
		if err != nil || round.rows.Len() == 0 {
			return err
		}

		x.tables[n.ID] = round
		x.scalars = maps.Clone(known)
		if n.MaxLevels >= 0 && level > n.MaxLevels {
			return sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED",
				"This CTE is still giving rows after %d rounds.", n.MaxLevels).
				WithHint("Add a condition that ends it, or raise spark.sql.cteRecursionLevelLimit.")
		}

		if err := x.scanAll(round.rows, n.Attrs, d, out); err != nil {
			return err
		}
		rows += round.rows.Len()
		if n.MaxRows >= 0 && rows > n.MaxRows {
			return sqlerr.New("RECURSION_ROW_LIMIT_EXCEEDED", "This CTE gives more than %d rows.", n.MaxRows).
				WithHint("Add a condition that ends it, or raise spark.sql.cteRecursionRowLimit.")
		}
	}
}

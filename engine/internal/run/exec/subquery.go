package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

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
		rows += b.Len
		if rows > 1 {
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

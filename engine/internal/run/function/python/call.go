package python

import (
	"context"
	"encoding/json"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// call sends the batches of a bound call to Python.
type call struct {
	*usage
	bound   *plan.Call
	columns []types.Field // that are sent
	encoder *sparkarrow.Encoder
}

func (u *usage) call(bound *plan.Call, columns []types.Field) *call {
	return &call{usage: u, bound: bound, columns: columns, encoder: sparkarrow.NewEncoder(columns, bound.Env.Zone)}
}

// arguments returns a column for each argument, named as Spark names it.
func (u *usage) arguments(bound *plan.Call) []types.Field {
	columns := make([]types.Field, len(bound.Args))
	for i, arg := range bound.Args {
		columns[i] = types.Field{Name: "_" + strconv.Itoa(i), Type: arg.Type(), Nullable: true}
		if u.EvalType == plain {
			columns[i].Type = mapLeaves(arg.Type(), monthsAsInt)
		}
	}
	return columns
}

// monthsAsInt gives a plain UDF what Spark gives it, since Python has no interval of months.
func monthsAsInt(t *types.Type) *types.Type {
	if t.Kind == types.YearMonthKind {
		return types.Int
	}
	return t
}

func (u *usage) body(bound *plan.Call) fn.Body {
	c := u.call(bound, u.arguments(bound))
	return fn.Body{CanFail: true, Loop: func(in fn.Input, out *vec.Vector) error {
		return c.evaluate(in.Context, &vec.Batch{Cols: in.Args, Len: in.Len}, out)
	}}
}

func (c *call) evaluate(ctx context.Context, arguments *vec.Batch, out *vec.Vector) error {
	if arguments.Len == 0 {
		return nil
	}
	request, err := c.encoder.Encode(arguments)
	if err != nil {
		return err
	}
	reply, err := c.workers.evaluate(ctx, c, request)
	if err != nil {
		return err
	}

	out.Reset(0)
	err = sparkarrow.Decode(reply, c.result(), func(b *vec.Batch) error {
		out.Append(b.Cols[0], nil)
		return nil
	})
	if err == nil && out.Len() != arguments.Len {
		return sqlerr.Internal("a Python worker returned the wrong number of rows")
	}
	return err
}

func (c *call) result() []types.Field {
	return []types.Field{{Name: c.Name, Type: c.Returns, Nullable: true}}
}

// describe returns the worker's Description of the call, and an empty stream with the schema of its result.
func (c *call) describe() (description, result []byte, err error) {
	names := []string{}
	for _, column := range c.columns {
		names = appendFieldNames(names, column.Type)
	}
	description, err = json.Marshal(struct {
		Settings
		EvalType   int32    `json:"evalType"`
		Keywords   []string `json:"keywords"`
		FieldNames []string `json:"fieldNames"`
		Zone       string   `json:"zone"`
	}{c.settings, c.EvalType, append([]string{}, c.keywords...), names, c.bound.Env.Zone.String()})
	if err != nil {
		return nil, nil, err
	}
	result, err = sparkarrow.NewEncoder(c.result(), c.bound.Env.Zone).Encode(vec.NewBatch([]*types.Type{c.Returns}))
	return description, result, err
}

func appendFieldNames(names []string, t *types.Type) []string {
	for i, child := range t.Children() {
		if t.Kind == types.StructKind {
			names = append(names, t.Fields[i].Name)
		}
		names = appendFieldNames(names, child)
	}
	return names
}

// accumulator is collect_list of a struct of the arguments, which so keeps their NULLs. Python makes the result.
type accumulator struct {
	fn.Accumulator
	call        *call
	row         *types.Type
	rows, lists vec.Vector
}

func (u *usage) accumulator(aggregate *plan.AggCall) fn.Accumulator {
	row := types.Struct(u.arguments(aggregate.Call)...)
	lists := types.Field{Name: "groups", Type: types.Array(row, false)}
	collectList, _ := function.Lookup("collect_list")
	collecting := &plan.Call{Fn: collectList, Args: []plan.Expr{&plan.Attribute{T: row}}, T: lists.Type}
	return &accumulator{
		Accumulator: collectList.Aggregate.New(&plan.AggCall{Call: collecting}),
		call:        u.call(aggregate.Call, []types.Field{lists}),
		row:         row,
	}
}

func (a *accumulator) Update(groups []int32, args []*vec.Vector) error {
	return a.Accumulator.Update(groups, []*vec.Vector{a.rows.ViewFields(a.row, args, len(groups))})
}

func (a *accumulator) Result(ctx context.Context, groups []int32, out *vec.Vector) error {
	lists := a.lists.ResetAs(a.call.columns[0].Type, len(groups))
	if err := a.Accumulator.Result(ctx, groups, lists); err != nil {
		return err
	}
	return a.call.evaluate(ctx, &vec.Batch{Cols: []*vec.Vector{lists}, Len: len(groups)}, out)
}

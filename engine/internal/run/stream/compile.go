package stream

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Program is a query cut into stages.
type Program struct {
	// Root gives the whole result as it stands or, if the program appends, the rows that are new.
	Root   plan.Node
	schema []types.Field
	inputs []*input
	stages []stage // each after those that it reads
	// previewers are the stages whose rows that are not final are read.
	previewers []previewer
	tables     []stateTable
	limit      *limit // that ends the query, if there is one
	latest     *memorySink
	merged     *Slot // for a MERGE, what its source reads

	ids     *plan.IDs
	appends bool
	times   eventTimes
}

// outputMode is how the rows of a plan behave from one trigger to the next.
type outputMode uint8

const (
	static       outputMode = iota // it reads no stream
	appendMode                     // each trigger gives only new rows
	completeMode                   // each trigger gives all the rows, some of them changed
)

// Compile cuts up an analyzed plan. One that writes gives a program that appends: each row once, when it is final.
func Compile(analyzed plan.Node, ids *plan.IDs) (*Program, error) {
	_, appends := analyzed.(*plan.Write)
	p := &Program{schema: plan.Schema(analyzed.Output()), ids: ids, appends: appends, times: eventTimes{}}
	inlined, err := withInputFiles(inlineCTEs(analyzed, ids), ids)
	if err != nil {
		return nil, err
	}
	if write, ok := inlined.(*plan.Write); ok && write.IsMerge {
		return p, p.compileMerge(write)
	}
	root, mode, err := p.compile(inlined)
	if err != nil {
		return nil, err
	}

	p.Root = root
	if mode == appendMode && endsInLimit(inlined) {
		p.limit, _ = p.stages[len(p.stages)-1].(*limit)
	}
	if mode == appendMode && !appends {
		p.latest, p.Root = p.newMemorySink(root)
	}
	return p, nil
}

func endsInLimit(n plan.Node) bool {
	if write, ok := n.(*plan.Write); ok {
		n = write.Child.Children()[0] // below the Project that fits the rows to the table
	}
	_, isLimit := n.(*plan.GlobalLimit)
	return isLimit
}

// inlineCTEs gives each reference its own copy, since the parts of the plan run apart.
func inlineCTEs(root plan.Node, ids *plan.IDs) plan.Node {
	definitions := map[plan.ID]plan.Node{}
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if definition, ok := n.(*plan.CTERelationDef); ok {
			definitions[definition.ID] = definition.Child
		}
	})

	var inline func(plan.Node) plan.Node
	inline = func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.WithCTE:
			return n.Child
		case *plan.CTERelationRef:
			body := plan.Renumber(plan.UpWithSubqueries(definitions[n.ID], inline), ids.Next)
			list := make([]plan.Expr, len(n.Attrs))
			for i, column := range body.Output() {
				list[i] = build.Define(n.Attrs[i], column)
			}
			return &plan.Project{Origin: n.Origin, List: list, Child: body}
		default:
			return n
		}
	}
	return plan.UpWithSubqueries(root, inline)
}

// withInputFiles makes columns of input_file_name() and its like, while the plan still shows where its rows come from.
func withInputFiles(root plan.Node, ids *plan.IDs) (plan.Node, error) {
	return optimizer.ReadInputFiles(&rule.Ctx{Context: context.Background(), IDs: ids}, root)
}

func readsStream(root plan.Node) (reads bool) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if relation, ok := n.(*plan.Relation); ok && !reads {
			_, reads = relation.Table.(*Leaf)
		}
	})
	return reads
}

func refuse(n plan.Node, reason, hint string) error {
	return sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "%s", reason).WithHint("%s", hint).At(n.Span())
}

const queryTheResult = "Run the rest as `%stream NAME`, and apply this to the table NAME."

func (p *Program) compile(n plan.Node) (plan.Node, outputMode, error) {
	if !readsStream(n) {
		return n, static, nil
	}
	if err := checkSubqueries(n); err != nil {
		return nil, 0, err
	}
	switch n := n.(type) {
	case *plan.Relation:
		return p.read(n), appendMode, nil
	case *plan.EventTimeWatermark:
		return p.watermark(n)
	case *plan.Aggregate:
		if opening, _ := sessionSteps(n); opening != nil {
			return p.sessions(n)
		}
	}

	children := slices.Clone(n.Children())
	modes := make([]outputMode, len(children))
	for i, child := range children {
		var err error
		children[i], modes[i], err = p.compile(child)
		if err != nil {
			return nil, 0, err
		}
	}
	n = n.WithChildren(children)

	switch {
	case !slices.Contains(modes, appendMode):
		return n, completeMode, nil
	case slices.Contains(modes, completeMode):
		return nil, 0, refuse(n,
			"The rows of a stream cannot be combined with an aggregate of a stream, which is still changing.",
			queryTheResult)
	case slices.ContainsFunc(n.Exprs(), func(e plan.Expr) bool { return tree.Any(e, plan.IsSequence) }):
		return nil, 0, sqlerr.NotImplemented("numbering a stream's rows, or seeding their random values").At(n.Span())
	default:
		return p.incremental(n, modes)
	}
}

func checkSubqueries(n plan.Node) error {
	if slices.ContainsFunc(plan.InnerPlans(n), readsStream) {
		return refuse(n, "A subquery in an expression needs all its rows, so it cannot read a stream.",
			"Join the stream instead.")
	}
	return nil
}

// incremental compiles an operator that is given new rows only.
func (p *Program) incremental(n plan.Node, inputs []outputMode) (plan.Node, outputMode, error) {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter, *plan.Generate, *plan.Expand, *plan.SubqueryAlias, *plan.View,
		*plan.ResolvedHint, *plan.RepartitionByExpression, *plan.LateralJoin:
		p.times.follow(n)
		return n, appendMode, nil
	case *plan.Write:
		return n, appendMode, nil
	case *plan.LocalLimit:
		return n.Child, appendMode, nil
	case *plan.Union:
		if slices.Contains(inputs, static) {
			return nil, 0, refuse(n,
				"A stream cannot be in a UNION with a table, whose rows would come again in each batch.",
				queryTheResult)
		}
		p.times.follow(n)
		return n, appendMode, nil
	case *plan.Join:
		return p.join(n, inputs[0], inputs[1])
	case *plan.GlobalLimit:
		return p.globalLimit(n), appendMode, nil
	case *plan.Distinct:
		return p.distinct(n), appendMode, nil
	case *plan.Aggregate:
		return p.aggregate(n)
	case *plan.Sort:
		return nil, 0, refuse(n, "A stream cannot be sorted, since its first row may be yet to come.",
			"Sort an aggregate of it. "+queryTheResult)
	case *plan.Window:
		return nil, 0, refuse(n,
			"A function with OVER cannot run on a stream, since later rows would change its value.",
			"Group by window(...). "+queryTheResult)
	default:
		return nil, 0, refuse(n, strings.Fields(plan.Label(n))[0]+" cannot run on a stream.", queryTheResult)
	}
}

func (p *Program) read(n *plan.Relation) plan.Node {
	in := &input{Leaf: n.Table.(*Leaf), latest: noTime}
	operator := fmt.Sprintf("MicroBatchScan %s %s%s", in.Definition.Format, in.Name, plan.List(plan.PlanStyle, n.Attrs))
	if in.EventTime >= 0 {
		p.times[n.Attrs[in.EventTime].ID] = instant
		delay := time.Duration(in.Delay) * time.Microsecond
		operator += fmt.Sprintf(", EventTimeWatermark %s, %s", plan.Text(n.Attrs[in.EventTime]), delay)
	}
	slot, rows := newSlot(operator, n.Attrs)
	in.slot = slot
	p.inputs = append(p.inputs, in)
	return rows
}

// closedAndOpen completes an operator that closes its groups as the watermark passes: closed gives those that
// have just closed, and open the others. A live result shows both.
func (p *Program) closedAndOpen(stage previewer, closed, open plan.Node) (plan.Node, outputMode, error) {
	if p.appends {
		return closed, appendMode, nil
	}
	p.previewers = append(p.previewers, stage)
	_, kept := p.newMemorySink(closed)
	return &plan.Union{Inputs: []plan.Node{kept, plan.Renumber(open, p.ids.Next)}}, completeMode, nil
}

func neverFinal(n plan.Node) error {
	return refuse(n, "The rows of this aggregate are never final, so they cannot be appended to a table.",
		"Group by window(...) or session_window(...) of the column that has the stream's WATERMARK, "+
			"or MERGE it into a Delta table.")
}

package plan

import (
	"fmt"
	"time"
)

// EventTimeWatermark says which column holds an event's time, and how late an event may be. It changes no row.
type EventTimeWatermark struct {
	Origin
	Time  Expr  // once it is resolved, one of the child's columns
	Delay int64 // in microseconds
	Child Node
}

func (n *EventTimeWatermark) Children() []Node     { return []Node{n.Child} }
func (n *EventTimeWatermark) Exprs() []Expr        { return []Expr{n.Time} }
func (n *EventTimeWatermark) Output() []*Attribute { return n.Child.Output() }

func (n *EventTimeWatermark) WithChildren(c []Node) Node {
	return Edit(n, func(n *EventTimeWatermark) { n.Child = c[0] })
}

func (n *EventTimeWatermark) WithExprs(e []Expr) Node {
	return Edit(n, func(n *EventTimeWatermark) { n.Time = e[0] })
}

func (n *EventTimeWatermark) Spell(s Style) string {
	return fmt.Sprintf("EventTimeWatermark %s, %s", s.Write(n.Time), time.Duration(n.Delay)*time.Microsecond)
}

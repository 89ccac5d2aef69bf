package estimate

import (
	"maps"
	"math"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Profile is what is expected of a relation's rows. It is never changed once returned.
type Profile struct {
	Rows    float64
	columns map[plan.ID]Column
	// earlier describes further columns, as they were some joins before.
	earlier []*Profile
}

// Column is what is expected of the values of a column or an expression.
type Column struct {
	Distinct float64
	// domain is how many values the Distinct ones were drawn from. Filters on other columns leave it alone.
	domain          float64
	nulls           float64 // a share of the rows
	least, greatest float64
	ranged          bool   // whether least and greatest are known
	origin          *table // nil for what is computed
}

// table stands for one reading of a stored table.
type table struct{ rows float64 }

// Beside returns the profile of every pairing of the rows of the given ones.
func Beside(profiles ...*Profile) *Profile {
	all := &Profile{Rows: 1, columns: map[plan.ID]Column{}}
	for _, p := range profiles {
		all.Rows *= p.Rows
		maps.Copy(all.columns, p.columns)
		all.earlier = append(all.earlier, p.earlier...)
	}
	return all
}

// maxFollowedColumns keeps a long row of joins from revising the estimate of every column at each of them.
const maxFollowedColumns = 200

// focused returns p, but if it has very many columns, only those that cond reads are revised from here on.
func (p *Profile) focused(cond plan.Expr) *Profile {
	if len(p.columns) <= maxFollowedColumns {
		return p
	}
	out := &Profile{Rows: p.Rows, columns: map[plan.ID]Column{}, earlier: []*Profile{p}}
	for _, a := range plan.References(plan.Conjuncts(cond)...) {
		if c, known := p.lookUp(a.ID); known {
			out.columns[a.ID] = c
		}
	}
	return out
}

func (p *Profile) lookUp(id plan.ID) (Column, bool) {
	if c, known := p.columns[id]; known {
		return c, true
	}
	for _, earlier := range p.earlier {
		if c, known := earlier.lookUp(id); known {
			c.Distinct = min(c.Distinct, p.Rows)
			return c, true
		}
	}
	return Column{}, false
}

// Column returns what is expected of e over these rows.
func (p *Profile) Column(e plan.Expr) Column {
	switch e := e.(type) {
	case *plan.Attribute:
		if c, known := p.lookUp(e.ID); known {
			return c
		}
	case *plan.Alias:
		return p.Column(e.Child)
	case *plan.Literal:
		x, ranged := number(e.Value, e.T)
		return Column{Distinct: 1, domain: 1, least: x, greatest: x, ranged: ranged}
	case *plan.Cast:
		c := p.Column(e.Child)
		from := e.Child.Type()
		if c.ranged && e.To.Kind == types.DateKind && from.IsDatetime() && from.Kind != types.DateKind {
			days := (c.greatest-c.least)/float64(24*time.Hour/time.Microsecond) + 1
			c.Distinct, c.domain = min(c.Distinct, days), min(c.domain, days)
		}
		c.ranged = c.ranged && e.To.IsNumeric() && e.Child.Type().IsNumeric()
		return c
	case *plan.AggCall, *plan.WindowCall:
	default:
		return p.computed(e)
	}
	return Column{Distinct: p.Rows, domain: p.Rows}
}

func (p *Profile) computed(e plan.Expr) Column {
	distinct := 1.0
	for _, operand := range e.Children() {
		distinct = min(distinct*p.Column(operand).Distinct, p.Rows)
	}
	distinct = min(distinct, p.possibleResults(e))
	return Column{Distinct: distinct, domain: distinct}
}

var calendarFields = map[string]float64{
	"year": 20, "quarter": 4, "month": 12, "weekofyear": 53, "day": 31, "dayofweek": 7, "hour": 24, "minute": 60,
}

// possibleResults returns how many values e can have, whatever its operands do.
func (p *Profile) possibleResults(e plan.Expr) float64 {
	name := plan.TraitsOf(e).Name
	if conditional, ok := e.(*plan.Case); ok {
		results := 1.0
		for _, branch := range conditional.Branches {
			results += p.Column(branch.Then).Distinct
		}
		if conditional.Else != nil {
			results += p.Column(conditional.Else).Distinct - 1
		}
		return results
	}
	switch {
	case e.Type().Kind == types.BooleanKind:
		return 2
	case calendarFields[name] > 0:
		return calendarFields[name]
	case (name == "%" || name == "pmod") && e.Type().IsIntegral():
		if divisor := p.Column(e.Children()[1]); divisor.ranged {
			return max(divisor.greatest, -divisor.least, 1)
		}
	}
	return math.Inf(1)
}

// Groups returns how many different combinations of keys the rows hold. Columns of one
// table have no more combinations than it has rows.
func (p *Profile) Groups(keys []plan.Expr) float64 {
	if len(keys) == 0 {
		return 1
	}
	groups := 1.0
	var origins []*table
	within := map[*table]float64{}
	for _, key := range keys {
		switch c := p.Column(key); {
		case c.origin == nil:
			groups *= max(c.Distinct, 1)
		case within[c.origin] == 0:
			origins = append(origins, c.origin)
			within[c.origin] = max(c.Distinct, 1)
		default:
			within[c.origin] *= max(c.Distinct, 1)
		}
	}
	for _, origin := range origins {
		groups *= min(within[origin], origin.rows)
	}
	return min(groups, p.Rows)
}

func (p *Profile) project(named []plan.Expr) *Profile {
	out := &Profile{Rows: p.Rows, columns: make(map[plan.ID]Column, len(named))}
	for _, e := range named {
		out.columns[plan.ToAttribute(e).ID] = p.Column(e)
	}
	return out
}

// capped returns the profile with at most so many rows, and all the values that fit in them.
func (p *Profile) capped(rows float64) *Profile {
	out := &Profile{Rows: min(p.Rows, rows), columns: make(map[plan.ID]Column, len(p.columns)), earlier: p.earlier}
	for id, c := range p.columns {
		c.Distinct = min(c.Distinct, out.Rows)
		out.columns[id] = c
	}
	return out
}

// thinned returns the profile of a random share of the rows. A value survives if any of its rows does.
func (p *Profile) thinned(share float64) *Profile {
	share = min(share, 1)
	rows := atLeastOne(p.Rows, share)
	out := &Profile{Rows: rows, columns: make(map[plan.ID]Column, len(p.columns)), earlier: p.earlier}
	for id, c := range p.columns {
		c.Distinct = min(atLeastOne(c.Distinct, 1-math.Pow(1-share, p.Rows/max(c.Distinct, 1))), out.Rows)
		out.columns[id] = c
	}
	return out
}

// atLeastOne returns a share of a count. Only what is known to be empty is estimated as empty.
func atLeastOne(count, share float64) float64 { return max(count*share, min(count, 1)) }

// number places a boxed value on the number line, if its type has one.
func number(value any, t *types.Type) (float64, bool) {
	switch v := value.(type) {
	case int8:
		return float64(v), true
	case int16:
		return float64(v), true
	case int32:
		return float64(v), true
	case int64:
		return float64(v), true
	case float32:
		return number(float64(v), t)
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	case decimal.Int128:
		return decimal.Float64(v, t.Scale), true
	default:
		return 0, false
	}
}

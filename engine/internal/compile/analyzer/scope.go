package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// scope is what the names in one expression may mean. Like analyzer, it is passed by value.
type scope struct {
	analyzer
	variables []*plan.LambdaVar   // innermost last
	levels    [][]*plan.Attribute // searched in turn
	hidden    []*plan.Attribute
	lateral   []*plan.Alias // the earlier items of the SELECT list
	selected  []plan.Expr   // the SELECT list, whose names GROUP BY may use
	// grouping is set in HAVING, where what can be computed from the groups wins over a column of the SELECT list.
	grouping  *grouping
	fallsBack bool // set in ORDER BY
}

// over returns the scope of an operator with the given inputs.
func (a analyzer) over(inputs ...rel) scope {
	s := scope{analyzer: a, levels: make([][]*plan.Attribute, 1)}
	if len(inputs) == 1 {
		s.levels[0], s.hidden = inputs[0].columns(), inputs[0].hidden
		return s
	}
	for _, input := range inputs {
		s.levels[0], s.hidden = append(s.levels[0], input.columns()...), append(s.hidden, input.hidden...)
	}
	return s
}

// name binds a name. The order of the candidates is Spark's order of precedence.
func (s scope) name(n *plan.Name) plan.Expr {
	if n.Frame != 0 {
		return s.frameColumn(n)
	}
	for _, find := range []func(*plan.Name) plan.Expr{
		s.lambdaVariable, s.column, s.bareFunction, s.lateralAlias,
		s.selectedAlias, s.outerColumn, s.parameter, s.variable, s.defaultValue,
	} {
		if e := find(n); e != nil {
			return e
		}
	}
	panic(failure{unresolvedColumn(n, dotted(n.Parts), slices.Concat(s.levels...))})
}

func (s scope) lambdaVariable(n *plan.Name) plan.Expr {
	for _, v := range slices.Backward(s.variables) {
		if s.same(v.Name, n.Parts[0]) {
			return s.fields(n, v, n.Parts[1:])
		}
	}
	return nil
}

func (s scope) column(n *plan.Name) plan.Expr {
	if column, fields := s.findColumn(n); column != nil {
		return s.fields(n, column, fields)
	}
	return nil
}

// findColumn returns the column that a name starts with, if any, and the rest of the name.
func (s scope) findColumn(n *plan.Name) (*plan.Attribute, []string) {
	for _, level := range s.levels {
		if column, fields := s.match(n, level, 0); column != nil {
			return column, fields
		}
	}
	if isMetadata(n.Parts[0]) {
		return s.match(n, s.hidden, 0)
	}
	return s.match(n, s.hidden, 1)
}

// match takes as many parts of a name as it can for the qualifier, and no fewer than qualified.
func (a analyzer) match(n *plan.Name, columns []*plan.Attribute, qualified int) (*plan.Attribute, []string) {
	for at := len(n.Parts) - 1; at >= qualified; at-- {
		var found *plan.Attribute
		for _, c := range a.names.candidates(columns, n.Parts[at]) {
			if !a.same(c.Name, n.Parts[at]) || !a.endsWith(c.Qualifier, n.Parts[:at]) {
				continue
			}
			if found != nil && found.ID != c.ID {
				check(n, ambiguousColumn(dotted(n.Parts), found, c))
			}
			found = c
		}
		if found != nil {
			reference := *found
			reference.Origin, reference.Name = n.Origin, n.Parts[at]
			return &reference, n.Parts[at+1:]
		}
	}
	return nil, nil
}

func (s scope) fields(at placed, e plan.Expr, names []string) plan.Expr {
	for _, name := range names {
		e = s.builtin(at, "[]", e, plan.Lit(name, types.String))
	}
	return e
}

// bareFunctions may be called without parentheses.
var bareFunctions = map[string]string{
	"current_date": "current_date", "current_timestamp": "current_timestamp", "grouping__id": "grouping_id",
	"current_user": "current_user", "user": "current_user", "session_user": "current_user",
}

func (s scope) bareFunction(n *plan.Name) plan.Expr {
	if function := bareFunctions[strings.ToLower(dotted(n.Parts))]; function != "" {
		return s.builtin(n, function)
	}
	return nil
}

func (s scope) selectedAlias(n *plan.Name) plan.Expr {
	for _, item := range s.selected {
		if column := plan.ToAttribute(item); column != nil && s.same(column.Name, dotted(n.Parts)) {
			return plan.Unalias(item)
		}
	}
	return nil
}

// variable binds the longest start of a name that is a variable.
func (s scope) variable(n *plan.Name) plan.Expr {
	for end := min(len(n.Parts), 3); end > 0; end-- {
		if v := s.catalog.Variable(n.Parts[:end]); v != nil {
			return s.fields(n, spelledAs(n, v.Value, nil, func(_ *plan.Call, _ []string, style plan.Style) string {
				return "variablereference(" + dotted(v.Name) + "=" + style.Write(v.Value) + ")"
			}), n.Parts[end:])
		}
	}
	return nil
}

// spelledAs returns e as something that is written another way until it is optimized.
func spelledAs(at placed, e plan.Expr, args []plan.Expr, spelling fn.Spelling) plan.Expr {
	shown := &plan.Call{Origin: originOf(at), Fn: &fn.Def{Spelling: spelling}, Args: args, T: e.Type()}
	return &plan.Replaced{Origin: shown.Origin, Shown: shown, Impl: e}
}

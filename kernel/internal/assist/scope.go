package assist

import (
	"slices"
	"strings"

	"matchbook/kernel/internal/cell"
)

// node is a token, or a pair of parentheses with all that is between them.
type node struct {
	cell.Token
	inner []node
}

// nest folds tokens up to the first parenthesis that closes an outer one. One that is never closed runs past end.
func nest(tokens []cell.Token, end int) (nodes []node, rest []cell.Token) {
	for len(tokens) > 0 && tokens[0].Text != ")" {
		n := node{Token: tokens[0]}
		tokens = tokens[1:]
		if n.Text == "(" {
			n.End = end + 1
			n.inner, tokens = nest(tokens, end)
			if len(tokens) > 0 {
				n.End = tokens[0].End
				tokens = tokens[1:]
			}
		}
		nodes = append(nodes, n)
	}
	return nodes, tokens
}

func (n node) is(words ...string) bool { return slices.Contains(words, n.Text) }

func (n node) surrounds(at int) bool { return n.Text == "(" && n.Start < at && at < n.End }

// scope is what the statement around the cursor says of the names that can be used there.
type scope struct {
	text string
	at   int // where the word being typed begins

	before  []string   // the tokens up to there, in the innermost parentheses
	call    string     // the word before those parentheses
	clause  string     // the keyword of the clause, such as WHERE; empty outside a query
	ctes    []cte      // outermost first
	sources [][]string // as SQL, the FROM items of each query around the cursor, innermost first
	aliases []string   // of the innermost query's columns
}

type cte struct{ name, definition string }

var (
	clauses = strings.Fields(
		"SELECT FROM JOIN ON USING WHERE GROUP HAVING WINDOW QUALIFY ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET")
	joinWords = strings.Fields("INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI")
)

func readScope(text string, at int) *scope {
	s := &scope{text: text, at: at}
	nodes, _ := nest(closeCalls(cell.Tokens(text), at), len(text))
	s.enter(nodes)
	return s
}

func (s *scope) enter(nodes []node) {
	nodes = s.around(nodes, func(i int) bool { return nodes[i].is(";") })
	inCTE := s.readCTEs(nodes)
	nodes = s.around(nodes, func(i int) bool {
		return nodes[i].is("UNION", "INTERSECT", "EXCEPT", "MINUS") && i > 0 && !nodes[i-1].is("*")
	})

	hasSelect := slices.ContainsFunc(nodes, func(n node) bool { return n.is("SELECT") })
	isQuery := hasSelect || len(nodes) > 0 && nodes[0].is("FROM")
	if isQuery && !inCTE {
		s.readQuery(nodes)
	}

	for i, n := range nodes {
		switch {
		case n.surrounds(s.at):
			s.call = s.previous()
			s.before = []string{"("}
			if s.inFrom() {
				s.clause = ""
				isSubquery := slices.Contains([]string{"FROM", "JOIN", ","}, s.call)
				if isSubquery && len(s.sources) > 0 {
					s.sources = s.sources[1:] // a subquery in FROM does not see its neighbours
				}
			}
			s.enter(n.inner)
			return
		case n.End > s.at:
			return
		case isQuery && beginsClause(nodes, i):
			s.clause = n.Text
		case s.clause == "ON" && n.is(",") && isQuery:
			s.clause = "FROM"
		}
		if n.Text == "(" {
			n.Text = ")"
		}
		s.before = append(s.before, n.Text)
	}
}

func beginsClause(nodes []node, i int) bool {
	isMember := i > 0 && nodes[i-1].is(".")
	isComparison := i >= 2 && nodes[i-1].is("DISTINCT") && nodes[i-2].is("IS", "NOT")
	return nodes[i].is(clauses...) && !isMember && !isComparison
}

// around returns the nodes from the last boundary before the cursor up to the next one.
func (s *scope) around(nodes []node, isBoundary func(i int) bool) []node {
	first := 0
	for i, n := range nodes {
		switch {
		case !isBoundary(i):
		case n.Start >= s.at:
			return nodes[first:i]
		default:
			first = i
		}
	}
	return nodes[first:]
}

// readCTEs notes those that are defined before the cursor, and reports whether the cursor is in another.
func (s *scope) readCTEs(nodes []node) (inCTE bool) {
	rest := nodes[1+slices.IndexFunc(nodes, func(n node) bool { return n.is("WITH") }):]
	if len(rest) == len(nodes) {
		return false
	}
	if len(rest) > 0 && rest[0].is("RECURSIVE") {
		rest = rest[1:]
	}
	for {
		body := 1 + slices.IndexFunc(rest, func(n node) bool { return n.is("AS") })
		if body < 2 || body > 3 || body == len(rest) || !rest[body].is("(") {
			return false
		}
		if rest[body].End > s.at {
			return true
		}
		s.ctes = append(s.ctes, cte{s.source(rest[:1]), s.source(rest[:body+1])})
		rest = rest[body+1:]
		if len(rest) == 0 || !rest[0].is(",") {
			return false
		}
		rest = rest[1:]
	}
}

func (s *scope) readQuery(nodes []node) {
	var items []string
	clause := ""
	itemStart := -1
	endItem := func(end int) {
		if itemStart >= 0 && itemStart < end {
			items = append(items, s.source(nodes[itemStart:end]))
		}
		itemStart = -1
	}

	s.aliases = nil
	for i, n := range nodes {
		isClause := beginsClause(nodes, i)
		if isClause {
			clause = n.Text
		}
		switch inFrom := clause == "FROM" || clause == "JOIN"; {
		case inFrom && isClause, n.is(",") && (inFrom || clause == "ON" || clause == "USING"):
			endItem(i)
			itemStart = i + 1
		case isClause || n.is(joinWords...) || n.is("|") || s.isReshapingAt(nodes[i:]):
			endItem(i)
		case clause == "SELECT" && i > 0 && nodes[i-1].is("AS"):
			s.aliases = append(s.aliases, s.source(nodes[i:i+1]))
		}
	}

	endItem(len(nodes))
	s.sources = slices.Insert(s.sources, 0, items)
}

// isReshapingAt reports whether nodes begin with a PIVOT, an UNPIVOT or a LATERAL VIEW that holds the cursor.
// Its columns are those of the table before it.
func (s *scope) isReshapingAt(nodes []node) bool {
	const longestHead = len([...]string{"LATERAL", "VIEW", "OUTER", "explode", "("})
	isReshaping := nodes[0].is("PIVOT", "UNPIVOT") || nodes[0].is("LATERAL") && len(nodes) > 1 && nodes[1].is("VIEW")
	return isReshaping && slices.ContainsFunc(nodes[:min(len(nodes), longestHead)], func(n node) bool {
		return n.surrounds(s.at)
	})
}

func (s *scope) source(nodes []node) string {
	return s.text[nodes[0].Start:min(len(s.text), nodes[len(nodes)-1].End)]
}

// previous returns the token before the cursor, or "" at the start of a statement.
func (s *scope) previous() string {
	if len(s.before) == 0 || s.before[len(s.before)-1] == ";" {
		return ""
	}
	return s.before[len(s.before)-1]
}

// query returns SQL that selects from some of the scope's FROM items.
func (s *scope) query(selection string, items []string) string {
	query := "SELECT " + selection + " FROM " + strings.Join(items, ", ")
	for _, c := range slices.Backward(s.ctes) {
		query = "WITH RECURSIVE " + c.definition + " SELECT * FROM (" + query + ")"
	}
	return query
}

package assist

import (
	"slices"

	"matchbook/kernel/internal/cell"
)

// opening is a parenthesis that is open so far.
type opening struct {
	start     int
	isQuery   bool
	hasFrom   bool
	takesFrom bool // it follows a function such as extract
}

// closeCalls puts in the closing parentheses that are not typed yet, so that a call like the one in
// "SELECT sum(am FROM sale" does not swallow the clauses after it. Those that it adds cover no text.
func closeCalls(tokens []cell.Token, cursor int) (closed []cell.Token) {
	missing := 0
	for _, t := range tokens {
		switch t.Text {
		case "(":
			missing++
		case ")":
			missing--
		}
	}

	var open []opening
	for i, t := range tokens {
		for missing > 0 && len(open) > 0 && open[len(open)-1].endsAt(tokens, i, cursor) {
			closed = append(closed, cell.Token{Text: ")", Start: t.Start, End: t.Start})
			open = open[:len(open)-1]
			missing--
		}
		closed = append(closed, t)

		switch innermost := len(open) - 1; {
		case t.Text == "(":
			takesFrom := textAt(tokens, i-1, "EXTRACT", "TRIM", "SUBSTRING", "SUBSTR", "OVERLAY")
			isQuery := textAt(tokens, i+1, "SELECT", "WITH", "FROM")
			open = append(open, opening{start: t.Start, isQuery: isQuery, takesFrom: takesFrom})
		case innermost < 0:
		case t.Text == ")":
			open = open[:innermost]
		case beginsFrom(tokens, i):
			open[innermost].hasFrom = true
		}
	}
	return closed
}

// endsAt reports whether a token cannot stand inside o.
func (o opening) endsAt(tokens []cell.Token, i, cursor int) bool {
	switch {
	case beginsFrom(tokens, i) && o.takesFrom:
		return o.hasFrom || o.start < cursor && cursor <= tokens[i].Start
	case beginsFrom(tokens, i):
		return o.hasFrom || !o.isQuery
	case o.isQuery || textAt(tokens, i-1, ".", "("):
		return false
	default:
		return textAt(tokens, i, "WHERE", "HAVING", "QUALIFY", "LIMIT", "UNION", "INTERSECT", ";") ||
			textAt(tokens, i, "GROUP") && textAt(tokens, i+1, "BY")
	}
}

func beginsFrom(tokens []cell.Token, i int) bool {
	isComparison := textAt(tokens, i-1, "DISTINCT") && textAt(tokens, i-2, "IS", "NOT")
	return tokens[i].Text == "FROM" && !isComparison && !textAt(tokens, i-1, ".")
}

func textAt(tokens []cell.Token, i int, texts ...string) bool {
	return i >= 0 && i < len(tokens) && slices.Contains(texts, tokens[i].Text)
}

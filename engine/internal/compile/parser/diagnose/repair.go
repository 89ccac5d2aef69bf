package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/parser/earley"
	g "matchbook/engine/internal/compile/parser/generated"
)

const (
	// horizon is how many tokens a repair is followed for. One that gets so far, or to the end, is taken at once.
	horizon = 60
	// convincing is how many it must get through, if it stops at what may be another slip.
	convincing = 7
)

// edit puts some kinds of token in the place of others.
type edit struct {
	at, removed int
	inserted    []int
}

func insertion(at int, kinds ...int) edit   { return edit{at, 0, kinds} }
func replacement(at int, kinds ...int) edit { return edit{at, 1, kinds} }
func deletion(at int) edit                  { return edit{at, 1, nil} }

// repair is an edit, with what to say if it works.
type repair struct {
	edit
	*cause
	isEvident bool // so that the next token is proof enough
}

// bestRepair returns the cause whose repair lets r go furthest past the token beyond, or nil if none is convincing.
func (r *reading) bestRepair(beyond int) *cause {
	var best *cause
	furthest := 0
	for _, candidate := range slices.Concat(
		r.respellings(), r.strayTokens(), r.semicolons(), r.closings(), r.stringsAsNames(), r.omissions(), r.mixUps(),
	) {
		reach := r.reach(candidate.edit)
		isConvincing := reach >= beyond+convincing || candidate.isEvident && reach > max(beyond, candidate.at+1)
		switch {
		case reach == r.horizon():
			return candidate.cause
		case isConvincing && reach > furthest:
			best = candidate.cause
			furthest = reach
		}
	}
	return best
}

func (r *reading) horizon() int { return min(r.stop+horizon, len(r.tokens)) }

// reach returns the first token that does not fit after an edit.
func (r *reading) reach(e edit) int {
	p := r.prefixes[e.at]
	for _, kind := range e.inserted {
		if p == nil {
			break
		}
		p = afterInserted(p, kind)
	}
	if p == nil {
		return 0
	}
	for i := e.at + e.removed; i < r.horizon(); i++ {
		t := r.tokens[i]
		if i <= r.stop && t.isReserved() && !r.isMember(i) { // no repair may make a name of the keyword at fault
			t.role = earley.KeywordOnly
		}
		p = t.after(p)
		if p == nil {
			return i
		}
	}
	return r.horizon()
}

// afterInserted is Next, except that a semicolon after a whole statement begins another.
func afterInserted(p *earley.Prefix, kind int) *earley.Prefix {
	if kind == g.SqlLexerSEMICOLON && p.Next(antlr.TokenEOF, earley.KeywordOnly) != nil {
		return earley.Start()
	}
	return p.Next(kind, earley.KeywordOnly)
}

// suspects returns the token that does not fit, and up to so many before it, nearest first. The end is not one.
func (r *reading) suspects(earlier int) (indexes []int) {
	for i := min(r.stop, len(r.tokens)-2); i >= max(r.stop-earlier, 0); i-- {
		indexes = append(indexes, i)
	}
	return indexes
}

// firstInside returns the token after the innermost parenthesis or CASE that is open, if it is still in reach.
// A slip there may be read far past, as the name of a table or the subject of the CASE.
func (r *reading) firstInside() (int, bool) {
	open := r.openBefore(r.stop)
	if len(open) == 0 {
		return 0, false
	}
	i := open[0] + 1
	return i, i < r.stop && r.prefixes[i] != nil
}

func (r *reading) blame(i int, message, hint string) *cause {
	return &cause{r.tokens[i].Span, message, hint}
}

// strayTokens removes a comma, an operator or a parenthesis that joins nothing, or a word that is typed twice.
func (r *reading) strayTokens() (repairs []repair) {
	for _, i := range r.suspects(2) {
		var found *cause
		switch t, previous, next := r.at(i), r.at(i-1), r.at(i+1); {
		case t.is(g.SqlLexerCOMMA) && previous.is(g.SqlLexerCOMMA):
			found = r.blame(i, "Nothing stands between these two commas.", "Remove one.")
		case t.is(g.SqlLexerCOMMA) && next.endsList():
			found = r.blame(i, "Nothing stands between this comma and "+next.String()+".", "Remove the comma.")
		case t.is(g.SqlLexerCOMMA) && previous.is(g.SqlLexerSELECT, g.SqlLexerDISTINCT, g.SqlLexerBY, g.SqlLexerLPAREN):
			found = r.blame(i, "Nothing stands between "+previous.String()+" and this comma.", "Remove the comma.")
		case t.isWord() && t.kind == previous.kind && t.isReserved():
			found = r.blame(i, t.String()+" is written twice.", "Remove one.")
		case t.is(g.SqlLexerAND, g.SqlLexerOR) && previous.isReserved() && i == r.stop:
			found = r.blame(i, t.String()+" has no condition before it.", "Add one, or remove "+t.String()+".")
		case t.is(g.SqlLexerAND, g.SqlLexerOR) && next.endsList():
			found = r.blame(i, t.String()+" has no condition after it.", "Add one, or remove "+t.String()+".")
		case t.is(g.SqlLexerRPAREN) && r.count(g.SqlLexerRPAREN) > r.count(g.SqlLexerLPAREN):
			found = r.blame(i, "This parenthesis closes nothing.", "Remove it, or add the ( that is missing.")
		default:
			continue
		}
		repairs = append(repairs, repair{deletion(i), found, r.at(i).is(g.SqlLexerCOMMA)})
	}
	return repairs
}

func (t token) endsList() bool {
	beginsOperand := t.is(g.SqlLexerCASE, g.SqlLexerNOT)
	return t.isReserved() && !beginsOperand || t.is(g.SqlLexerRPAREN, g.SqlLexerPARTITION, antlr.TokenEOF)
}

// semicolons ends the statement where another seems to begin.
func (r *reading) semicolons() (repairs []repair) {
	for _, i := range r.suspects(lookBack - 1) {
		var found *cause
		switch t := r.at(i); {
		case r.at(0).is(g.SqlLexerBEGIN) && t.is(g.SqlLexerEND, g.SqlLexerELSE, g.SqlLexerELSEIF):
			found = r.blame(i, "The statement before "+t.String()+" has not ended.", "End it with a semicolon.")
		case i > 0 && r.mayBeginStatement(i):
			found = r.blame(i, "Another statement seems to begin here.", "End the one before it with a semicolon.")
		default:
			continue
		}
		repairs = append(repairs, repair{edit: insertion(i, g.SqlLexerSEMICOLON), cause: found})
	}
	return repairs
}

func (s *statement) mayBeginStatement(i int) bool {
	t := s.at(i)
	if t.is(g.SqlLexerSELECT, g.SqlLexerCREATE, g.SqlLexerINSERT, g.SqlLexerDROP) {
		return true
	}
	beginsLine := strings.Contains(s.text[s.at(i-1).End:t.Start], "\n")
	return beginsLine && t.isWord() && !t.is(g.SqlLexerFROM) && (t.is(g.SqlLexerSET) || !takesAnyText(t.kind))
}

var closers = map[int]int{
	g.SqlLexerLPAREN: g.SqlLexerRPAREN, g.SqlLexerLBRACKET: g.SqlLexerRBRACKET, g.SqlLexerCASE: g.SqlLexerEND,
}

// closings closes the innermost of the parentheses, brackets and CASEs that are open, or the first few.
func (r *reading) closings() (repairs []repair) {
	open := r.openBefore(r.stop)
	if len(open) == 0 {
		return nil
	}
	innermost := r.tokens[open[0]]
	if r.count(innermost.kind) <= r.count(closers[innermost.kind]) {
		return nil
	}

	what := map[int]string{g.SqlLexerLPAREN: "parenthesis", g.SqlLexerLBRACKET: "bracket", g.SqlLexerCASE: "CASE"}
	hint := fmt.Sprintf("It needs %s somewhere before %s.", nameOf(closers[innermost.kind]), r.tokens[r.stop])
	found := r.blame(open[0], "This "+what[innermost.kind]+" is never closed.", hint)
	var kinds []int
	for _, i := range open[:min(len(open), lookBack)] {
		kinds = append(slices.Clip(kinds), closers[r.tokens[i].kind])
		repairs = append(repairs, repair{edit: insertion(r.stop, kinds...), cause: found})
	}
	return repairs
}

// balanceHint tells of parentheses that do not pair up, for a slip whose place is not known.
func (s *statement) balanceHint() string {
	opened, closed := s.count(g.SqlLexerLPAREN), s.count(g.SqlLexerRPAREN)
	if opened == closed {
		return ""
	}
	parentheses := english.Plural(opened, "parenthesis", "parentheses")
	return fmt.Sprintf("The statement opens %s and closes %d.", parentheses, closed)
}

// openBefore returns what is still open at a token, innermost first.
func (s *statement) openBefore(end int) (open []int) {
	for i, t := range s.tokens[:end] {
		isName := t.is(g.SqlLexerCASE) && (t.role == earley.KeywordOrName || s.at(i-1).is(g.SqlLexerEND))
		switch {
		case closers[t.kind] != 0 && !isName:
			open = append(open, i)
		case len(open) > 0 && t.is(closers[s.tokens[open[len(open)-1]].kind]):
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return open
}

// stringsAsNames takes a string for the name that other dialects quote so.
func (r *reading) stringsAsNames() []repair {
	t := r.at(r.stop)
	if !t.is(g.SqlLexerQUOTED_TEXT) || strings.ContainsAny(t.inner(), "./") && !r.at(r.stop-1).is(g.SqlLexerDOT) {
		return nil
	}
	found := r.blame(r.stop, "Expected a name, but found this string.", backticksHint(t))
	return []repair{{replacement(r.stop, g.SqlLexerBACKTICKED), found, r.at(r.stop-1).is(g.SqlLexerAS, g.SqlLexerDOT)}}
}

// mixUps puts the right token in the place of one that is often taken for it.
func (r *reading) mixUps() (repairs []repair) {
	for _, mixUp := range []struct {
		written, meant int
		hint           string
	}{
		{g.SqlLexerCOMMA, g.SqlLexerAND, "Write AND in place of the comma."},
		{g.SqlLexerTO, g.SqlLexerAND, "Write BETWEEN low AND high."},
		{g.SqlLexerAND, g.SqlLexerWHERE, "The first condition follows WHERE, not AND."},
		{g.SqlLexerGROUP, g.SqlLexerPARTITION, "A window is divided by PARTITION BY."},
		{g.SqlLexerWITH, g.SqlLexerCOMMA, "Write WITH once, and a comma between its queries."},
		{g.SqlLexerIS, g.SqlLexerEQ, "IS goes with NULL, TRUE and FALSE. Compare other values with =."},
		{g.SqlLexerON, g.SqlLexerWHERE, "ON belongs to a JOIN. Write JOIN between the tables, or WHERE here."},
	} {
		for _, i := range r.suspects(1) {
			if r.at(i).is(mixUp.written) {
				found := r.misfit(mixUp.hint)
				found.span = r.at(i).Span
				repairs = append(repairs, repair{edit: replacement(i, mixUp.meant), cause: found})
			}
		}
	}
	return repairs
}

package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/earley"
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// takesAnyText reports whether a keyword begins a statement of which the rest is not read, so that nothing can be
// concluded from its fitting.
func takesAnyText(kind int) bool {
	return slices.Contains([]int{
		g.SqlLexerSET, g.SqlLexerRESET, g.SqlLexerADD, g.SqlLexerLIST, g.SqlLexerCALL, g.SqlLexerDFS, g.SqlLexerGRANT,
		g.SqlLexerREVOKE, g.SqlLexerCOMMIT, g.SqlLexerROLLBACK, g.SqlLexerMAP, g.SqlLexerREDUCE,
	}, kind)
}

// respellings puts each keyword that fits, and that a word resembles, in its place.
func (r *reading) respellings() (repairs []repair) {
	suspects := r.suspects(lookBack - 1)
	if i, ok := r.firstInside(); ok {
		suspects = append(suspects, i)
	}
	for _, i := range suspects {
		t := r.at(i)
		if kind := r.keywordRunInto(i); kind != 0 {
			found := r.blame(i, t.String()+" does not fit here.", "Is a space missing after "+spelling(kind)+"?")
			repairs = append(repairs, repair{edit: replacement(i, kind, g.SqlLexerWORD), cause: found})
		}
		for _, kinds := range r.keywordsLike(i) {
			found := r.blame(i, t.String()+" does not fit here.", "Did you mean "+phrase(kinds)+"?")
			repairs = append(repairs, repair{replacement(i, kinds...), found, len(t.Fragment()) > len("AND")})
		}
	}
	return repairs
}

// keywordRunInto returns the reserved keyword in capitals with which a word in small letters begins, or 0.
func (r *reading) keywordRunInto(i int) int {
	for _, kind := range reserved {
		rest, ok := strings.CutPrefix(r.at(i).Fragment(), spelling(kind))
		if ok && rest != strings.ToUpper(rest) && rest == strings.ToLower(rest) {
			return kind
		}
	}
	return 0
}

// keywordsLike returns the keywords that could stand in a word's place and that it resembles, nearest first.
// It may also be two of them, run together.
func (r *reading) keywordsLike(i int) (like [][]int) {
	word := strings.ToUpper(r.at(i).Fragment())
	if !r.at(i).isWord() || len(word) < 2 || len(word) > maxQuoted {
		return nil
	}
	expected, _ := r.prefixes[i].Expected()
	for _, kind := range expected {
		if !isKeyword(kind) || r.at(i).is(kind) || i == 0 && takesAnyText(kind) {
			continue
		}
		if resembles(word, spelling(kind)) && !r.at(i).isReserved() {
			like = append(like, []int{kind})
		}
		if rest, ok := strings.CutPrefix(word, spelling(kind)); ok {
			following, _ := r.prefixes[i].Next(kind, earley.KeywordOnly).Expected()
			isRest := func(kind int) bool { return isKeyword(kind) && spelling(kind) == strings.TrimPrefix(rest, "_") }
			if second := slices.IndexFunc(following, isRest); second >= 0 {
				like = append(like, []int{kind, following[second]})
			}
		}
	}
	slices.SortStableFunc(like, func(a, b []int) int {
		// Of two that are as near, as ASC and DESC are to DSC, the first letter is the likelier to be right.
		return cmp.Or(sqlerr.Distance(word, phrase(a))-sqlerr.Distance(word, phrase(b)),
			sqlerr.Distance(word[:1], phrase(a)[:1])-sqlerr.Distance(word[:1], phrase(b)[:1]))
	})
	return like
}

// resembles reports whether word is a keyword mistyped or cut short.
func resembles(word, keyword string) bool {
	tolerated := 1
	if len(keyword) > len("WHERE") {
		tolerated = 2
	}
	return sqlerr.Distance(word, keyword) <= tolerated || len(word) > 2 && strings.HasPrefix(keyword, word)
}

func phrase(kinds []int) string {
	words := make([]string, len(kinds))
	for i, kind := range kinds {
		words[i] = spelling(kind)
	}
	return strings.Join(words, " ")
}

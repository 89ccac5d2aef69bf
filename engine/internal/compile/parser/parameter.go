package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Argument is the value of a parameter, spelled as SQL. Its Name may be empty.
type Argument struct{ Name, SQL string }

// Bind returns sql with each marker, ? or :name, replaced by its argument. As in Spark, the
// replacement is made in the text, so that a parameter may stand wherever a literal may.
func Bind(sql string, arguments []Argument) (string, error) {
	return syntax.Catch(func() string {
		s := syntax.Lex(sql)
		markers := parameters(syntax.Parse(s, (*g.SqlParser).WholeStatement))
		var bound strings.Builder
		copied := 0
		for i, marker := range markers {
			if (marker.Word() == nil) != (markers[0].Word() == nil) {
				s.Reject(marker, "INVALID_QUERY_MIXED_QUERY_PARAMETERS",
					"A statement takes either ? or :name parameters, not both.")
			}
			span := s.Span(marker)
			bound.WriteString(sql[copied:span.Start] + " " + argumentFor(s, marker, i, arguments) + " ")
			copied = span.End
		}
		return bound.String() + sql[copied:]
	})
}

func argumentFor(s *syntax.Source, marker g.IParameterContext, position int, arguments []Argument) string {
	if marker.Word() == nil {
		if position >= len(arguments) {
			s.Unbound(marker)
		}
		return arguments[position].SQL
	}

	found := ""
	for _, argument := range arguments {
		if argument.Name == "" {
			s.Reject(marker, "ALL_PARAMETERS_MUST_BE_NAMED",
				"With :name parameters each argument needs a name, as in %s AS name.", argument.SQL)
		}
		if argument.Name == s.Word(marker.Word()) {
			found = argument.SQL
		}
	}
	if found == "" {
		s.Unbound(marker)
	}
	return found
}

func parameters(tree antlr.Tree) (markers []g.IParameterContext) {
	if marker, ok := tree.(g.IParameterContext); ok {
		return []g.IParameterContext{marker}
	}
	for _, child := range tree.GetChildren() {
		markers = append(markers, parameters(child)...)
	}
	return markers
}

// Edit puts Text in the place of the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// BindVariables returns, in order, the edits that replace each :name in sql by the value of that variable.
// Its spell returns a value as SQL, or "" if there is no such variable.
func (p Parser) BindVariables(sql string, spell func(name string) string) ([]Edit, error) {
	return syntax.Catch(func() (edits []Edit) {
		b := p.builder(sql)
		for _, marker := range parameters(syntax.Parse(b.Source, (*g.SqlParser).WholeStatement)) {
			at := b.Span(marker)
			if document, found := b.documentBefore(marker); found {
				edits = append(edits, Edit{document.Start, document.Start, "("}, Edit{at.Start, at.Start, ")"})
				continue
			}
			if marker.Word() == nil {
				b.Unbound(marker)
			}
			name := b.Word(marker.Word())
			value := spell(name)
			if value == "" {
				syntax.Fail(sqlerr.New(syntax.UnboundClass, "There is no variable `%s` for :%[1]s to stand for.", name).
					WithHint("Write DECLARE %s = ... first.", types.QuoteName(name)).At(at))
			}
			edits = append(edits, Edit{at.Start, at.End, " " + value + " "})
		}
		slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		return edits
	})
}

// documentBefore returns what comes before a marker that is really a path into JSON, as in '{"a": 1}':a or :doc:a.
func (b *builder) documentBefore(marker g.IParameterContext) (document sqlerr.Span, found bool) {
	text, isInText := marker.GetParent().(*g.TextContext)
	if !isInText || marker.Word() == nil || text.GetChildCount() != 2 || text.GetChild(0) == marker {
		return document, false
	}
	switch first := text.GetChild(0).(type) {
	case g.IParameterContext:
		document = b.Span(first)
	case antlr.TerminalNode:
		if !strings.HasPrefix(strings.TrimSpace(syntax.Unquote(first.GetText())), "{") {
			return document, false
		}
		document = b.TokenSpan(first.GetSymbol())
	}
	return document, document.End == b.Span(marker).Start
}

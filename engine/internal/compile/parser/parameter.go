package parser

import (
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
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

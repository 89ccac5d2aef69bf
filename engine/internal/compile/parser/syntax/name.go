package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// QualifiedName parses a name such as db.`my table` into its parts.
func QualifiedName(text string) ([]string, error) {
	return Catch(func() []string {
		s := Lex(text)
		return s.Parts(Parse(s, (*g.SqlParser).WholeName).QualifiedName())
	})
}

// NameTree is a name or an alias: a word, or IDENTIFIER(expression).
type NameTree interface {
	Tree
	Expression() g.IExpressionContext
}

// Parts returns the parts of a qualified name.
func (s *Source) Parts(tree g.IQualifiedNameContext) (parts []string) {
	for _, name := range tree.AllName() {
		parts = append(parts, s.NameParts(name)...)
	}
	return parts
}

// NameParts returns the parts of a name, of which only IDENTIFIER() can have several.
func (s *Source) NameParts(tree NameTree) []string {
	if argument := tree.Expression(); argument != nil {
		return s.Identifier(argument)
	}
	return []string{s.Word(tree)}
}

// Identifier returns the name that IDENTIFIER(argument) stands for.
func (s *Source) Identifier(argument g.IExpressionContext) []string {
	var text string
	if literal, ok := Sole[*g.TextContext](argument); ok {
		text = s.String(literal)
	} else if s.Constant != nil {
		text = s.Constant(argument)
	} else {
		s.Reject(argument, "NOT_A_CONSTANT_STRING.NOT_CONSTANT", "IDENTIFIER needs a string literal here.")
	}
	parts, err := QualifiedName(text)
	if err != nil {
		inner := sqlerr.From(err)
		s.Reject(argument, inner.Class, "IDENTIFIER was given %q, which is not a name.", text)
	}
	return parts
}

// Name returns a name that may not be qualified.
func (s *Source) Name(tree NameTree) string {
	parts := s.NameParts(tree)
	if len(parts) > 1 {
		s.Reject(tree, "IDENTIFIER_TOO_MANY_NAME_PARTS",
			"%s is qualified, but only a plain name fits here.", strings.Join(parts, "."))
	}
	return parts[0]
}

// Names returns a list of plain names.
func (s *Source) Names(tree g.INamesContext) []string {
	if tree == nil {
		return nil
	}
	return Each(tree.AllName(), func(name g.INameContext) string { return s.Name(name) })
}

// NameList returns the names in parentheses, or nil if there is no list.
func (s *Source) NameList(tree g.INameListContext) []string {
	if tree == nil {
		return nil
	}
	return s.Names(tree.Names())
}

// Label returns a name that is being declared.
func (s *Source) Label(tree g.ILabelContext) string { return s.Name(s.Undashed(tree)) }

// Undashed returns the name in a label, rejecting one like a-b.
func (s *Source) Undashed(tree g.ILabelContext) g.INameContext {
	if tree.GetChildCount() > 1 {
		s.needsBackticks(tree)
	}
	return tree.Name(0)
}

// Word returns the name that a single token spells.
func (s *Source) Word(tree Tree) string {
	text := s.Original(tree)
	if tree.GetStart().GetTokenType() == g.SqlLexerBACKTICKED {
		return strings.ReplaceAll(text[1:len(text)-1], "``", "`")
	}
	if utf8.RuneCountInString(text) != len(text) {
		s.needsBackticks(tree)
	}
	return text
}

func (s *Source) needsBackticks(tree Tree) {
	name := s.Original(tree)
	Fail(sqlerr.New("INVALID_IDENTIFIER", "The name %s holds more than ASCII letters, digits and underscores.", name).
		WithHint("Write it as %s.", types.QuoteName(name)).At(s.Span(tree)))
}

// Sole returns the tree of type T that makes up the whole of tree, if there is one.
func Sole[T any](tree antlr.Tree) (T, bool) {
	for {
		found, ok := tree.(T)
		if ok || tree.GetChildCount() != 1 {
			return found, ok
		}
		tree = tree.GetChild(0)
	}
}

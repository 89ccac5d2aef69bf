package display

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// Tokens shows a statement's tokens, with those that the parser does not see toned down.
func Tokens(tokens []backend.Token) Bundle {
	g := grid{titles: []string{"at", "kind", "text"}, numeric: 1}
	hidden := 0
	for _, token := range tokens {
		at := mutedCell(fmt.Sprintf("%d:%d", token.Line, token.Column))
		if token.Hidden {
			hidden++
			g.add(at, mutedCell(token.Kind+" (hidden)"), mutedCell(strconv.Quote(token.Text)))
		} else {
			g.add(at, plainCell(token.Kind), tokenCell(token.Text))
		}
	}
	footer := fmt.Sprintf("%s, %d hidden", english.Plural(len(tokens), "token", ""), hidden)
	return rich(g.text()+footer, div("max-height:480px;overflow:auto", g.html())+styled("div", footnote, footer))
}

func tokenCell(text string) gridCell {
	text = strings.ReplaceAll(text, "\n", `\n`)
	return gridCell{text, styled("b", "padding:1px 4px;border-radius:3px;background-color:rgba(33,150,243,0.14)", text)}
}

// Syntax shows a parse tree. A chain of rules that each have one part takes one line.
func Syntax(root *backend.Syntax) Bundle {
	outline, markup := foldChains(root)
	return rich(strings.TrimSuffix(outline.Draw(operatorText), "\n"), div(code, markup))
}

func foldChains(n *backend.Syntax) (outline *backend.Node, markup string) {
	var chain string
	for ; len(n.Parts) == 1; n = n.Parts[0] {
		chain += n.Name + " › "
	}
	if n.Parts == nil {
		token := tokenCell(n.Text)
		line := styled("span", muted, chain+n.Name) + " " + token.markup
		return &backend.Node{Text: chain + n.Name + " " + token.text}, branch(line, "", true)
	}

	outline = &backend.Node{Text: chain + n.Name}
	var below strings.Builder
	for _, part := range n.Parts {
		child, childMarkup := foldChains(part)
		outline.Children = append(outline.Children, child)
		below.WriteString(childMarkup)
	}
	return outline, branch(styled("span", muted, chain)+styled("b", "", n.Name), below.String(), true)
}

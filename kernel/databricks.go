package kernel

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"matchbook/display"
	"matchbook/engine/sqlerr"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/magic"
)

var (
	widget      = regexp.MustCompile(`(?i)^(CREATE|REMOVE)\s+WIDGET\b`)
	runArgument = regexp.MustCompile(`\$\w+\s*=`)
)

// runNotebook runs a file that Databricks exported. It runs none of one that needs what we lack.
func (r runner) runNotebook(ctx context.Context, n *cell.Notebook) *sqlerr.Error {
	if foreign := n.Foreign; foreign != nil {
		place := sqlerr.Span{Text: cell.Conceal(n.Code), Start: foreign.Offset, End: foreign.Offset + 1}
		return sqlerr.NotImplemented("a notebook's cells in %%%s", foreign.Magic).At(place).
			WithHint("Only SQL and Markdown run here. Nothing of this notebook was run.")
	}
	for _, part := range n.Parts {
		if !part.IsMagic && widget.MatchString(part.Text) || part.Magic == "run" && runArgument.MatchString(part.Text) {
			place := sqlerr.Span{Text: cell.Conceal(n.Code), Start: part.Offset, End: part.Offset + len(part.Text)}
			return sqlerr.NotImplemented("a notebook's widgets").At(place).
				WithHint("Give ${NAME} its value with SET or --hivevar. Nothing of this notebook was run.")
		}
	}
	r.isDatabricks = true
	return r.runParts(ctx, n.Parts, n.Code)
}

// runDatabricksMagic runs those that mean something else there, and reports false for the rest.
func (r runner) runDatabricksMagic(part cell.Part) (_ magic.Output, ok bool, err error) {
	switch {
	case part.Magic == "md" && r.backend.Display().TSV && !printsMarkdown(r.to): // the prose would pass for rows
		return magic.Output{}, true, nil
	case part.Magic == "md": // in which braces are only text
		return magic.Output{View: display.Markdown(part.Text, nil)}, true, nil
	case part.Magic == "run" && !strings.Contains(part.Text, "$"):
		script, err := magic.ReadScript(r.exportedAs(strings.Trim(part.Text, `"'`)))
		return magic.Output{Script: script}, true, err
	default:
		return magic.Output{}, false, nil
	}
}

func printsMarkdown(to sink) bool {
	printer, prints := to.(printingSink)
	return prints && printer.format() == display.MarkdownTable
}

// exportedAs returns the file of a notebook that another names: beside that one, and with an extension.
func (r runner) exportedAs(notebook string) string {
	if !strings.EqualFold(filepath.Ext(notebook), ".sql") {
		notebook += ".sql"
	}
	if filepath.IsAbs(notebook) {
		return notebook
	}
	return filepath.Join(r.folder, notebook)
}

package display

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/internal/formula"
)

// Format is a way to print every row of a result as text, for another program to read.
type Format string

// The formats.
const (
	TSV           Format = "tsv"
	CSV           Format = "csv"
	JSON          Format = "json"
	MarkdownTable Format = "markdown"
)

// Formats lists them all.
var Formats = []Format{TSV, CSV, JSON, MarkdownTable}

// Plain returns the lines of a result in a format, and a warning if that had to change a value.
func Plain(r *backend.Result, format Format, settings backend.Display) (text, warning string) {
	switch format {
	case CSV:
		return csv(r, settings)
	case JSON:
		return "[" + strings.Join(slices.Collect(r.JSON()), ",\n") + "]\n", ""
	case MarkdownTable:
		return markdownTable(r), ""
	}
	if r.Len() == 0 && !settings.Header {
		return "", ""
	}
	return tsv(r, settings) + "\n", ""
}

func names(r *backend.Result) (names []string) {
	for _, column := range r.Columns {
		names = append(names, column.Name)
	}
	return names
}

func tsv(r *backend.Result, settings backend.Display) string {
	if !settings.Header || !r.HasRows() {
		return r.TSV()
	}
	header := names(r)
	if r.Style == backend.NamesOnly {
		header = header[1:2]
	}
	if r.Len() == 0 {
		return strings.Join(header, "\t")
	}
	return strings.Join(header, "\t") + "\n" + r.TSV()
}

// csv writes NULL as nothing and empty text as two quotes, which encoding/csv cannot tell apart.
func csv(r *backend.Result, settings backend.Display) (text, warning string) {
	field := func(value string, isNumber bool) string {
		if !isNumber && settings.GuardFormulas && formula.NeedsGuard(value) {
			if warning == "" {
				warning = formula.Warning(value)
			}
			value = formula.Guard + value
		}
		if value == "" || strings.ContainsAny(value, ",\"\r\n") || value != strings.TrimSpace(value) {
			return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
		return value
	}

	var b strings.Builder
	fields := make([]string, len(r.Columns))
	if settings.Header {
		for c, name := range names(r) {
			fields[c] = field(name, false)
		}
		b.WriteString(strings.Join(fields, ",") + "\n")
	}
	for row := range r.Cells(backend.Readable) {
		for c, value := range row {
			fields[c] = ""
			if !value.Null {
				fields[c] = field(value.Text, r.Columns[c].Type.IsNumeric())
			}
		}
		b.WriteString(cmp.Or(strings.Join(fields, ","), `""`) + "\n") // readers pass over an empty line
	}
	return b.String(), warning
}

// markup matches what Markdown would not show as it is. An underscore within a word is safe.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|&~$]|\\b_+|_+\\b")

var lineBreaks = strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>")

func escapeMarkdown(text string) string {
	return lineBreaks.Replace(markup.ReplaceAllStringFunc(text, func(signs string) string {
		return `\` + strings.Join(strings.Split(signs, ""), `\`)
	}))
}

// markdownTable ends in an empty line, which keeps the next table apart.
func markdownTable(r *backend.Result) string {
	var b strings.Builder
	cells, rules := make([]string, len(r.Columns)), make([]string, len(r.Columns))
	line := func(cells []string) { b.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	for c, column := range r.Columns {
		cells[c] = escapeMarkdown(column.Name)
		rules[c] = "---"
		if column.Type.IsNumeric() {
			rules[c] = "--:"
		}
	}
	line(cells)
	line(rules)

	for row := range r.Cells(backend.Readable) {
		for c, value := range row {
			cells[c] = escapeMarkdown(value.Text)
			if value.Null {
				cells[c] = "*NULL*"
			}
		}
		line(cells)
	}
	return b.String() + "\n"
}

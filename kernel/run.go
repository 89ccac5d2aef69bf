package kernel

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/magic"
)

// output is one thing that a cell shows.
type output struct {
	data           display.Bundle
	columns        []types.Field // set if it is a table
	isResult       bool          // it is the table of the cell's last statement
	isNamed        bool          // later statements find its rows
	isConfirmation bool
}

// sink is where a cell's outputs go: a notebook or a terminal.
type sink interface {
	show(output)
	warn(message string)
	// isNews reports whether a warning about a file has yet to be shown, and counts it as shown.
	isNews(fileWarning string) bool
}

// A printingSink is a sink that has its own formats for rows as plain text.
type printingSink interface {
	format() display.Format
	printRows(*backend.Result)
}

// maxScriptDepth stops a file that runs itself.
const maxScriptDepth = 20

// previewRows is how many rows a back end computes of a very large result, unless more are to be shown.
const previewRows = 100_000

// maxStatementBytes is checked before any back end sees a statement.
const maxStatementBytes = 16 << 20

// runCell runs the parts of a cell in order, up to the first that fails.
// The rows of its queries are kept under resultName, if there is one.
func runCell(ctx context.Context, b backend.Backend, code, resultName string, to sink) *sqlerr.Error {
	return runner{backend: b, resultName: resultName, to: to, following: new(sync.WaitGroup)}.runCell(ctx, code)
}

func (r runner) runCell(ctx context.Context, code string) (failure *sqlerr.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = sqlerr.Internal(cause)
		}
	}()
	if assignments, ok := strings.CutPrefix(code, parametersHeading); ok {
		var err error
		code, err = parametersAsSQL(ctx, r.backend, assignments)
		if err != nil {
			return sqlerr.From(err)
		}
	}
	r.endsCell = true
	return r.run(ctx, code)
}

// runner runs the code of a cell, or of a file that the cell runs.
type runner struct {
	backend      backend.Backend
	resultName   string
	to           sink
	endsCell     bool // nothing follows this code
	depth        int
	folder       string // of the file
	isDatabricks bool   // the file is a notebook exported from there

	following *sync.WaitGroup // counts the live outputs that are being redrawn
}

func (r runner) run(ctx context.Context, code string) *sqlerr.Error {
	if notebook := cell.ReadNotebook(code); notebook != nil {
		return r.runNotebook(ctx, notebook)
	}
	r.isDatabricks = false
	return r.runParts(ctx, cell.Split(code), code)
}

func (r runner) runParts(ctx context.Context, parts []cell.Part, code string) *sqlerr.Error {
	for i, part := range parts {
		shown, err := r.runPart(ctx, part)
		if err != nil {
			return placeInCell(magic.BlameSemicolon(sqlerr.From(err), part), part, code)
		}
		isLast := r.endsCell && i == len(parts)-1
		if shown.Script == nil {
			r.show(shown, isLast)
		} else if failure := r.runScript(ctx, shown.Script, isLast); failure != nil {
			return failure
		}
	}
	return nil
}

func (r runner) runPart(ctx context.Context, part cell.Part) (magic.Output, error) {
	if err := ctx.Err(); err != nil {
		return magic.Output{}, err
	}
	if len(part.Text) > maxStatementBytes {
		return magic.Output{}, sqlerr.New("EXCEED_LIMIT_LENGTH",
			"The statement is longer than the limit of %d MiB.", maxStatementBytes>>20).
			WithHint("Put its data in a file, and read that.")
	}

	if g, ok := r.to.(progressSink); ok && r.wantsProgress() {
		watched, stop := watchProgress(ctx, g)
		defer stop()
		ctx = watched
	}

	if part.IsMagic {
		return r.runMagic(ctx, part)
	}
	settings := r.backend.Display()
	wantsAll := settings.TSV || settings.Rows > previewRows
	request := backend.Request{SQL: part.Text, ResultName: r.resultName, Preview: !wantsAll}
	result, err := r.backend.Execute(ctx, request)
	return magic.Output{Result: result}, err
}

// runMagic makes a table that the magic has kept under a name of its own the cell's result, and the latest.
func (r runner) runMagic(ctx context.Context, part cell.Part) (magic.Output, error) {
	if r.isDatabricks {
		if shown, ok, err := r.runDatabricksMagic(part); ok {
			return shown, err
		}
	}
	shown, err := magic.Run(ctx, r.backend, part.Magic, part.Text)
	if err == nil && shown.Result != nil && magic.IsScratch(shown.Result.Name) {
		_, err = r.backend.Execute(ctx, backend.Request{SQL: "TABLE " + shown.Result.Name, ResultName: r.resultName})
		shown.Result.Name = r.resultName
	}
	return shown, err
}

// wantsProgress keeps bars out of the tsv that a program reads. A terminal shows them apart from its results.
func (r runner) wantsProgress() bool {
	_, isTerminal := r.to.(watchedShell)
	return isTerminal || !r.backend.Display().TSV
}

func (r runner) runScript(ctx context.Context, script *magic.Script, endsCell bool) *sqlerr.Error {
	if r.depth == maxScriptDepth {
		return sqlerr.New("INVALID_MAGIC_ARGUMENTS", "Files run one another more than %d deep.", maxScriptDepth)
	}
	r.endsCell = endsCell
	r.depth++
	r.folder = filepath.Dir(script.Path)
	failure := r.run(ctx, script.Code)
	if failure == nil || strings.Contains(failure.Hint, script.Path) {
		return failure
	}
	return failure.WithHint("%s", strings.TrimSpace(failure.Hint+" This was in "+script.Path+"."))
}

func (r runner) show(shown magic.Output, isLast bool) {
	result := shown.Result
	if result == nil {
		r.warn(shown.Warnings, shown.FileWarnings)
		if shown.View != nil {
			r.to.show(output{data: shown.View})
		}
		return
	}

	r.warn(result.Warnings, result.FileWarnings)
	settings := r.backend.Display()
	printer, prints := r.to.(printingSink)
	switch {
	case result.Live != nil:
		r.showLive(shown)
	case prints && settings.TSV && result.HasRows():
		printer.printRows(result)
	default:
		if !isLast {
			result.Name = "" // a later statement of the cell may take it
		}
		if data := display.Result(result, settings); data != nil {
			r.to.show(output{
				data:           data,
				columns:        result.Columns,
				isResult:       result.HasRows() && isLast,
				isNamed:        result.Name != "",
				isConfirmation: !result.HasRows(),
			})
		}
	}
}

// warn leaves out those of the warnings that are about files, and have been given before.
func (r runner) warn(warnings, aboutFiles []string) {
	for _, warning := range warnings {
		if !slices.Contains(aboutFiles, warning) || r.to.isNews(warning) {
			r.to.warn(warning)
		}
	}
}

// placeInCell moves an error's span from its statement to the cell, so that line numbers are the editor's.
// A span in other text, such as a view's definition, stays there.
func placeInCell(e *sqlerr.Error, part cell.Part, code string) *sqlerr.Error {
	at := strings.LastIndex(part.Text, e.Span.Text)
	if e.Span.IsZero() || at < 0 {
		return e
	}
	shift := part.Offset + at
	placed := *e
	placed.Span = sqlerr.Span{Text: cell.Conceal(code), Start: e.Span.Start + shift, End: e.Span.End + shift}
	return &placed
}

package maintain

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// loading is a COPY INTO in progress.
type loading struct {
	*statement.CopyInto
	scope  *query.Scope
	load   write.Load
	target *table.Metadata
	forces bool // files are loaded even if they have been before
}

// CopyPlan returns the parsed plan of a COPY INTO, or nil if it has no files to load.
func CopyPlan(scope *query.Scope, s *statement.CopyInto) (plan.Node, error) {
	l := &loading{CopyInto: s, scope: scope}
	entry, opened, err := open(scope, s.Table, "COPY INTO")
	if err != nil {
		return nil, err
	}
	l.load = write.Load{Name: s.Table, Entry: entry, Table: opened, Columns: s.Columns}
	isLoaded, err := opened.Loaded(scope.Context)
	if err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	l.target, err = opened.Metadata(scope.Context)
	if err != nil {
		return nil, err
	}
	if err := l.readClauses(); err != nil {
		return nil, sqlerr.At(err, s.Span())
	}
	files, err := l.pick(func(path string) bool { return !l.forces && isLoaded(path) })
	if files == nil || err != nil {
		return nil, sqlerr.At(err, s.Span())
	}

	at := plan.Origin{At: s.Span()}
	var rows plan.Node = &plan.UnresolvedRelation{Origin: at, Path: s.Path, Opened: files, Format: s.Format}
	if s.Select != nil {
		rows = &plan.Project{Origin: at, List: s.Select, Child: rows}
	}
	if s.ValidateRows > 0 {
		rows = plan.Limit(at, plan.Lit(int32(s.ValidateRows), types.Int), rows)
	}
	l.load.Files = files.Paths()
	return write.LoadPlan(scope, l.load, rows), nil
}

// lackingOptions are those that Databricks adds to Spark's.
var lackingOptions = []string{"rescuedDataColumn", "badRecordsPath", "skipRows", "readerCaseSensitive"}

func (l *loading) readClauses() error {
	options := codec.NewOptions(l.CopyOptions)
	l.forces = options.Flag(false, "force")
	l.load.MergesSchema = options.Flag(l.scope.Settings.AutoMergeSchema, "mergeSchema")
	if unread := options.Unread(); len(unread) > 0 {
		return sqlerr.New("INVALID_OPTIONS.INVALID_KEY",
			"COPY_OPTIONS has force and mergeSchema, and no `%s`.", unread[0])
	}
	if err := options.Err(); err != nil {
		return err
	}

	for _, key := range lackingOptions {
		if _, isGiven := codec.NewOptions(l.FormatOptions).Lookup(key); isGiven {
			return sqlerr.NotImplemented("the option %s in COPY INTO", key)
		}
	}

	if l.ByPosition {
		l.load.Columns = []string{}
		for _, column := range l.target.Columns {
			if column.Identity == nil && column.Generated == "" {
				l.load.Columns = append(l.load.Columns, column.Name)
			}
		}
	}
	isHeaderless := l.Format == "csv" && !codec.NewOptions(l.FormatOptions).Flag(false, "header")
	switch {
	case len(l.target.Columns) == 0 && !l.load.MergesSchema:
		return sqlerr.New("COPY_INTO_SCHEMA_MISMATCH_WITH_TARGET_TABLE", "%s has no columns yet.", l.Table).
			WithHint("To give it those of the files, add COPY_OPTIONS ('mergeSchema' = 'true').")
	case l.load.Columns != nil && l.Select == nil && !isHeaderless:
		return sqlerr.New("COPY_INTO_UNSUPPORTED_FEATURE",
			"These files name their columns, so they cannot be matched by position.").
			WithHint("Rename the columns with FROM (SELECT a AS b, ... FROM 'path').")
	default:
		return nil
	}
}

// formatOptions has the files give all that they hold. A file is loaded only once, so the rest would be lost.
// Text gives all its columns, and other formats unless mergeSchema is false. A malformed record is an error, unless
// mode says otherwise.
func (l *loading) formatOptions() (map[string]string, error) {
	const merges = "mergeSchema"
	written := codec.NewOptions(l.FormatOptions)
	options := maps.Clone(l.FormatOptions)
	if options == nil {
		options = map[string]string{}
	}
	maps.DeleteFunc(options, func(key, _ string) bool {
		isImplied := l.Format == "json" && strings.EqualFold(key, "inferSchema") && written.Flag(true, key)
		return isImplied || strings.EqualFold(key, merges)
	})
	if isMerged := written.Flag(true, merges); formats.DeclaresColumns(l.Format) {
		options[merges] = strconv.FormatBool(isMerged)
	}
	if _, hasMode := written.Lookup("mode"); !hasMode && (l.Format == "csv" || l.Format == "json") {
		options["mode"] = "FAILFAST"
	}
	return options, written.Err()
}

// errPrivateSource is for a file that a log could neither name nor know again.
var errPrivateSource = sqlerr.NotImplemented("COPY INTO or CLONE from a web address with a query or a user").
	WithHint("Write INSERT ... SELECT, or CREATE TABLE ... AS.")

// pick returns the rows of the files that are to be loaded, or nil if there are none.
func (l *loading) pick(skips func(path string) bool) (source.FileSnapshot, error) {
	ctx, host := l.scope.Context, l.scope.Host()
	path, err := host.Stores.Resolve(l.Path)
	if err != nil {
		return nil, err
	}
	if store.IsPrivate(path) {
		return nil, errPrivateSource
	}
	options, err := l.formatOptions()
	if err != nil {
		return nil, err
	}
	d := table.Definition{Format: l.Format, Location: path, Written: l.Path, Options: options, ReadOnly: true}
	provider, _ := l.scope.Storage.TableFormat(ctx, host, d)
	opened, err := provider.Open(ctx, host, d)
	if err != nil {
		return nil, err
	}
	pickable, ok := opened.(table.Pickable)
	if !ok {
		return nil, sqlerr.New("COPY_INTO_SOURCE_FILE_FORMAT_NOT_SUPPORTED",
			"COPY INTO loads plain files, and not %s.", l.Format).WithHint("Write INSERT INTO ... SELECT.")
	}
	return pickable.Pick(ctx, table.Pick{Files: l.Files, Pattern: l.Pattern, Skips: skips, TypeOf: l.typeOf})
}

// maxAttempts bounds how often a load starts again because another has been quicker.
const maxAttempts = 20

// lostRaces are the classes of the conflicts after which a load can go on with the files that are left.
var lostRaces = []string{"DELTA_CONCURRENT_TRANSACTION", "DELTA_METADATA_CHANGED", "DELTA_PROTOCOL_CHANGED"}

// Copy carries out COPY INTO.
func Copy(scope *query.Scope, s *statement.CopyInto) (*outcome.Outcome, error) {
	if s.Validate {
		return validate(scope, s)
	}
	for attempt := 1; ; attempt++ {
		rows, err := copyOnce(scope, s)
		if err == nil {
			columns := counts("num_affected_rows", "num_inserted_rows", "num_skipped_corrupt_files")
			return outcome.Table(columns, [][]any{{rows, rows, int64(0)}}), nil
		}
		if attempt == maxAttempts || !slices.Contains(lostRaces, sqlerr.From(err).Class) {
			return nil, err
		}
	}
}

func copyOnce(scope *query.Scope, s *statement.CopyInto) (rows int64, _ error) {
	parsed, err := CopyPlan(scope, s)
	if parsed == nil {
		return 0, err
	}
	return commit(scope, parsed)
}

// previewRows is how many VALIDATE shows.
const previewRows = 50

// validate takes the rows as far as the commit, so that they meet every check, and gives the first of them.
func validate(scope *query.Scope, s *statement.CopyInto) (*outcome.Outcome, error) {
	parsed, err := CopyPlan(scope, s)
	if parsed == nil {
		return outcome.ConfirmUnless(err, "There are no new files to validate")
	}
	x := scope.NewExecution(parsed)
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	var preview [][]any
	staged, err := query.StageRows(scope.Context, analyzed.(*plan.Write).Sink, func(keep func(*vec.Batch) error) error {
		return x.Each(func(b *vec.Batch) (bool, error) {
			for row := range min(b.Len, previewRows-len(preview)) {
				preview = append(preview, b.Row(row))
			}
			return true, keep(b)
		})
	})
	if err != nil {
		return nil, err
	}
	staged.Close()
	return outcome.Table(plan.Schema(analyzed.Output()), preview), nil
}

package folder

import (
	"cmp"
	"context"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// selection is the options, common to all formats, that pick files.
type selection struct {
	recursive     bool
	skipsMissing  bool // a file that is deleted during a query gives no rows
	pattern       string
	after, before *time.Time
	base          string // the folder below which others name partitions, if it is not the path
}

func (t *Table) selection(o *codec.Options) selection {
	picked := selection{
		recursive:    o.Flag(false, "recursiveFileLookup"),
		pattern:      o.Text("*", "pathGlobFilter"),
		after:        t.moment(o, "modifiedAfter"),
		before:       t.moment(o, "modifiedBefore"),
		skipsMissing: o.Flag(false, "ignoreMissingFiles"),
	}
	if !doublestar.ValidatePattern(picked.pattern) {
		o.Refuse("pathGlobFilter", picked.pattern, "a pattern of *, ?, [...] and {...}")
	}
	if written, given := o.Lookup("basePath"); given {
		base, err := t.host.Stores.Resolve(written)
		for _, path := range t.paths() {
			if _, holds := store.Rel(base, path); err != nil || !holds {
				o.Refuse("basePath", written, "a folder that holds "+path)
			}
		}
		picked.base = base
	}
	return picked
}

func (t *Table) moment(o *codec.Options, key string) *time.Time {
	written, given := o.Lookup(key)
	if !given {
		return nil
	}
	values := codec.ValuesOf(o, t.host.Env)
	clear(values.Patterns) // those are for the files' contents
	micros, ok := values.Parser(types.Timestamp)(written).(int64)
	if !ok {
		o.Refuse(key, written, "a time such as 2024-07-04T09:30:00")
	}
	return new(time.UnixMicro(micros))
}

func (picked selection) admits(f format.File) bool {
	return doublestar.MatchUnvalidated(picked.pattern, f.Name()) &&
		(picked.after == nil || f.Modified.After(*picked.after)) &&
		(picked.before == nil || f.Modified.Before(*picked.before))
}

// filters reports whether some files are not admitted.
func (picked selection) filters() bool {
	return picked.pattern != "*" || picked.after != nil || picked.before != nil
}

func (t *Table) lister() (listing.Lister, error) {
	options := t.options()
	picked := t.selection(options)
	return listing.Lister{
		Store:     t.store,
		Admits:    picked.admits,
		Recursive: picked.recursive,
		Base:      picked.base,
		InCatalog: t.def.InCatalog,
		Detecting: t.detecting,
	}, options.Err()
}

// List returns the data files as they are now.
func (t *Table) List(ctx context.Context) ([]listing.File, error) {
	if t.def.IsFrozen && t.def.Partitioned == 0 {
		return t.listRegistered(ctx)
	}
	found, err := t.list(ctx)
	return found.Files, err
}

// formatListing is a listing, with what it showed of the formats if the files are to tell them.
type formatListing struct {
	listing.Listing
	formats map[string]string // by path
	foreign string            // one of the files, if any, that were passed over since nothing tells their format
}

func (t *Table) list(ctx context.Context) (formatListing, error) {
	found := formatListing{formats: map[string]string{}}
	lister, err := t.lister()
	if err != nil {
		return found, err
	}
	isSelected := lister.Admits
	sniffer := newSniffer()
	lister.Admits = func(f format.File) bool {
		if !isSelected(f) {
			return false
		}
		if f.Size == 0 {
			t.hasEmptyFile = true
			return false
		}
		if !t.byExtension {
			return true
		}
		name := sniffer.formatOf(ctx, f)
		if name == "" {
			found.foreign = cmp.Or(found.foreign, f.Path)
		}
		found.formats[f.Path] = name
		return name != ""
	}
	found.Listing, err = lister.List(ctx, t.paths()...)
	if err != nil {
		return found, err
	}
	return found, sniffer.failure
}

package datasource

import (
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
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

func (s *Source) selection(o *codec.Options) selection {
	picked := selection{
		recursive: o.Flag(false, "recursiveFileLookup"), pattern: o.Text("*", "pathGlobFilter"),
		after: s.moment(o, "modifiedAfter"), before: s.moment(o, "modifiedBefore"),
		skipsMissing: o.Flag(false, "ignoreMissingFiles"),
	}
	if !doublestar.ValidatePattern(picked.pattern) {
		o.Refuse("pathGlobFilter", picked.pattern, "a pattern of *, ?, [...] and {...}")
	}
	if written, given := o.Lookup("basePath"); given {
		base, err := files.Resolve(written)
		if below, _ := filepath.Rel(base, s.Path); err != nil || !filepath.IsLocal(below) {
			o.Refuse("basePath", written, "a folder that holds "+s.Path)
		}
		picked.base = base
	}
	return picked
}

func (s *Source) moment(o *codec.Options, key string) *time.Time {
	written, given := o.Lookup(key)
	if !given {
		return nil
	}
	values := codec.ValuesOf(o, s.Env)
	clear(values.Patterns) // those are for the files' contents
	micros, ok := values.Parser(types.Timestamp)(written).(int64)
	if !ok {
		o.Refuse(key, written, "a time such as 2024-07-04T09:30:00")
	}
	return new(time.UnixMicro(micros))
}

func (picked selection) admits(f files.File) bool {
	return doublestar.MatchUnvalidated(picked.pattern, filepath.Base(f.Path)) &&
		(picked.after == nil || f.Modified.After(*picked.after)) &&
		(picked.before == nil || f.Modified.Before(*picked.before))
}

// filters reports whether some files are not admitted.
func (picked selection) filters() bool {
	return picked.pattern != "*" || picked.after != nil || picked.before != nil
}

func (s *Source) lister() (files.Lister, error) {
	options := codec.NewOptions(s.Options)
	picked := s.selection(options)
	return files.Lister{
		Context: s.Context, Admits: picked.admits, Recursive: picked.recursive, Base: picked.base,
		InCatalog: s.InCatalog, Guessing: s.detecting,
	}, options.Err()
}

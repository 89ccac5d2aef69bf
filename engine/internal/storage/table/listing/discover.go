package listing

import (
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// discover decides which of the files that were found make the table, and gives each its partition.
func (w *walk) discover() (Listing, error) {
	if w.Base != "" && !w.Recursive {
		w.rebase()
	}
	listing := Listing{PassedOver: w.passedOver}
	model := slices.IndexFunc(w.found, func(f located) bool { return f.partition != nil })
	type mention struct {
		file string
		path int
	}
	seen := map[mention]bool{} // the matches of a glob may overlap
	for _, f := range w.found {
		m := mention{file: f.Path}
		if model < 0 { // as in Spark, a file that several paths name is then read for each
			m.path = f.number
		}
		if seen[m] {
			continue
		}
		seen[m] = true
		belongs := !f.nested
		if model >= 0 {
			belongs = f.partition != nil
			if err := w.checkAlike(w.found[model], f); err != nil {
				return Listing{}, err
			}
		}
		if !belongs {
			listing.PassedOver = f.Path
			continue
		}
		listing.Files = append(listing.Files, File{f.File, f.partition})
	}
	return listing, nil
}

// rebase has the nearest folders around each file name its partition, up to the Base.
func (w *walk) rebase() {
	for i := range w.found {
		f := &w.found[i]
		f.partition = nil
		f.base = w.Base
		f.split = false
		for folder := store.Dir(f.Path); len(folder) > len(w.Base); folder = store.Dir(folder) {
			if value, ok := parseFolder(store.Base(folder)); ok {
				f.partition = slices.Insert(f.partition, 0, value)
			} else if f.partition != nil {
				break
			}
		}
	}
}

// checkAlike reports an error unless f can be in one table with a file that lies in a partition.
func (w *walk) checkAlike(model, f located) error {
	switch {
	case w.InCatalog: // its definition says which folders name columns
		return nil
	case f.partition == nil && !f.nested && !w.Detecting: // Spark leaves it out
		return nil
	case f.partition == nil, f.split, f.base != model.base && !w.Detecting:
		return sqlerr.New("CONFLICTING_DIRECTORY_STRUCTURES",
			"%s and %s are not in the partitions of one table.", model.Path, f.Path).
			WithHint("Name the folder of one table. " +
				"The option recursiveFileLookup reads all the files, without the columns that folders name.")
	case !slices.EqualFunc(model.partition.columns(), f.partition.columns(), strings.EqualFold):
		return conflictingPartitions(f.Path, f.partition, model.partition.columns())
	default:
		return nil
	}
}

// CheckPartition reports an error unless the first folders of f name some columns, in order.
func (f File) CheckPartition(columns []string) error {
	own := f.Partition.columns()
	if len(own) < len(columns) || !slices.EqualFunc(own[:len(columns)], columns, strings.EqualFold) {
		return conflictingPartitions(f.Path, f.Partition, columns)
	}
	return nil
}

func conflictingPartitions(path string, own Partition, others []string) error {
	return sqlerr.New("CONFLICTING_PARTITION_COLUMN_NAMES",
		"The folders of %s name the columns %q, and those of other files %q.", path, own.columns(), others).
		WithHint("Move the file, or read all the files without those columns by the option recursiveFileLookup.")
}

package datasource

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// writing is the options, common to all formats, that say how rows are written.
type writing struct {
	rowsPerFile   int
	overwriteMode string // empty if the session's applies
}

func writingOf(o *codec.Options) writing {
	w := writing{overwriteMode: o.Choice("partitionOverwriteMode", "", "STATIC", "DYNAMIC")}
	written := o.Text("0", "maxRecordsPerFile")
	rows, err := strconv.Atoi(written)
	if err != nil {
		o.Refuse("maxRecordsPerFile", written, "a whole number")
	}
	w.rowsPerFile = rows
	if rows <= 0 {
		w.rowsPerFile = math.MaxInt
	}
	return w
}

// OverwritesDynamically reports whether an overwrite spares the partitions that it has no rows for.
func (s *Source) OverwritesDynamically(byDefault bool) bool {
	mode := writingOf(codec.NewOptions(s.Options)).overwriteMode
	return mode == "DYNAMIC" || mode == "" && byDefault
}

// Draft begins a change to the files.
func (s *Source) Draft() (*files.Draft, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	if err := s.checkWritable(layout.Format); err != nil {
		return nil, err
	}
	return files.NewDraft(s.Context, layout, s.Path, s.Memory)
}

// checkWritable reports an error unless new files would be as the options say, and be read with the old ones.
func (s *Source) checkWritable(format files.Format) error {
	options := codec.NewOptions(s.Options)
	for _, key := range options.Unread() {
		if lacksForWriting(key) {
			return sqlerr.NotImplemented("writing with the option %s", key)
		}
	}
	picked := s.selection(options)
	if picked.base != "" {
		return sqlerr.NotImplemented("writing to a table that has the option basePath")
	}
	if name := files.NewFileName(format); !picked.admits(files.File{Path: name, Modified: time.Now()}) {
		return sqlerr.NotImplemented("writing to a table whose options would pass over a new file such as %s", name)
	}
	if s.InCatalog || s.Partitioned == 0 || files.IsGlob(s.Path) {
		return nil
	}
	listed, _ := s.List() // reading says what is wrong with them
	if len(listed) > 0 && !strings.HasPrefix(listed[0].Path, filepath.Join(s.Path, listed[0].Partition.String())) {
		return sqlerr.NotImplemented("writing to %s, whose partitions lie in a folder further down", s.Path)
	}
	return nil
}

// Contents returns the files that the table reads in some of its partitions, relative to its folder.
// They are about to be deleted, so a folder that the notebook runs in or under is refused.
func (s *Source) Contents(partitions []files.Partition) ([]string, error) {
	lister, err := s.lister()
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		if err := spareWorkingFolder(filepath.Join(s.Path, p.String())); err != nil {
			return nil, err
		}
	}
	lister.InCatalog = true
	return lister.DataFiles(s.Path, partitions)
}

// Removal returns the files and folders to delete in order to overwrite some partitions, relative to the table's folder.
// The folder of a partition stays if it may hold other files, or is a link to where its new rows belong.
func (s *Source) Removal(partitions []files.Partition, getsRows func(files.Partition) bool) ([]string, error) {
	filtered := s.selection(codec.NewOptions(s.Options)).filters()
	var folders []string
	var emptied []files.Partition
	for _, p := range partitions {
		folder := filepath.Join(s.Path, p.String())
		_, notLink := os.Readlink(folder)
		if p == nil || filtered || notLink == nil && getsRows(p) {
			emptied = append(emptied, p)
			continue
		}
		if err := spareWorkingFolder(folder); err != nil {
			return nil, err
		}
		folders = append(folders, p.String())
	}
	contents, err := s.Contents(emptied)
	return append(folders, contents...), err
}

func spareWorkingFolder(folder string) error {
	here, _ := os.Getwd() // if it is gone, there is nothing in it to lose
	if files.Within(here, folder) {
		return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "%s is the working folder, or holds it, so its files are not deleted.", folder).
			WithHint("Give the rows a folder of their own.")
	}
	return nil
}

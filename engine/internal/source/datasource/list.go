package datasource

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/sqlerr"
)

// extensions gives the format of FROM 'path'.
var extensions = map[string]string{
	".parquet": "parquet", ".pq": "parquet", ".csv": "csv", ".tsv": "csv", ".tab": "csv", ".psv": "csv", ".txt": "csv",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".xlsx": "xlsx", ".xlsm": "xlsx",
	".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow", ".orc": "orc", ".avro": "avro", ".xml": "xml",
}

func formatOf(f files.File) string {
	extension, _ := files.Extensions(f.Path)
	return extensions[extension]
}

// List returns the data files as they are now.
func (s *Source) List() ([]files.File, error) {
	options := codec.NewOptions(s.Options)
	picked, list := s.selection(options), files.List
	if picked.recursive {
		list = files.ListTree
	}
	listed, err := list(s.Path)
	listed = slices.DeleteFunc(listed, func(f files.File) bool { return !picked.admits(f) || s.byExtension && isForeign(f) })
	if picked.base != "" && !picked.recursive {
		for i, f := range listed {
			listed[i].Partition = files.PartitionBelow(picked.base, f.Path)
		}
	}
	return listed, cmp.Or(options.Err(), err)
}

// isForeign reports whether a file's name tells no format, or is that of the note that Excel keeps beside an open workbook.
func isForeign(f files.File) bool {
	return formatOf(f) == "" || strings.HasPrefix(filepath.Base(f.Path), "~$")
}

// Detect sets the format by the option of that name, or else by the extensions of the files.
// Where files of that format vary, they are then read as their contents suggest, not by Spark's defaults.
func (s *Source) Detect() error {
	listed, err := s.List()
	if err != nil {
		return err
	}
	options := codec.NewOptions(s.Options)
	if _, chosen := options.Lookup("recursiveFileLookup"); !chosen {
		s.adviseOnFolders()
	}
	if s.Format, s.detecting = strings.ToLower(options.Text("", "format")), true; s.Format != "" {
		return nil
	}
	s.byExtension = true
	foreign := slices.IndexFunc(listed, isForeign)
	for _, f := range listed {
		switch format := formatOf(f); {
		case isForeign(f):
		case s.Format != "" && s.Format != format:
			return sqlerr.New("DATA_SOURCE_NOT_FOUND", "The files at %s are of several formats: %s and %s.", s.Path, s.Format, format).
				WithHint("Pick some with a glob, or with read_files(path, pathGlobFilter => '*%s').", filepath.Ext(f.Path))
		default:
			s.Format = format
		}
	}
	switch {
	case len(listed) == 0:
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "There are no files directly in %s.", s.Path).
			WithHint("To look in its folders, use read_files(path, recursiveFileLookup => true).")
	case s.Format == "":
		return sqlerr.New("DATA_SOURCE_NOT_FOUND", "The name of %s does not tell a format that Matchbook reads.", listed[0].Path).
			WithHint("Name it: read_files('%s', format => 'csv'). A workbook must be saved as .xlsx.", s.Path)
	case foreign >= 0:
		s.Warn(fmt.Sprintf("Files such as %s are passed over. To read them too, use read_files(path, format => '%s').", listed[foreign].Path, s.Format))
	}
	return nil
}

func (s *Source) adviseOnFolders() {
	entries, _ := os.ReadDir(s.Path) // a file or a glob has none
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !strings.Contains(name, "=") && !files.IsHidden(name) {
			s.Warn(fmt.Sprintf("Folders such as %s are passed over. To read them too, use read_files(path, recursiveFileLookup => true).", filepath.Join(s.Path, name)))
			return
		}
	}
}

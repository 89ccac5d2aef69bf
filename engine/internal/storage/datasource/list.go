package datasource

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/sqlerr"
)

// extensions gives the format of FROM 'path'.
var extensions = map[string]string{
	".parquet": "parquet", ".pq": "parquet", ".csv": "csv", ".tsv": "csv", ".tab": "csv", ".psv": "csv", ".txt": "csv",
	".json": "json", ".jsonl": "json", ".ndjson": "json", ".xlsx": "xlsx", ".xlsm": "xlsx",
	".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow", ".orc": "orc", ".avro": "avro", ".xml": "xml",
}

// formatOf returns the format that a file's name tells, or else its content. Hive and Athena name Parquet files without an extension.
func formatOf(f files.File) string {
	extension, _ := files.Extensions(f.Path)
	switch {
	case strings.HasPrefix(filepath.Base(f.Path), "~$"): // the note that Excel keeps beside an open workbook
		return ""
	case extensions[extension] == "" && parquet.Is(f):
		return "parquet"
	default:
		return extensions[extension]
	}
}

// List returns the data files as they are now.
func (s *Source) List() ([]files.File, error) {
	listing, _, err := s.list()
	return listing.Files, err
}

// list also returns one of the files, if any, that were passed over since nothing tells their format.
func (s *Source) list() (listing files.Listing, foreign string, err error) {
	lister, err := s.lister()
	if err != nil {
		return listing, "", err
	}
	selected := lister.Admits
	lister.Admits = func(f files.File) bool {
		if f.Size == 0 || !selected(f) {
			return false
		}
		if s.byExtension && formatOf(f) == "" {
			foreign = cmp.Or(foreign, f.Path)
			return false
		}
		return true
	}
	listing, err = lister.List(s.Path)
	return listing, foreign, err
}

// Detect sets the format by the option of that name, or else by the files, and the columns if an option lists them.
// Where files of that format vary, they are then read as their contents suggest, not by Spark's defaults.
func (s *Source) Detect() error {
	options := codec.NewOptions(s.Options)
	s.Format = strings.ToLower(options.Text("", "format"))
	s.detecting, s.byExtension = true, s.Format == ""
	if err := s.declareSchema(options); err != nil {
		return err
	}
	listing, foreign, err := s.list()
	if err != nil {
		return err
	}
	listed := listing.Files
	if _, chosen := options.Lookup("recursiveFileLookup"); !chosen && listing.PassedOver != "" && len(listed) > 0 {
		s.Warn(fmt.Sprintf("%s is passed over. To read the files of all folders, use read_files(path, recursiveFileLookup => true).", listing.PassedOver))
	}
	if !s.byExtension {
		return nil
	}
	if len(listed) == 0 {
		return s.detectWithoutFiles(listing, foreign)
	}
	s.Format = formatOf(listed[0])
	if at := slices.IndexFunc(listed, func(f files.File) bool { return formatOf(f) != s.Format }); at >= 0 {
		return sqlerr.New("DATA_SOURCE_NOT_FOUND", "The files at %s are of several formats: %s and %s.", s.Path, s.Format, formatOf(listed[at])).
			WithHint("Pick some with a glob, or with read_files(path, pathGlobFilter => '*%s').", filepath.Ext(listed[at].Path))
	}
	if foreign != "" {
		s.Warn(fmt.Sprintf("Files such as %s are passed over. To read them too, use read_files(path, format => '%s').", foreign, s.Format))
	}
	return nil
}

// mayHaveNoColumns reports whether FROM 'path' reads JSON Lines, in which a table without rows is an empty file.
func (s *Source) mayHaveNoColumns() bool {
	extension, _ := files.Extensions(s.Path)
	return s.detecting && (extension == ".jsonl" || extension == ".ndjson")
}

func (s *Source) detectWithoutFiles(listing files.Listing, foreign string) error {
	switch {
	case listing.PassedOver != "":
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "There are no files to read directly in %s.", s.Path).
			WithHint("To look in its folders, use read_files(path, recursiveFileLookup => true).")
	case foreign != "":
		return sqlerr.New("DATA_SOURCE_NOT_FOUND", "The name of %s does not tell a format that Matchbook reads.", foreign).
			WithHint("Name it: read_files('%s', format => 'csv'). A workbook must be saved as .xlsx.", s.Path)
	case s.mayHaveNoColumns():
		s.Format = "json"
		return nil
	default:
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s is empty, or holds only empty files.", s.Path)
	}
}

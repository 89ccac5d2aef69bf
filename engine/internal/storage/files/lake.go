package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
)

// The folder of a lake table also holds files that were removed or never committed, and only
// its log says which. Reading them all gives wrong rows, and writing among them wrecks the table.

var hiveTransaction = regexp.MustCompile(`^(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$`)

// lakeFormat returns the table format, if any, that an entry of a folder gives away.
func lakeFormat(folder string, entry fs.DirEntry) string {
	switch name := entry.Name(); {
	case name == "_delta_log":
		return "Delta Lake"
	case name == ".hoodie", strings.HasPrefix(name, ".hoodie_partition_metadata"):
		return "Hudi"
	case name == "_orc_acid_version", entry.IsDir() && hiveTransaction.MatchString(name):
		return "transactional Hive"
	case name == "metadata" && holdsIcebergMetadata(filepath.Join(folder, name)):
		return "Iceberg"
	default:
		return ""
	}
}

var icebergMetadata = regexp.MustCompile(`^(v\d+|\d+-[0-9a-f-]+)(\.gz)?\.metadata\.json(\.gz)?$`)

func holdsIcebergMetadata(folder string) bool {
	entries, _ := os.ReadDir(folder) // a file has none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return icebergMetadata.MatchString(entry.Name()) })
}

func refuseLakeTable(folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		if format := lakeFormat(folder, entry); format != "" {
			return sqlerr.NotImplemented("%s tables, such as the one at %s", format, folder).
				WithHint("Only its log says which files are current. Use it through Spark, with %%connect.")
		}
	}
	return nil
}

// findOwner looks in a folder, and in those above that its files may belong to, for a log. It returns the folder
// that has the log of a streaming query, if any. A glob's matches belong to any folder from its top down.
func findOwner(folder, top string) (sink string, err error) {
	for {
		entries, _ := os.ReadDir(folder) // one that is absent or closed to us shows no log
		if err := refuseLakeTable(folder, entries); err != nil {
			return "", err
		}
		if exists(filepath.Join(folder, sinkLogName)) {
			return folder, nil
		}
		name, parent := filepath.Base(folder), filepath.Dir(folder)
		_, isPartition := parseFolder(name)
		belongsAbove := len(folder) > len(top) || isPartition || hiveTransaction.MatchString(name) ||
			name == "data" && holdsIcebergMetadata(filepath.Join(parent, "metadata"))
		if !belongsAbove {
			return "", nil
		}
		folder = parent
	}
}

// RefuseOwnedFolder reports an error if another program's log says which of the files in a folder count.
func RefuseOwnedFolder(folder string) error {
	sink, err := findOwner(folder, folder)
	if sink != "" {
		return sqlerr.NotImplemented("writing to %s, whose files a streaming query of Spark's lists in %s", sink, sinkLogName)
	}
	return err
}

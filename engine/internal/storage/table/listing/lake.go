package listing

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// The folder of a lake table also holds files that were removed or never committed, and only
// its log says which. Reading them all gives wrong rows, and writing among them wrecks the table.

var hiveTransaction = regexp.MustCompile(`^(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$`)

// lakeFormat returns the table format, if any, that an entry of a folder gives away.
func (e explorer) lakeFormat(entry store.Entry) string {
	switch name := entry.Name(); {
	case name == "_delta_log":
		return "Delta Lake"
	case name == ".hoodie", strings.HasPrefix(name, ".hoodie_partition_metadata"):
		return "Hudi"
	case name == "_orc_acid_version", entry.IsFolder && hiveTransaction.MatchString(name):
		return "transactional Hive"
	case name == "metadata" && e.holdsIcebergMetadata(entry.Path):
		return "Iceberg"
	default:
		return ""
	}
}

var icebergMetadata = regexp.MustCompile(`^(v\d+|\d+-[0-9a-f-]+)(\.gz)?\.metadata\.json(\.gz)?$`)

func (e explorer) holdsIcebergMetadata(folder string) bool {
	entries, _ := e.list(folder) // a file has none
	return slices.ContainsFunc(entries, func(f store.Entry) bool { return icebergMetadata.MatchString(f.Name()) })
}

func (e explorer) refuseLakeTable(folder string, entries []store.Entry) error {
	for _, entry := range entries {
		switch format := e.lakeFormat(entry); format {
		case "":
		case "Delta Lake":
			return sqlerr.New(sqlerr.NotImplementedClass,
				"%s is a Delta Lake table, whose files cannot be used alone.", folder).
				WithHint("Only its log says which are current. Name the whole table: delta.`%s`.", folder)
		case "Iceberg":
			return sqlerr.New(sqlerr.NotImplementedClass,
				"%s is an Iceberg table, whose files cannot be used alone.", folder).
				WithHint("Only its metadata says which are current. Read the whole table: iceberg.`%s`.", folder)
		default:
			return sqlerr.NotImplemented("%s tables, such as the one at %s", format, folder).
				WithHint("Only its log says which files are current. Use it through Spark, with %%connect.")
		}
	}
	return nil
}

// logNames are those by which lakeFormat and findOwner know a log, but for Hive's numbered folders.
var logNames = []string{
	"_delta_log", "metadata", "_orc_acid_version", sinkLogName,
	".hoodie", ".hoodie_partition_metadata", ".hoodie_partition_metadata.parquet", ".hoodie_partition_metadata.orc",
}

// possibleLogs returns those entries of a folder, at least, that may give away a log. One that is absent or closed
// to us shows none.
func (e explorer) possibleLogs(folder string) (entries []store.Entry) {
	disk, isDisk := e.store.(store.Disk)
	if !isDisk || !e.sparesListing {
		entries, _ = e.list(folder)
		return entries
	}

	subfolders, _ := disk.Subfolders(folder)
	for _, name := range append(slice.Keep(subfolders, hiveTransaction.MatchString), logNames...) {
		if entry, err := e.stat(store.Join(folder, name)); err == nil || entry.IsLink {
			entries = append(entries, entry)
		}
	}
	return entries
}

// findOwner looks in a folder, and in those above that its files may belong to, for a log. It returns the folder
// that has the log of a streaming query, if any. A glob's matches belong to any folder from its top down.
func (e explorer) findOwner(folder, top string) (sink string, err error) {
	for {
		entries := e.possibleLogs(folder)
		if err := e.refuseLakeTable(folder, entries); err != nil {
			return "", err
		}
		if slices.ContainsFunc(entries, func(f store.Entry) bool { return f.Name() == sinkLogName }) {
			return folder, nil
		}
		name, parent := store.Base(folder), store.Dir(folder)
		_, isPartition := parseFolder(name)
		belongsAbove := len(folder) > len(top) || isPartition || hiveTransaction.MatchString(name) ||
			name == "data" && e.holdsIcebergMetadata(store.Join(parent, "metadata"))
		if !belongsAbove || parent == folder {
			return "", nil
		}
		folder = parent
	}
}

// RefuseOwnedFolder reports an error if another program's log says which of the files in a folder count.
func RefuseOwnedFolder(ctx context.Context, s store.Store, folder string) error {
	e := newExplorer(ctx, s)
	e.sparesListing = true
	sink, err := e.findOwner(folder, folder)
	if sink != "" {
		return sqlerr.NotImplemented(
			"writing to %s, whose files a streaming query of Spark's lists in %s", sink, sinkLogName)
	}
	if err != nil {
		return err
	}
	return e.remote.outage()
}

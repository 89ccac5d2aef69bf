package files

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Partition is the values that all rows in one folder share.
type Partition []PartitionValue

// PartitionValue is the value of one column, spelled as a string. Nil is NULL.
type PartitionValue struct {
	Column string
	Value  *string

	found string // the name of its folder, which another program may have spelled in another way
}

// nullFolder is how Hive and Spark spell NULL in a folder's name.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

var unsafeInFolder = regexp.MustCompile(`[\x00-\x1f"#%'*/:=?\\\x7f{\[\]^]`)

func escape(text string) string {
	return unsafeInFolder.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("%%%02X", c[0]) })
}

// partitionFolder returns the value that an entry of parent names, if it is a partition's folder or a link to one.
func partitionFolder(parent string, entry fs.DirEntry) (PartitionValue, bool) {
	value, ok := parseFolder(entry.Name())
	if ok && !entry.IsDir() {
		target, err := os.Stat(filepath.Join(parent, entry.Name()))
		ok = err == nil && target.IsDir()
	}
	return value, ok
}

func parseFolder(folder string) (PartitionValue, bool) {
	column, value, ok := strings.Cut(folder, "=")
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	parsed := PartitionValue{Column: unescape(column), found: folder}
	if value != nullFolder && value != "" {
		parsed.Value = new(unescape(value))
	}
	return parsed, ok && column != "" && folder[0] != '.'
}

// Folder returns the name of the value's folder.
func (v PartitionValue) Folder() string {
	if v.found != "" {
		return v.found
	}
	column := escape(v.Column)
	if rest, hidden := strings.CutPrefix(column, "."); hidden {
		column = "%2E" + rest
	}
	if v.Value == nil || *v.Value == "" {
		return column + "=" + nullFolder
	}
	return column + "=" + escape(*v.Value)
}

func (p Partition) columns() []string {
	names := make([]string, len(p))
	for i, v := range p {
		names[i] = v.Column
	}
	return names
}

// String returns the partition's folder, relative to the table's: year=2024/month=1.
func (p Partition) String() string {
	folders := make([]string, len(p))
	for i, v := range p {
		folders[i] = v.Folder()
	}
	return strings.Join(folders, "/")
}

// Partitions returns the folders of a table that has depth partition columns, empty ones too.
func Partitions(path string, depth int) []Partition {
	if depth == 0 {
		return []Partition{nil}
	}
	var found []Partition
	entries, _ := os.ReadDir(path) // a table that was never written has no folder
	for _, entry := range entries {
		if value, ok := partitionFolder(path, entry); ok {
			for _, rest := range Partitions(filepath.Join(path, entry.Name()), depth-1) {
				found = append(found, append(Partition{value}, rest...))
			}
		}
	}
	return found
}

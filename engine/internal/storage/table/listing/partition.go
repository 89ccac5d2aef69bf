package listing

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"

	"matchbook/engine/internal/storage/store"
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

// NewPartitionValue takes a value as a catalog has it.
func NewPartitionValue(column, value string) PartitionValue {
	if value == nullFolder || value == "" {
		return PartitionValue{Column: column}
	}
	return PartitionValue{Column: column, Value: &value}
}

// ParsePartition is the inverse of Partition.String.
func ParsePartition(name string) (p Partition) {
	for folder := range strings.SplitSeq(name, "/") {
		if value, ok := parseFolder(folder); ok {
			p = append(p, value)
		}
	}
	return p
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

// Partitions returns the folders of a table that has depth partition columns, empty ones too. It takes no lock.
func Partitions(ctx context.Context, s store.Store, path string, depth int) ([]Partition, error) {
	return newExplorer(ctx, s).partitions(path, depth)
}

func (e explorer) partitions(path string, depth int) ([]Partition, error) {
	if depth == 0 {
		return []Partition{nil}, nil
	}
	entries, err := e.list(path)
	if err == nil && depth > 1 {
		err = e.listAhead(path, entries, func(name string) bool { return strings.Contains(name, "=") })
	}
	if errors.Is(err, fs.ErrNotExist) { // the table was never written
		return nil, nil
	}
	if err != nil {
		return nil, store.Unreadable(path, err)
	}
	var found []Partition
	for _, entry := range entries {
		value, ok := parseFolder(entry.Name())
		if !ok || !entry.IsFolder {
			continue
		}
		below, err := e.partitions(entry.Path, depth-1)
		if err != nil {
			return nil, err
		}
		for _, rest := range below {
			found = append(found, append(Partition{value}, rest...))
		}
	}
	return found, nil
}

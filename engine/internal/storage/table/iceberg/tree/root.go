package tree

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/sqlerr"
)

// MetadataFolder is the one in a table's own that holds its metadata files and manifests.
const MetadataFolder = "metadata"

// maxFileBytes is the most that a metadata file or a manifest may hold, since each is read whole.
const maxFileBytes = 1 << 30

func errTooLarge(path string) error {
	return sqlerr.NotImplemented("Iceberg metadata of more than 1 GiB, such as %s", path)
}

// Stores has the stores for a table's files, by the prefix of their paths.
type Stores map[string]store.Router

// Of returns the store of a path, as the longest prefix has it. The empty prefix must be there.
func (all Stores) Of(path string) (store.Store, error) {
	longest := ""
	for prefix := range all {
		if len(prefix) > len(longest) && strings.HasPrefix(respell(path), respell(prefix)) {
			longest = prefix
		}
	}
	return all[longest].Of(path)
}

// Root is a metadata file, and the way to the files that it names.
type Root struct {
	*metadata.Table
	MetadataPath string

	stores  Stores
	movedTo string // the table's folder, if that is not the Location in its metadata
}

// parsedPerByte is about how much memory a byte of JSON takes once it is parsed.
const parsedPerByte = 3

// RootOf returns the one whose content a catalog has sent.
func RootOf(content []byte, path string, stores Stores) (*Root, error) {
	parsed, err := remember(fmt.Sprint(xxh3.Hash128(content)), func() (*metadata.Table, int, error) {
		parsed, err := metadata.Parse(content)
		return parsed, parsedPerByte * len(content), err
	})
	if err != nil {
		return nil, store.Unreadable(path, err)
	}
	return &Root{Table: parsed, MetadataPath: path, stores: stores}, nil
}

// ReadRoot reads a metadata file, which may be gzipped.
func ReadRoot(ctx context.Context, f format.File, stores Stores) (*Root, error) {
	parse := func(content []byte) (*metadata.Table, int, error) {
		content, err := unpacked(f.Path, content)
		if err != nil {
			return nil, 0, err
		}
		parsed, err := metadata.Parse(content)
		return parsed, parsedPerByte * len(content), err
	}
	parsed, err := remember(f.Identity(), func() (*metadata.Table, int, error) { return parseFile(ctx, f, parse) })
	if err != nil {
		return nil, err
	}

	// The paths in a table are absolute, so those of a copy lead to the original.
	r := &Root{Table: parsed, MetadataPath: f.Path, stores: stores}
	folder := store.Dir(f.Path)
	isAtHome := canonical(folder) == store.Join(canonical(r.Location), MetadataFolder) ||
		canonical(folder) == canonical(r.Properties["write.metadata.path"])
	if !isAtHome && store.Base(folder) == MetadataFolder {
		r.movedTo = store.Dir(folder)
	}
	return r, nil
}

func unpacked(path string, content []byte) ([]byte, error) {
	if !strings.HasSuffix(path, ".gz") && !strings.HasSuffix(path, ".gz.metadata.json") {
		return content, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	content, err = io.ReadAll(io.LimitReader(reader, maxFileBytes))
	if len(content) == maxFileBytes {
		return nil, errTooLarge(path)
	}
	return content, err
}

// Folder returns the one that the table lies in now.
func (r *Root) Folder() string { return r.Resolve(r.Location) }

// Resolve returns where a file lies that the table names. Iceberg escapes nothing in its paths.
func (r *Root) Resolve(written string) string {
	if r.movedTo != "" {
		if name, isWithin := store.Rel(canonical(r.Location), canonical(written)); isWithin {
			return store.Join(r.movedTo, name)
		}
	}
	if path, isLocal := strings.CutPrefix(written, store.LocalScheme+":"); isLocal {
		return filepath.Clean(path)
	}
	return written
}

// respell gives a path the one spelling of its scheme.
func respell(path string) string {
	switch scheme, rest, _ := strings.Cut(path, ":"); scheme {
	case store.LocalScheme:
		return rest
	case "s3a", "s3n":
		return "s3:" + rest
	default:
		return path
	}
}

// canonical is equal for the spellings of one path.
func canonical(path string) string { return store.Join(respell(path)) }

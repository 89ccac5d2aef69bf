package iceberg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/sqlerr"
)

// Without a catalog, the names of a table's metadata files say which is current. A table that lives by its path
// calls them v1.metadata.json and so on. A catalog calls them 00001-UUID.metadata.json.

const hintName = "version-hint.text"

var (
	metadataName = regexp.MustCompile(`^(?:v(\d{1,18})|(\d{1,18})-[0-9a-f-]+)(?:\.gz)?\.metadata\.json(?:\.gz)?$`)
	extensions   = []string{".metadata.json", ".gz.metadata.json", ".metadata.json.gz"}
)

// IsMetadataFile reports whether a name is one that writers give to a table's metadata.
func IsMetadataFile(name string) bool { return metadataName.MatchString(name) }

// IsTable reports whether a folder has metadata files.
func IsTable(ctx context.Context, s store.Store, folder string) (bool, error) {
	f := finder{ctx: ctx, store: s, folder: store.Join(folder, tree.MetadataFolder)}
	if remote, isRemote := s.(store.Remote); isRemote {
		return f.peek(remote)
	}
	if entry, err := s.Stat(ctx, f.folder); isAbsent(err) || err == nil && !entry.IsFolder {
		return false, nil
	}
	versions, err := f.list()
	return len(versions) > 0, err
}

// findRoot reads the metadata file at a path, or the current one of the table there. It returns nil if there is none.
func findRoot(ctx context.Context, path string, stores tree.Stores) (*tree.Root, error) {
	s, err := stores.Of(path)
	if err != nil {
		return nil, err
	}
	f := finder{ctx: ctx, stores: stores, store: s, folder: store.Join(path, tree.MetadataFolder)}
	var file *store.Entry
	if strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".json") {
		file, err = f.stat(path)
	}
	if file == nil && err == nil {
		file, err = f.current()
	}
	if file == nil || err != nil {
		return nil, err
	}
	return f.read(*file)
}

// finder looks in the folder that holds a table's metadata. A file that it does not find is nil.
type finder struct {
	ctx    context.Context
	stores tree.Stores
	store  store.Store
	folder string
}

func (f finder) read(file store.Entry) (*tree.Root, error) {
	return tree.ReadRoot(f.ctx, format.File{Entry: file, Store: f.store}, f.stores)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (f finder) stat(path string) (*store.Entry, error) {
	entry, err := f.store.Stat(f.ctx, path)
	switch {
	case isAbsent(err) || entry.IsFolder:
		return nil, nil
	case err != nil:
		return nil, store.Unreadable(path, err)
	default:
		return &entry, nil
	}
}

// named returns the metadata file whose name is a stem and any of the extensions.
func (f finder) named(stem string) (*store.Entry, error) {
	for _, extension := range extensions {
		if file, err := f.stat(store.Join(f.folder, stem+extension)); file != nil || err != nil {
			return file, err
		}
	}
	return nil, nil
}

func (f finder) current() (*store.Entry, error) {
	hintPath := store.Join(f.folder, hintName)
	content, err := store.ReadFile(f.ctx, f.store, hintPath)
	if err != nil && !isAbsent(err) {
		return nil, store.Unreadable(hintPath, err)
	}
	hint := strings.TrimSpace(string(content))
	if file, err := f.hinted(hint); file != nil || err != nil {
		return file, err
	}

	versions, err := f.list()
	if len(versions) == 0 {
		return nil, err
	}
	version, err := strconv.ParseInt(hint, 10, 64)
	if err != nil || versions[version] == nil {
		version = slices.Max(slices.Collect(maps.Keys(versions)))
	}
	if len(versions[version]) > 1 {
		return nil, f.ambiguous(versions[version], "are of the same version")
	}
	return &versions[version][0], f.checkOneTable(versions)
}

// hinted returns the file that a hint names. A number is written after its commit, so later versions may follow it.
func (f finder) hinted(hint string) (latest *store.Entry, _ error) {
	version, err := strconv.ParseInt(hint, 10, 64)
	switch {
	case IsMetadataFile(hint):
		return f.stat(store.Join(f.folder, hint))
	case IsMetadataFile(hint + extensions[0]):
		return f.named(hint)
	case err != nil:
		return nil, nil
	}
	for ; ; version++ {
		next, err := f.named(fmt.Sprint("v", version))
		if next == nil {
			return latest, err
		}
		latest = next
	}
}

// list returns the metadata files by their versions.
func (f finder) list() (map[int64][]store.Entry, error) {
	entries, err := f.store.List(f.ctx, f.folder)
	if err != nil && !isAbsent(err) {
		return nil, store.Unreadable(f.folder, err)
	}
	versions := map[int64][]store.Entry{}
	for _, entry := range entries {
		if parts := metadataName.FindStringSubmatch(entry.Name()); parts != nil {
			version, _ := strconv.ParseInt(parts[1]+parts[2], 10, 64) // it has few enough digits
			versions[version] = append(versions[version], entry)
		}
	}
	return versions, nil
}

// peek reports whether there are metadata files, without listing the manifests, of which there may be very many.
func (f finder) peek(remote store.Remote) (bool, error) {
	const onePage = 1000
	for _, prefix := range []string{"", "v"} { // those that begin with a number come first
		entries, err := remote.Peek(f.ctx, f.folder, prefix, onePage)
		switch {
		case err != nil && !isAbsent(err):
			return false, store.Unreadable(f.folder, err)
		case slices.ContainsFunc(entries, func(e store.Entry) bool { return IsMetadataFile(e.Name()) }):
			return true, nil
		case len(entries) < onePage:
			return false, nil
		}
	}
	return false, nil
}

// checkOneTable refuses a folder in which a table was dropped and made again, since the old one may have got further.
// Two files of one version may also be no more than a commit and its failed rival.
func (f finder) checkOneTable(versions map[int64][]store.Entry) error {
	for _, version := range slices.Backward(slices.Sorted(maps.Keys(versions))) {
		rivals := versions[version]
		if len(rivals) == 1 {
			continue
		}
		tables := map[string]bool{}
		for _, file := range rivals {
			root, err := f.read(file)
			if err != nil {
				return err
			}
			tables[root.UUID] = true
		}
		if len(tables) > 1 {
			return f.ambiguous(rivals, "are of different tables")
		}
		break
	}
	return nil
}

func (f finder) ambiguous(files []store.Entry, why string) error {
	return sqlerr.New("ICEBERG_AMBIGUOUS_METADATA", "In %s, %s %s, and only a catalog knows which file is current.",
		f.folder, strings.Join(slice.Map(files, store.Entry.Name), " and "), why).
		WithHint("Read the table through its catalog, or give the path of one metadata file.")
}

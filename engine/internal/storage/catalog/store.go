package catalog

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// formatVersion is written into every definition. It goes up when an older Matchbook would misread one.
const formatVersion = 1

type document[T any] struct {
	Version    int `json:"version"`
	Definition T   `json:"definition"`
}

// load returns the definition in a file, or nil if there is no such file.
func load[T any](path string) (*T, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var stored document[json.RawMessage]
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err == nil && stored.Version > formatVersion {
		return nil, sqlerr.New("UNSUPPORTED_CATALOG_VERSION", "%s is in format %d, and this Matchbook reads up to format %d.", path, stored.Version, formatVersion).
			WithHint("Upgrade Matchbook.")
	}
	definition := new(T)
	if err == nil {
		err = json.Unmarshal(stored.Definition, definition)
	}
	if err != nil {
		return nil, files.File{Path: path}.Unreadable(err.Error())
	}
	if holdsSecret(definition) {
		makePrivate(path)
	}
	return definition, nil
}

// holdsSecret reports whether a definition has an option or a property that its owner alone may read.
func holdsSecret(definition any) bool {
	hasSecret := func(options map[string]string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(options)), secret.IsKey)
	}
	switch d := definition.(type) {
	case *Stream:
		return hasSecret(d.Options)
	case *Table:
		return hasSecret(d.Properties) || d.Storage != nil && hasSecret(d.Storage.Options)
	case *Database:
		return hasSecret(d.Properties)
	default:
		return false
	}
}

// makePrivate takes from others the right to read a file, which an earlier Matchbook gave them.
func makePrivate(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(path, 0o600) // only its owner can
	}
}

func save[T any](path string, definition *T) error {
	replace := files.Replace
	if holdsSecret(definition) {
		replace = files.ReplacePrivately
	}
	return replace(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(document[*T]{formatVersion, definition})
	})
}

package warehouse

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// formatVersion goes up when an older Matchbook would misread a definition.
const formatVersion = 2

// versionOf returns the first format that can hold a definition, so that older releases read all that they can.
func versionOf(definition any) int {
	if p, ok := definition.(*pending); ok && p.Swap != nil {
		return formatVersion
	}
	return 1
}

type document[T any] struct {
	Version    int `json:"version"`
	Definition T   `json:"definition"`
}

// load returns the definition in a file, or nil if there is no such file.
func load[T any](ctx context.Context, s store.Store, path string) (*T, error) {
	content, err := store.ReadFile(ctx, s, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if sqlerr.IsCancellation(err) {
		return nil, err
	}
	var stored document[json.RawMessage]
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err == nil && stored.Version > formatVersion {
		return nil, sqlerr.New("UNSUPPORTED_CATALOG_VERSION",
			"%s is in format %d, and this Matchbook reads up to format %d.", path, stored.Version, formatVersion).
			WithHint("Upgrade Matchbook.")
	}
	definition := new(T)
	if err == nil {
		err = json.Unmarshal(stored.Definition, definition)
	}
	if err != nil {
		return nil, store.Unreadable(path, err.Error())
	}
	if disk, ok := s.(store.Disk); ok && holdsSecret(definition) {
		disk.MakePrivate(path) // the first release let others read it
	}
	return definition, nil
}

// holdsSecret reports whether a definition has an option or a property that its owner alone may read.
func holdsSecret(definition any) bool {
	hasSecret := func(options map[string]string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(options)), secret.IsKey)
	}
	switch d := definition.(type) {
	case *catalog.Stream:
		return hasSecret(d.Options)
	case *catalog.Table:
		return hasSecret(d.Properties) || d.Storage != nil && hasSecret(d.Storage.Options)
	case *catalog.Database:
		return hasSecret(d.Properties)
	default:
		return false
	}
}

func save[T any](ctx context.Context, s store.Store, path string, definition *T) error {
	if err := catalog.CheckNoCredentials(definition); err != nil {
		return err
	}
	mode := store.Replace
	if holdsSecret(definition) {
		mode = store.ReplacePrivate
	}
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document[*T]{versionOf(definition), definition}); err != nil {
		return store.Unwritable(path, err)
	}
	return store.Unwritable(path, store.WriteFile(ctx, s, path, mode, content.Bytes()))
}

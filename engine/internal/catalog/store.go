package catalog

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"matchbook/engine/internal/source/files"
	"matchbook/engine/sqlerr"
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
	return definition, nil
}

func save[T any](path string, definition *T) error {
	return files.Replace(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(document[*T]{formatVersion, definition})
	})
}

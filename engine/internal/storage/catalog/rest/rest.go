// Package rest reads a catalog that speaks Iceberg's REST protocol.
package rest

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
)

// Catalog implements catalog.Nested.
type Catalog struct {
	name    string
	options map[string]string
}

// Open is a catalog.Provider. It sends nothing, and leaves what is wrong with the options to the first request.
func Open(_ context.Context, name string, options map[string]string, _ store.Router) (catalog.Catalog, error) {
	return &Catalog{name: name, options: options}, nil
}

func (c *Catalog) Default() string                            { return c.options["default-namespace"] }
func (c *Catalog) Tables() catalog.Definitions[catalog.Table] { return tables{c} }

func (c *Catalog) Databases(ctx context.Context) ([]string, error) { return c.Children(ctx, "") }

func (c *Catalog) Children(ctx context.Context, database string) ([]string, error) {
	server, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	parent := catalog.Levels(database)
	r := request{path: server.path("namespaces"), query: url.Values{}, subject: "the list of databases"}
	if parent != nil {
		r.query.Set("parent", server.joined(parent))
	}
	listed, err := server.list(ctx, r)

	// Some servers disregard the parent.
	isChild := func(levels []string) bool {
		return len(levels) == len(parent)+1 && slices.Equal(levels[:len(parent)], parent)
	}
	joined := func(levels []string) string { return catalog.JoinLevels(levels...) }
	names := slice.Map(slice.Keep(listed.Namespaces, isChild), joined)
	slices.Sort(names)
	return names, err
}

func (c *Catalog) Database(ctx context.Context, name string) (*catalog.Database, error) {
	server, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	d := &catalog.Database{Catalog: c.name, Name: name}
	if name == "" {
		return d, nil
	}
	var loaded struct{ Properties map[string]string }
	err = server.get(ctx, request{path: server.namespacePath(name), subject: d.Namespace().String()}, &loaded)
	if hasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	d.Comment = loaded.Properties["comment"]
	d.Location = loaded.Properties["location"]
	d.Properties = loaded.Properties
	maps.DeleteFunc(d.Properties, func(key, _ string) bool { return key == "comment" || key == "location" })
	return d, nil
}

package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/fileio"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg"
	"matchbook/engine/sqlerr"
)

// tables implements catalog.Definitions and catalog.Outlining.
type tables struct{ *Catalog }

func (t tables) List(ctx context.Context, database string) ([]catalog.Name, error) {
	server, err := t.connect(ctx)
	if err != nil || database == "" {
		return nil, err
	}
	subject := "the list of tables in " + catalog.Namespace{Catalog: t.name, Database: database}.String()
	listed, err := server.list(ctx, request{path: server.namespacePath(database, "tables"), subject: subject})
	names := slice.Map(listed.Identifiers, func(id identifier) catalog.Name {
		return catalog.Name{Catalog: t.name, Database: database, Object: id.Name}
	})
	slices.SortFunc(names, func(a, b catalog.Name) int { return cmp.Compare(a.Object, b.Object) })
	return names, err
}

// Outlines has no table loaded, and so no credentials made, until one is opened.
func (t tables) Outlines(ctx context.Context, database string) ([]*catalog.Table, error) {
	names, err := t.List(ctx, database)
	return slice.Map(names, func(name catalog.Name) *catalog.Table {
		return definition(name, &table.Handout{Renew: t.renewal(name)})
	}), err
}

func (t tables) Get(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	handout, err := t.load(ctx, name)
	if handout == nil {
		return nil, err
	}
	return definition(name, handout), nil
}

// definition has the name for a location, since only the metadata says where a table lies.
func definition(name catalog.Name, handout *table.Handout) *catalog.Table {
	storage := &catalog.Storage{Format: iceberg.FormatName, Location: name.String(), Handout: handout}
	return &catalog.Table{Name: name, Storage: storage}
}

func (t tables) renewal(name catalog.Name) func(context.Context) (*table.Handout, error) {
	return func(ctx context.Context) (*table.Handout, error) {
		handout, err := t.load(ctx, name)
		if handout == nil && err == nil {
			err = sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "The table %s has been dropped.", name)
		}
		return handout, err
	}
}

// loadedTable is a server's answer about a table.
type loadedTable struct {
	MetadataPath string            `json:"metadata-location"`
	Metadata     json.RawMessage   `json:"metadata"`
	Config       map[string]string `json:"config"`
	Credentials  []struct {
		Prefix string            `json:"prefix"`
		Config map[string]string `json:"config"`
	} `json:"storage-credentials"`
	Restrictions map[string]any `json:"read-restrictions"`
}

// load returns nil if there is no such table.
func (t tables) load(ctx context.Context, name catalog.Name) (*table.Handout, error) {
	server, err := t.connect(ctx)
	if err != nil || name.Database == "" {
		return nil, err
	}
	var loaded loadedTable
	r := request{path: server.namespacePath(name.Database, "tables", name.Object), subject: name.String()}
	r.asksForCredentials = server.header.Get(delegationHeader) == "" && !fileio.HasKeys(t.options)
	err = server.get(ctx, r, &loaded)
	if r.asksForCredentials && hasStatus(err, http.StatusBadRequest, http.StatusForbidden) {
		r.asksForCredentials = false // it may have none to give, and the user may have their own
		err = server.get(ctx, r, &loaded)
	}
	if hasStatus(err, http.StatusNotFound) {
		return nil, server.refuseView(ctx, name)
	}
	if err != nil {
		return nil, err
	}

	handout, err := loaded.handout(server.properties)
	if err != nil {
		return nil, err
	}
	handout.MetadataPath = cmp.Or(loaded.MetadataPath, name.String())
	handout.Renew = t.renewal(name)
	return handout, nil
}

// refuseView reports an error if a name that is no table's is a view's.
func (s *server) refuseView(ctx context.Context, name catalog.Name) error {
	if !s.hasViews {
		return nil
	}
	r := request{path: s.namespacePath(name.Database, "views", name.Object), subject: name.String()}
	if s.get(ctx, r, new(struct{})) != nil {
		return ctx.Err()
	}
	return sqlerr.NotImplemented("the views of an Iceberg catalog, such as %s", name)
}

// handout lays the table's properties over those of its catalog, and the credentials for each prefix over both.
func (l *loadedTable) handout(ofCatalog map[string]string) (_ *table.Handout, err error) {
	properties := layered(ofCatalog, l.Config)
	switch {
	case l.Metadata == nil:
		return nil, sqlerr.New(failedClass, "The catalog has sent a table without its metadata.")
	case strings.EqualFold(properties["scan-planning-mode"], "server"):
		return nil, sqlerr.NotImplemented("tables whose scans only their catalog may plan")
	case len(l.Restrictions) > 0:
		return nil, sqlerr.NotImplemented("tables whose catalog has their readers hide rows or columns")
	}

	handout := &table.Handout{Metadata: l.Metadata, Settings: map[string]store.Settings{}}
	for _, credential := range l.Credentials {
		handout.Settings[credential.Prefix], err = fileio.Settings(layered(properties, credential.Config))
		if err != nil {
			return nil, err
		}
	}
	if len(l.Credentials) > 0 { // which make up for signing
		delete(properties, "s3.remote-signing-enabled")
	}
	if handout.Settings[""] == nil {
		handout.Settings[""], err = fileio.Settings(properties)
	}
	return handout, err
}

// layered returns the properties of some layers, of which the later prevail.
func layered(layers ...map[string]string) map[string]string {
	properties := map[string]string{}
	for _, layer := range layers {
		if fileio.HasKeys(layer) {
			delete(properties, "s3.session-token")
		}
		maps.Copy(properties, layer)
	}
	return properties
}

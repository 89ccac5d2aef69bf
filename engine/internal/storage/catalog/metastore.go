package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"matchbook/engine/sqlerr"
)

// Created is a catalog that CREATE CATALOG has made, as opposed to one that a setting declares.
type Created struct {
	Name    string    `json:"name"`
	Comment string    `json:"comment,omitempty"`
	Time    time.Time `json:"created"`
}

// Metastore is a Catalog that keeps the created ones too. Whoever changes those holds its lock.
type Metastore interface {
	Editable
	// Catalogs returns their names, in order.
	Catalogs(ctx context.Context) ([]string, error)
	// Catalog returns nil if there is none of that name.
	Catalog(ctx context.Context, name string) (*Created, error)
	OpenCatalog(c *Created) Editable
	// PutCatalog creates or replaces a definition.
	PutCatalog(ctx context.Context, c *Created) error
	// DropCatalog calls empty, with the catalog locked, to drop its databases, and then forgets it. It deletes no rows.
	DropCatalog(ctx context.Context, c *Created, empty func() error) error
}

// Metastore returns the session's catalog, in order to change the created ones.
func (m *Manager) Metastore(ctx context.Context) (Metastore, error) {
	c, err := m.Open(ctx, SessionCatalog)
	if err != nil {
		return nil, err
	}
	metastore, ok := c.(Metastore)
	if !ok {
		return nil, sqlerr.NotImplemented("creating catalogs in this warehouse")
	}
	return metastore, nil
}

// Created returns the definition of a catalog, or nil if no catalog of that name was created.
func (m *Manager) Created(ctx context.Context, name string) (*Created, error) {
	metastore, err := m.Metastore(ctx)
	if err != nil || m.IsDeclared(name) { // what cannot keep catalogs has none
		return nil, ctx.Err()
	}
	return metastore.Catalog(ctx, strings.ToLower(name))
}

// IsDeclared reports whether a name, in any letter case, is that of the session's catalog or of one in its settings.
func (m *Manager) IsDeclared(name string) bool {
	return slices.Contains(m.declared.Names(), strings.ToLower(name))
}

// Names returns those of all catalogs, in order.
func (m *Manager) Names() []string {
	names := m.declared.Names()
	ctx := context.Background() // one small folder is listed
	if metastore, err := m.Metastore(ctx); err == nil {
		created, _ := metastore.Catalogs(ctx) // using one reports what is wrong
		names = append(names, created...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasCatalog reports whether a name, in any letter case, is that of a catalog.
func (m *Manager) HasCatalog(name string) bool {
	return m.IsDeclared(name) || slices.Contains(m.Names(), strings.ToLower(name))
}

// Open returns the catalog of a name in lower case.
func (m *Manager) Open(ctx context.Context, name string) (Catalog, error) {
	if m.IsDeclared(name) {
		return m.declared.Open(ctx, name)
	}
	created, err := m.Created(ctx, name)
	if err != nil {
		return nil, err
	}
	if created == nil {
		return nil, m.NotFound(name)
	}
	metastore, err := m.Metastore(ctx)
	if err != nil {
		return nil, err
	}
	return metastore.OpenCatalog(created), nil
}

// NotFound returns the error for a name that is no catalog's.
func (m *Manager) NotFound(name string) error {
	return sqlerr.New("CATALOG_NOT_FOUND", "There is no catalog `%s`.", name).
		WithHint("Choose one of %s, or make it with CREATE CATALOG %s.", strings.Join(m.Names(), ", "), name)
}

// Package storage lists the stores, table formats and catalogs. The rest of the engine knows them only by their
// contracts, so a new one is a package below this one and a line here. Formats of files are listed in format/formats.
package storage

import (
	"context"
	"io"
	"maps"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/warehouse"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/store/stdio"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta"
	"matchbook/engine/internal/storage/table/folder"
)

// Registry is the storage that an engine can use.
type Registry struct {
	Stores store.Router
	// TableFormats are asked in order. The last takes what none claims, and says what is wrong with it.
	TableFormats []table.Provider
	// Catalogs is by the value of spark.sql.catalog.NAME.
	Catalogs map[string]catalog.Provider
}

// Builtin returns all that Matchbook has.
func Builtin() Registry {
	return Registry{
		Stores:       store.Router{store.LocalScheme: local.Store{}},
		TableFormats: []table.Provider{delta.Provider{}, folder.Provider{}},
		Catalogs:     map[string]catalog.Provider{catalog.WarehouseType: warehouse.Open},
	}
}

// WithStandardStreams returns r with a store of a program's input and output. Input is copied to spillDir.
func (r Registry) WithStandardStreams(in io.Reader, out io.Writer, extension, spillDir string) Registry {
	r.Stores = maps.Clone(r.Stores)
	r.Stores[store.StandardScheme] = stdio.New(in, out, extension, spillDir)
	return r
}

// TableFormat returns the provider of a table, and whether that claims it.
func (r Registry) TableFormat(ctx context.Context, host table.Host, d table.Definition) (table.Provider, bool) {
	for _, provider := range r.TableFormats {
		if provider.Claims(ctx, host, d) {
			return provider, true
		}
	}
	return r.TableFormats[len(r.TableFormats)-1], false
}

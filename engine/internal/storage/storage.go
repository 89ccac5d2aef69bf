// Package storage lists the stores, table formats and catalogs. The rest of the engine knows them only by their
// contracts, so a new one is a package below this one and a line here. Formats of files are listed in format/formats.
package storage

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/hive"
	"matchbook/engine/internal/storage/catalog/warehouse"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/azure"
	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/internal/storage/store/gcs"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/internal/storage/store/s3"
	"matchbook/engine/internal/storage/store/stdio"
	"matchbook/engine/internal/storage/store/web"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/internal/storage/table/iceberg"
	"matchbook/engine/internal/storage/table/topic"
	"matchbook/engine/types"
)

// Registry is the storage that an engine can use.
type Registry struct {
	Stores store.Router
	// TableFormats are asked in order. The last takes what none claims, and says what is wrong with it.
	TableFormats []table.Provider
	// Catalogs is by the value of spark.sql.catalog.NAME.
	Catalogs map[string]catalog.Provider

	fetched *fetch.Cache
}

// Builtin returns all that Matchbook has.
func Builtin() Registry {
	fetched := fetch.NewCache()
	return Registry{
		fetched:      fetched,
		Stores:       stores(fetched),
		TableFormats: []table.Provider{delta.Provider{}, iceberg.Provider{}, topic.Provider{}, folder.Provider{}},
		Catalogs: map[string]catalog.Provider{
			catalog.WarehouseType: warehouse.Open,
			IcebergCatalog:        openIceberg,
			HiveCatalog:           hive.Open,
			kyuubiCatalog:         hive.Open,
		},
	}
}

func stores(fetched *fetch.Cache) store.Router {
	router := store.Router{store.LocalScheme: local.Store{}}
	add := func(s store.Store, schemes []string) {
		for _, scheme := range schemes {
			router[scheme] = s
		}
	}
	for _, cloud := range []bucket.Cloud{s3.Cloud{}, gcs.Cloud{}, azure.Cloud{}} {
		add(bucket.New(cloud, fetched), cloud.Schemes())
	}
	add(web.New(fetched), web.Schemes)
	return router
}

// ChargeTo has what the stores keep of remote files count against an engine's memory.
func (r Registry) ChargeTo(pool *mem.Pool) { r.fetched.ChargeTo(pool) }

// WithStandardStreams returns r with a store of a program's input and output. Input is copied to spillDir.
func (r Registry) WithStandardStreams(in io.Reader, out io.Writer, extension, spillDir string) Registry {
	r.Stores = maps.Clone(r.Stores)
	r.Stores[store.StandardScheme] = stdio.New(in, out, extension, spillDir)
	return r
}

// IsSelector reports whether any format takes a suffix to the names of its tables.
func (r Registry) IsSelector(suffix string) bool {
	return slices.ContainsFunc(r.TableFormats, func(provider table.Provider) bool {
		selecting, ok := provider.(table.Selecting)
		return ok && selecting.IsSelector(suffix)
	})
}

// TableFormat returns the provider of a table, and whether that claims it.
func (r Registry) TableFormat(ctx context.Context, host table.Host, d table.Definition) (table.Provider, bool) {
	claims := make([]func() bool, len(r.TableFormats))
	for i, provider := range r.TableFormats {
		claims[i] = sync.OnceValue(func() bool { return provider.Claims(ctx, host, d) })
		if d.Format == "" && host.Stores.IsRemote(d.Location) {
			go claims[i]()
		}
	}
	for i, provider := range r.TableFormats {
		if claims[i]() {
			return provider, true
		}
	}
	return r.TableFormats[len(r.TableFormats)-1], false
}

// ParseSparkType reads a type in Spark's JSON, which Delta's log has, and Spark's clients send.
func ParseSparkType(text string) (*types.Type, error) { return definition.ParseSparkType(text) }

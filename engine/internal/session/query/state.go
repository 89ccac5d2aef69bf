package query

import (
	"context"
	"maps"
	"slices"

	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/variable"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// Shared is what an engine lends to all its sessions.
type Shared struct {
	Storage     storage.Registry
	Memory      *mem.Pool
	GlobalViews *catalog.Temporaries[catalog.Table]
}

// State is what lasts from one statement of a session to the next.
type State struct {
	Shared
	Settings         *conf.Settings
	Catalog          *catalog.Manager
	SessionVariables *variable.Frame
	Cache            *cache.Cache
	Tuning           Tuning
	Lender           Lender // set while a cell of a client runs
}

// Tuning changes how queries run, and never what they answer. Tests vary it.
type Tuning struct {
	BatchSize   int      // 0 for the usual one
	AlwaysSpill bool     // leaves no room for what can spill
	Strict      bool     // validates the plan after every rule
	Excluded    []string // rules to leave out, beyond those in the settings
	// Overestimate, if set, multiplies the rows expected of a stored table, so that a small one is planned as if large.
	Overestimate float64
}

// NewState returns that of a session which has done nothing yet.
func NewState(shared Shared, settings *conf.Settings) State {
	names := catalog.NewManager(catalogs{settings, shared.Storage}, shared.GlobalViews)
	names.Results.Account = shared.Memory.Open()
	return State{
		Shared:           shared,
		Settings:         settings,
		Catalog:          names,
		SessionVariables: variable.NewSession(),
		Cache:            new(cache.Cache),
	}
}

// catalogs is the catalog.Directory of some settings.
type catalogs struct {
	settings *conf.Settings
	storage  storage.Registry
}

func (c catalogs) Names() []string {
	names := slices.AppendSeq([]string{catalog.SessionCatalog}, maps.Keys(c.settings.Catalogs))
	slices.Sort(names)
	return slices.Compact(names)
}

func (c catalogs) Open(ctx context.Context, name string) (catalog.Catalog, error) {
	declared := c.settings.Catalogs[name]
	metastore := c.settings.MetastoreOptions()
	switch {
	case name != catalog.SessionCatalog:
	case storage.ReplacesSessionCatalog(declared.Options):
		declared.Type = storage.IcebergCatalog
	case storage.NamesMetastore(metastore) || storage.NamesMetastore(declared.Options):
		declared.Type = storage.HiveCatalog
	default: // its class is only set to switch a table format on
		options := map[string]string{catalog.FolderOption: c.settings.Warehouse}
		declared = conf.Catalog{Type: catalog.WarehouseType, Options: options}
	}
	if storage.IsMetastore(declared.Type, declared.Options) {
		maps.Copy(metastore, declared.Options)
		declared.Options = metastore
	}
	open := c.storage.Catalogs[declared.Type]
	if open == nil {
		return nil, sqlerr.NotImplemented("the type %s of the catalog %s", declared.Type, name)
	}
	return open(ctx, name, declared.Options, configured(c.storage.Stores, c.settings))
}

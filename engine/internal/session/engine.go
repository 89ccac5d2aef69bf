package session

import (
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/catalog"
)

// Engine is what sessions share: memory, storage and global temporary views. They may run at the same time.
type Engine struct {
	shared    query.Shared
	settings  *conf.Settings
	collector collector
}

// NewEngine returns an engine with the settings given at launch, which its sessions start with.
func NewEngine(launch map[string]string, registry storage.Registry) (*Engine, error) {
	settings, err := conf.New(launch)
	if err != nil {
		return nil, err
	}
	shared := query.Shared{
		Storage:     registry,
		Memory:      mem.NewPool(settings.MemoryLimit),
		GlobalViews: new(catalog.Temporaries[catalog.Table]),
	}
	registry.ChargeTo(shared.Memory)
	return &Engine{shared: shared, settings: settings}, nil
}

// NewSession returns a session whose own settings lie over the engine's.
func (e *Engine) NewSession(own map[string]string) (*Session, error) {
	settings, err := e.settings.ForSession(own)
	if err != nil {
		return nil, err
	}
	return &Session{
		State:   query.NewState(e.shared, settings),
		engine:  e,
		streams: map[string]*liveQuery{},
		unnamed: map[string]string{},
	}, nil
}

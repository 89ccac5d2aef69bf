package conf

import (
	"maps"
	"sync"
)

// sharedKeys are the settings that belong to an engine. Any of its sessions changes them for all.
var sharedKeys = []string{"matchbook.memory.limit", "matchbook.spill.dir"}

// shared holds those of them that have been set.
type shared struct {
	mutex  sync.Mutex
	values map[string]string
}

func (s *shared) get() map[string]string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.values)
}

// update takes over what has changed between two states of a session's settings.
func (s *shared) update(before, after map[string]string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, key := range sharedKeys {
		if after[key] != before[key] {
			copyKey(s.values, after, key)
		}
	}
}

// copyKey gives a key the value that it has in another map, or none.
func copyKey(to, from map[string]string, key string) {
	delete(to, key)
	if value, ok := from[key]; ok {
		to[key] = value
	}
}

// ForSession returns the settings of a new session of the engine that has s. It starts with some of its own.
func (s *Settings) ForSession(own map[string]string) (*Settings, error) {
	session := &Settings{launch: merged(s.launch, own), values: s.launch, shared: s.shared}
	if err := session.change(session.launch); err != nil {
		return nil, err
	}
	session.Refresh()
	return session, nil
}

func merged(below, above map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, below)
	maps.Copy(all, above)
	return all
}

// Refresh takes in what other sessions have done to the engine's settings.
func (s *Settings) Refresh() {
	latest := s.shared.get()
	for _, key := range sharedKeys {
		if latest[key] != s.values[key] {
			values := maps.Clone(s.values)
			copyKey(values, latest, key)
			_ = s.replace(values) // the session that set it has checked it
		}
	}
}

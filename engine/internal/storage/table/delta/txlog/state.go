package txlog

import (
	"fmt"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/definition"
)

// State is a table at one version. It never changes.
type State struct {
	Version    int64
	Definition *definition.Definition
	Files      []*Add // in the order of their arrival
	Tombstones []*Remove
	Txns       map[string]*Txn
	Domains    map[string]*Domain

	sources []store.Entry // the files that it was read from
}

// Fingerprint differs between any two states, even those of tables that have had the same folder.
func (s *State) Fingerprint() string {
	return fmt.Sprint(s.Definition.Metadata.ID, " ", s.Version)
}

// latestStates spares a statement all of the log but what was added since the one before. It is by the table's folder.
var latestStates, _ = lru.New[string, *State](32)

// State returns the table at a version from Earliest to Latest.
func (l *Log) State(version int64) (*State, error) {
	from := checkpoint{version: NoVersion}
	for _, c := range l.checkpoints {
		if c.version <= version {
			from = c
		}
	}
	commits, err := l.commitsIn(from.version+1, version)
	if err != nil {
		return nil, err
	}
	sources := slices.Concat(from.parts, commits)

	r, err := l.replayUpTo(from, sources)
	if err != nil {
		return nil, err
	}
	later, err := l.Commits(r.state.Version+1, version)
	if err != nil {
		return nil, err
	}
	r.apply(later)
	r.state.Version = version
	r.state.sources = sources
	state, err := r.finish()
	if err == nil && version == l.Latest() {
		latestStates.Add(l.Root, state)
	}
	return state, err
}

// replayUpTo starts from a remembered state, if that was read from the first of sources, and else from a checkpoint.
func (l *Log) replayUpTo(from checkpoint, sources []store.Entry) (*replay, error) {
	isSame := func(a, b store.Entry) bool { return a.Path == b.Path && a.Version == b.Version }
	known, ok := latestStates.Get(l.Root)
	if ok && slices.EqualFunc(known.sources, sources[:min(len(known.sources), len(sources))], isSame) {
		return resume(known), nil
	}
	r := &replay{state: State{Version: from.version, Txns: map[string]*Txn{}, Domains: map[string]*Domain{}}}
	return r, l.readCheckpoint(from, r)
}

// replay builds a State from actions, of which the last about each thing stands.
type replay struct {
	state     State
	protocol  *definition.Protocol
	metadata  *definition.Metadata
	definedIn string // the file that last changed the definition, if one has since state.Definition
}

func resume(known *State) *replay {
	r := &replay{state: *known, protocol: &known.Definition.Protocol, metadata: &known.Definition.Metadata}
	r.state.Txns = maps.Clone(known.Txns)
	r.state.Domains = maps.Clone(known.Domains)
	return r
}

// restore takes an action of a checkpoint, which names each file once.
func (r *replay) restore(path string, action Action) {
	switch {
	case action.Add != nil:
		r.state.Files = append(r.state.Files, action.Add)
	case action.Remove != nil:
		r.state.Tombstones = append(r.state.Tombstones, action.Remove)
	default:
		r.describe(path, action)
	}
}

// describe takes an action that is not about a file.
func (r *replay) describe(path string, action Action) {
	switch {
	case action.Protocol != nil:
		r.protocol = action.Protocol
	case action.Metadata != nil:
		r.metadata = action.Metadata
	case action.Domain != nil && action.Domain.Removed:
		delete(r.state.Domains, action.Domain.Domain)
	case action.Domain != nil:
		r.state.Domains[action.Domain.Domain] = action.Domain
	case action.Txn != nil:
		r.state.Txns[action.Txn.AppID] = action.Txn
		return
	default:
		return
	}
	r.definedIn = path
}

func (r *replay) apply(commits []Commit) {
	var added []*Add
	var removed []*Remove
	last := map[FileKey]any{}
	for _, commit := range commits {
		for _, action := range commit.Actions {
			switch {
			case action.Add != nil:
				added = append(added, action.Add)
				last[action.Add.Key()] = action.Add
			case action.Remove != nil:
				removed = append(removed, action.Remove)
				last[action.Remove.Key()] = action.Remove
			default:
				r.describe(commit.Path, action)
			}
		}
	}
	if len(last) > 0 {
		r.state.Files = standing(slices.Concat(r.state.Files, added), last)
		r.state.Tombstones = standing(slices.Concat(r.state.Tombstones, removed), last)
	}
}

// standing returns the actions that no later one has overruled.
func standing[A interface{ Key() FileKey }](actions []A, last map[FileKey]any) []A {
	return slice.Keep(actions, func(action A) bool {
		latest, isNamed := last[action.Key()]
		return !isNamed || latest == any(action)
	})
}

func (r *replay) finish() (_ *State, err error) {
	s := r.state
	switch {
	case r.protocol == nil:
		return nil, damaged(s.sources[0].Path, "the table has no protocol")
	case r.metadata == nil:
		return nil, damaged(s.sources[0].Path, "the table has no metadata")
	case r.definedIn == "":
		return &s, nil
	}
	clustering := ""
	if domain := s.Domains[definition.ClusteringDomain]; domain != nil {
		clustering = domain.Configuration
	}
	s.Definition, err = definition.Parse(*r.protocol, *r.metadata, clustering)
	if err != nil {
		return nil, damaged(r.definedIn, err)
	}
	return &s, nil
}

package txlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
)

// Commit is the actions of one version.
type Commit struct {
	Version int64
	Path    string
	Actions []Action
}

// Info returns what the commit says of itself. It passes over whatever has an unusual shape.
func (c Commit) Info() (info Info) {
	decoder := json.NewDecoder(bytes.NewReader(c.RawInfo()))
	decoder.UseNumber()
	_ = decoder.Decode(&info)
	return info
}

// RawInfo returns the commitInfo action as it was written, or nil.
func (c Commit) RawInfo() json.RawMessage {
	for _, action := range c.Actions {
		if action.Info != nil {
			return action.Info
		}
	}
	return nil
}

// Commits returns those of the versions from first to last.
func (l *Log) Commits(first, last int64) ([]Commit, error) {
	var versions []int64
	for version := first; version <= last; version++ {
		if _, found := l.commit(version); !found {
			return nil, l.missing(version)
		}
		versions = append(versions, version)
	}
	return l.CommitsOf(versions)
}

// CommitsOf returns those of some of the log's Versions. It reads them side by side.
func (l *Log) CommitsOf(versions []int64) ([]Commit, error) {
	files := slice.Map(versions, func(version int64) format.File {
		at, _ := l.commit(version)
		return l.file(l.commits[at].Entry)
	})
	read, err := format.Learn(l.job, files, l.readJSON)
	if err != nil {
		return nil, err
	}
	commits := make([]Commit, len(read))
	for i, actions := range read {
		commits[i] = Commit{Version: versions[i], Path: files[i].Path, Actions: actions}
	}
	return commits, nil
}

func (l *Log) file(entry store.Entry) format.File { return format.File{Entry: entry, Store: l.store} }

// readJSON returns the actions of a file that has one on each line.
func (l *Log) readJSON(f format.File) (actions []Action, _ error) {
	content, err := store.ReadListed(l.job.Context, l.store, f.Entry)
	if err != nil {
		return nil, f.Unreadable(err)
	}
	var p parser
	number := 0
	for line := range strings.Lines(vec.Borrow(content)) {
		number++
		if err := l.job.Context.Err(); err != nil {
			return nil, err
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		action, err := p.parse(line)
		if err != nil {
			return nil, damaged(f.Path, fmt.Sprintf("line %d: %v", number, err))
		}
		actions = append(actions, action)
	}
	if len(actions) == 0 {
		return nil, damaged(f.Path, "it is empty")
	}
	return actions, nil
}

// Write adds a version. It gives fs.ErrExist if another writer has been quicker.
func (l *Log) Write(version int64, actions []Action) error {
	content, err := Encode(actions)
	if err != nil {
		return err
	}
	return store.WriteFile(l.job.Context, l.store, l.pathOf(version, "json"), store.IfAbsent, content)
}

// Encode returns the content of a commit's file.
func Encode(actions []Action) ([]byte, error) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	for _, action := range actions {
		if err := encoder.Encode(action); err != nil {
			return nil, err
		}
	}
	return content.Bytes(), nil
}

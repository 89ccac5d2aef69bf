package local

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A change to a folder is several renames. They are listed in a journal before the first, and
// deleting the journal commits them. All of that happens while the folder is locked, so whoever
// locks it and finds a journal knows that its writer died, and undoes the renames.
const (
	journalName    = ".matchbook-journal"
	journalVersion = 1
)

type journal struct {
	Version int    `json:"version"`
	Moves   []move `json:"moves"`
}

// move is a rename between paths that are relative to the changed folder.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// apply makes all of the moves or none. The caller has locked the stage's parent.
func (s *stage) apply(moves []move) error {
	if len(moves) == 1 { // which is whole by itself
		return renameDurably(filepath.Join(s.parent, moves[0].From), filepath.Join(s.parent, moves[0].To))
	}
	path := filepath.Join(s.parent, journalName)
	err := s.writeJournal(path, moves)
	if err == nil {
		err = s.renameAll(moves)
	}
	if err == nil {
		err = os.Remove(path)
	}
	if err != nil {
		return errors.Join(err, rollBack(s.parent))
	}
	return syncFolder(s.parent)
}

func (s *stage) writeJournal(path string, moves []move) error {
	file, err := s.create("journal", 0o666)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(file).Encode(journal{journalVersion, moves}); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return renameDurably(file.handle.Name(), path)
}

func (s *stage) renameAll(moves []move) error {
	changed := map[string]bool{}
	for _, m := range moves {
		to := filepath.Join(s.parent, m.To)
		if err := os.Rename(filepath.Join(s.parent, m.From), to); err != nil {
			return err
		}
		changed[filepath.Dir(to)] = true
	}
	for folder := range changed {
		if err := syncFolder(folder); err != nil {
			return err
		}
	}
	return nil
}

// rollBack undoes the change, if any, that was left unfinished in a folder that the caller has locked.
// It may itself be cut short and run again.
func rollBack(folder string) error {
	path := filepath.Join(folder, journalName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var unfinished journal
	if err := json.Unmarshal(content, &unfinished); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	leaves := func(m move) bool { return !filepath.IsLocal(m.From) || !filepath.IsLocal(m.To) }
	if unfinished.Version != journalVersion || slices.ContainsFunc(unfinished.Moves, leaves) {
		return fmt.Errorf("%s is not a journal that this version of Matchbook writes", path)
	}
	for _, m := range slices.Backward(unfinished.Moves) {
		from, to := filepath.Join(folder, m.From), filepath.Join(folder, m.To)
		if exists(from) || !exists(to) {
			continue // it was never made, or has been undone
		}
		if err := os.Rename(to, from); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

package local

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

func (s *stage) Commit(ctx context.Context, replaced func() ([]string, error)) error {
	if err := s.MakeFolder("."); err != nil {
		return err
	}
	release, err := Store{}.Lock(ctx, s.parent)
	if err != nil {
		return err
	}
	defer release()
	if err := s.checkPresent(); err != nil {
		return err
	}
	c := change{stage: s, vacated: map[string]bool{}}
	if replaced != nil {
		names, err := replaced()
		if err != nil {
			return err
		}
		for _, name := range names {
			c.vacate(filepath.FromSlash(name))
		}
	}
	if err := c.place("."); err != nil {
		return err
	}
	return s.apply(c.moves)
}

// change works out the renames of a commit. It needs no new folder, so that undoing it leaves no trace.
type change struct {
	stage   *stage
	moves   []move
	vacated map[string]bool
}

func (c *change) vacate(name string) {
	if !c.vacated[name] {
		c.vacated[name] = true
		c.moves = append(c.moves, move{name, filepath.Join(c.stage.name, fmt.Sprint("old-", len(c.moves)))})
	}
}

// place moves what is new in a folder: the whole of each inner one that the stage's parent lacks.
func (c *change) place(folder string) error {
	entries, err := os.ReadDir(c.stage.path(newFiles, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		taken := !c.vacated[name] && exists(filepath.Join(c.stage.parent, name))
		if taken && entry.IsDir() {
			if err := c.place(name); err != nil {
				return err
			}
			continue
		}
		if taken {
			c.vacate(name)
		}
		c.moves = append(c.moves, move{filepath.Join(c.stage.name, newFiles, name), name})
	}
	return nil
}

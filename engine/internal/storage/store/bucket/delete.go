package bucket

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/storage/store"
)

// Delete removes the objects of a folder one by one. It never empties a whole bucket.
func (s *Store) Delete(ctx context.Context, path string) error {
	at, err := s.reach(ctx, path)
	if err != nil {
		return err
	}
	if at.key == "" {
		return errors.New("it is a whole bucket")
	}
	below, err := at.list(ctx, Query{Prefix: at.key + "/"})
	if err != nil {
		return err
	}
	var files []string
	folders := map[string]bool{}
	for _, object := range below {
		if !strings.HasSuffix(object.Key, "/") {
			files = append(files, object.Key)
		}
		// Some servers keep a folder after its last file, whether or not a listing shows a marker for it.
		for end := len(at.key); end < len(object.Key); end++ {
			if object.Key[end] == '/' && (at.Access().IsLookalike || end == len(object.Key)-1) {
				folders[object.Key[:end+1]] = true
			}
		}
	}
	return at.deleteInTurn(ctx, slices.Concat([][]string{files}, deepestFirst(folders), [][]string{{at.key}}))
}

// deepestFirst groups folders by their depth. Where folders are real, only an empty one can be deleted.
func deepestFirst(folders map[string]bool) (levels [][]string) {
	for folder := range folders {
		depth := strings.Count(folder, "/")
		for len(levels) < depth {
			levels = append(levels, nil)
		}
		levels[depth-1] = append(levels[depth-1], folder)
	}
	slices.Reverse(levels)
	return levels
}

// deleteInTurn deletes one group of keys after another.
func (p place) deleteInTurn(ctx context.Context, groups [][]string) error {
	for _, keys := range groups {
		deletions, ctx := errgroup.WithContext(ctx)
		deletions.SetLimit(store.RemoteCalls)
		for _, key := range keys {
			deletions.Go(func() error { return p.delete(ctx, key) })
		}
		if err := deletions.Wait(); err != nil {
			return err
		}
	}
	return nil
}

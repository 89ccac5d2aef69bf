package upkeep

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// Compactable returns those files of one partition that are smaller than some size and can be joined with another
// without passing the target, and those that have a deletion vector.
func Compactable(files []*txlog.Add, smallerThan, target int64) []*txlog.Add {
	small := slice.Keep(files, func(file *txlog.Add) bool { return file.Size < smallerThan })
	slices.SortStableFunc(small, func(a, b *txlog.Add) int { return cmp.Compare(a.Size, b.Size) })
	joined := map[*txlog.Add]bool{}
	first, size := 0, int64(0) // of the bin that is being filled
	for i, file := range small {
		if size+file.Size > target {
			first, size = i, 0
		}
		size += file.Size
		if i > first {
			joined[small[first]] = true
			joined[file] = true
		}
	}
	return slice.Keep(files, func(file *txlog.Add) bool { return joined[file] || file.DeletionVector != nil })
}

// A cube is the files that one run has clustered. They are known by the tags that Delta gives them.
const (
	Liquid     = "liquid"
	cubeTag    = "ZCUBE_ID"
	columnsTag = "ZCUBE_ZORDER_BY"
)

// stableCube is the size from which a cube stays as it is, so that a run need not rewrite all of a large table.
const stableCube = 1 << 30

// CubeTags returns those of a new cube. Its columns are a list in JSON.
func CubeTags(columns string) map[string]*string {
	return map[string]*string{cubeTag: new(uuid.NewString()), columnsTag: &columns}
}

func tag(file *txlog.Add, key string) string { return *cmp.Or(file.Tags[key], new("")) }

// CubeOf returns the id of a file's cube, or "" if it has not been clustered.
func CubeOf(file *txlog.Add) string {
	if file.ClusteringProvider != Liquid {
		return ""
	}
	return tag(file, cubeTag)
}

// Unclustered returns the files that are to be clustered by some columns. Those that were clustered by others stay
// as they are, unless the run is full.
func Unclustered(files []*txlog.Add, columns string, isFull bool) []*txlog.Add {
	sizes := map[string]int64{}
	for _, file := range files {
		sizes[CubeOf(file)] += file.Size
	}
	isStale := func(file *txlog.Add) bool {
		return CubeOf(file) == "" || file.DeletionVector != nil || isFull && tag(file, columnsTag) != columns
	}
	chosen := slice.Keep(files, func(file *txlog.Add) bool {
		return isStale(file) || tag(file, columnsTag) == columns && sizes[CubeOf(file)] < stableCube
	})
	isOneCube := slice.All(chosen, func(file *txlog.Add) bool { return CubeOf(file) == CubeOf(chosen[0]) })
	if isOneCube && !slices.ContainsFunc(chosen, isStale) {
		return nil
	}
	return chosen
}

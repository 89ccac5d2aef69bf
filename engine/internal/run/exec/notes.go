package exec

import (
	"slices"
	"sync"
)

// The ways in which an operator can change its method while it runs, as EXPLAIN ANALYZE tells them.
const (
	notePartitionedOnDisk = "partitioned its input on disk"
	notePartitionInPieces = "took a large partition in pieces"
	noteSortedOnDisk      = "merged sorted runs from disk"
	noteKeptOnDisk        = "kept its rows on disk"

	noteFiltersReordered = "reordered its filters"
	noteKeyFilterDropped = "gave up a join's key filter"

	noteFetchedLate = "read most columns only for the rows that won"

	noteProbeSkipped    = "skipped one side as the other was empty"
	noteSearchedByRange = "sorted its table to search it by range"
	noteKeyInPieces     = "took a frequent key in pieces"

	noteMergedByPartition = "merged its groups by partition"
	noteGroupsOnDisk      = "kept partitions on disk"
	noteRepartitioned     = "divided a large partition again"
	notePassThrough       = "stopped grouping early as keys did not repeat"

	noteSegmentTree = "used a segment tree"
	noteLimitLifted = "let rows through unranked"
)

// notes is what one operator has to tell. Workers may add to it at once. Nil notes keep nothing.
type notes struct {
	mutex sync.Mutex
	told  []string
}

// notes returns those of the operator that is being produced. While a sink runs that is
// the operator's input, so a sink must be handed its notes beforehand.
func (x *execution) notes() *notes {
	if x.Profile == nil {
		return nil
	}
	return &x.Profile.current.notes
}

func (n *notes) add(note string) {
	if n == nil {
		return
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !slices.Contains(n.told, note) {
		n.told = append(n.told, note)
	}
}

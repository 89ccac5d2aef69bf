package exec

import (
	"sync"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
)

// fanOut is how many partitions rows are spilled into.
const fanOut = 64

// Rows are written to disk in blocks of about so many, or of about so many bytes if those are fewer.
const (
	blockRows  = 2 * vec.BatchSize
	blockBytes = vec.BatchBytes / 8
)

// partitions is rows on disk, divided by the hash of their keys. Workers may add to it at once.
type partitions struct {
	account *mem.Account
	mutex   sync.Mutex
	blocks  [fanOut][]spill.Block
	written bool
}

func (p *partitions) write(partition int, b *vec.Batch) error {
	block, err := p.account.Spill(b)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.blocks[partition] = append(p.blocks[partition], block)
	p.written = true
	return err
}

// divide lists the rows in each of n partitions. Each level divides by other bits of the hash,
// and none by those that choose a slot in a table.
func divide(keys *vec.Batch, n, level int) [][]int32 {
	members := make([][]int32, n)
	for i := range members {
		members[i] = make([]int32, 0, keys.Len/n*9/8)
	}

	var run vec.Batch
	var hashes []uint64
	for from := 0; from < keys.Len; from += vec.BatchSize {
		run.Slice(keys, from, min(from+vec.BatchSize, keys.Len))
		hashes = vec.Hash(run.Cols, run.Len, hashes)
		for i, hash := range hashes {
			partition := vec.Mix(hash+uint64(level)+1) >> 48 * uint64(n) >> 16
			members[partition] = append(members[partition], int32(from+i))
		}
	}
	return members
}

// evicting returns a collector's evict that divides rows by the given columns.
func (p *partitions) evicting(x *execution, keys []int) func([]*vec.Batch) error {
	return func(batches []*vec.Batch) error {
		members := make([][][]int32, len(batches))
		for i, b := range batches {
			members[i] = divide(&vec.Batch{Cols: slice.Pick(b.Cols, keys), Len: b.Len}, fanOut, 0)
		}

		block := new(vec.Batch).Slice(batches[0], 0, 0).Clone()
		for partition := range fanOut {
			if err := p.writeMembers(x, partition, batches, members, block); err != nil {
				return err
			}
		}
		return nil
	}
}

// writeMembers writes one partition's rows of each batch, which it gathers in the empty block.
func (p *partitions) writeMembers(
	x *execution, partition int, batches []*vec.Batch, members [][][]int32, block *vec.Batch,
) error {
	for i, b := range batches {
		for rest := members[i][partition]; len(rest) > 0; {
			n := min(len(rest), blockRows-block.Len)
			block.Append(b, rest[:n])
			rest = rest[n:]
			if block.Len < blockRows && block.Bytes() < blockBytes {
				continue
			}
			if err := p.flush(x, partition, block); err != nil {
				return err
			}
		}
	}
	return p.flush(x, partition, block)
}

func (p *partitions) flush(x *execution, partition int, block *vec.Batch) error {
	if err := x.ctx.Err(); err != nil || block.Len == 0 {
		return err
	}
	defer block.Clear()
	return p.write(partition, block)
}

// load appends blocks to a batch.
func (x *execution) load(into *vec.Batch, blocks []spill.Block) error {
	var b vec.Batch
	for _, block := range blocks {
		if _, err := block.Read(&b); err != nil {
			return err
		}
		into.Append(&b, nil)
	}
	return x.ctx.Err()
}

// footprint returns the memory that an operator needs for blocks.
func footprint(blocks []spill.Block, perRow int64) (bytes int64) {
	for _, block := range blocks {
		bytes += block.Bytes() + int64(block.Len)*perRow
	}
	return bytes
}

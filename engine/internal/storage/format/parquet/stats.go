package parquet

import (
	"math"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/column"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// sampleRows is how many of a column's first values are read to estimate its distinct values.
const sampleRows = 8192

// chunkRange is what the footer records of a column in one row group. What it does not record is nil or zero.
type chunkRange struct {
	least, greatest any
	nulls, distinct int64
	countsNulls     bool
}

func (p *part) Stats() source.Stats {
	stats := source.Stats{
		Rows:    float64(p.metadata.NumRows),
		Bytes:   float64(p.file.Size),
		Columns: make([]source.ColumnStats, len(p.schema)),
	}
	sampled := p.fetchSamples()
	for i, c := range p.stored {
		if p.comparable(i) {
			stats.Columns[i] = p.statsOf(c, i < sampled)
		}
	}
	return stats
}

// The first values of a column lie in its dictionary and its first page. A remote file gives so many bytes to samples.
const sampleBytes, mostSampleBytes = 1536 << 10, 32 << 20

// fetchSamples asks at once for the samples of a remote file. It returns how many of the first columns have one.
func (p *part) fetchSamples() (sampled int) {
	remote, isRemote := p.file.Store.(store.Remote)
	if !isRemote || len(p.metadata.RowGroups) == 0 {
		return len(p.stored)
	}
	var ranges []store.Range
	for left := min(mostSampleBytes, remote.PrefetchLimit()); sampled < len(p.stored) && left > 0; sampled++ {
		if c := p.stored[sampled]; p.comparable(sampled) && c.stats.Load() == nil && p.hasChunk(0, c.node) {
			chunk := p.bytesOf(0, c.node)
			chunk.End = min(chunk.End, chunk.Start+sampleBytes)
			ranges = append(ranges, chunk)
			left -= chunk.End - chunk.Start
		}
	}
	remote.Prefetch(p.ctx, p.file.Entry, ranges)
	return sampled
}

func (p *part) statsOf(c *storedColumn, isSampled bool) source.ColumnStats {
	if known := c.stats.Load(); known != nil {
		return *known
	}
	measured := p.measure(c, isSampled)
	if p.ctx.Err() == nil {
		c.stats.Store(&measured)
	}
	return measured
}

// ranges returns those of a leaf, by row group.
func (ft *footer) ranges(leaf *column.Node) []chunkRange {
	if known, ok := ft.leafRanges.Load(leaf.Index); ok {
		return known.([]chunkRange)
	}
	ranges := make([]chunkRange, len(ft.metadata.RowGroups))
	for group := range ranges {
		if r, err := ft.readRange(leaf, group); err == nil { // without its range, a chunk is merely read
			ranges[group] = r
		}
	}
	ft.leafRanges.Store(leaf.Index, ranges)
	return ranges
}

func (ft *footer) readRange(leaf *column.Node, group int) (r chunkRange, err error) {
	defer format.File{Entry: store.Entry{Path: ft.path}}.Recover(&err)
	var stats metadata.TypedStatistics
	chunk, err := ft.metadata.RowGroup(group).ColumnChunk(leaf.Index)
	if err == nil {
		stats, err = chunk.Statistics()
	}
	if err != nil || stats == nil {
		return r, err
	}

	// The library gives a count of zero, or an empty bound, where the file has none.
	recorded := ft.metadata.RowGroups[group].Columns[leaf.Index].MetaData.Statistics
	r.nulls = stats.NullCount()
	r.countsNulls = recorded.IsSetNullCount()
	r.distinct = stats.DistinctCount()

	hasBounds := recorded.IsSetMin() && recorded.IsSetMax()
	if stats.Descr().ColumnOrder() == pq.ColumnOrders.TypeDefinedOrder {
		hasBounds = recorded.IsSetMinValue() && recorded.IsSetMaxValue()
	}
	if hasBounds && stats.HasMinMax() {
		r.least = decodeBound(stats.EncodeMin(), leaf)
		r.greatest = decodeBound(stats.EncodeMax(), leaf)
	}
	return r, nil
}

func decodeBound(encoded []byte, leaf *column.Node) any {
	bound := column.DecodeBound(encoded, leaf.Leaf, leaf.Type)
	if isNaN(bound) {
		return nil
	}
	return bound
}

func isNaN(value any) bool {
	single, _ := value.(float32)
	double, _ := value.(float64)
	return math.IsNaN(float64(single)) || math.IsNaN(double)
}

func (p *part) measure(c *storedColumn, isSampled bool) source.ColumnStats {
	var stats source.ColumnStats
	if c.node.Leaf == nil {
		return stats
	}
	for _, r := range p.ranges(c.node) {
		stats.Nulls += float64(r.nulls)
		stats.Distinct = max(stats.Distinct, float64(r.distinct))
		if r.least != nil && (stats.Min == nil || vec.CompareValues(c.node.Type, r.least, stats.Min) < 0) {
			stats.Min = r.least
		}
		if r.greatest != nil && (stats.Max == nil || vec.CompareValues(c.node.Type, r.greatest, stats.Max) > 0) {
			stats.Max = r.greatest
		}
	}
	isCounted := len(p.metadata.RowGroups) == 1 && stats.Distinct > 0
	if !isCounted && isSampled {
		values := float64(p.metadata.NumRows) - stats.Nulls
		sampled := max(stats.Distinct, p.sampleDistinct(c, values))
		stats.Distinct = min(sampled, values, format.PossibleValues(stats))
	}
	return stats
}

// sampleDistinct estimates the distinct values among all of a column's from its first ones.
func (p *part) sampleDistinct(c *storedColumn, values float64) float64 {
	only := &part{
		footer:    p.footer,
		file:      p.file,
		ctx:       p.ctx,
		truncates: true,
		schema:    []types.Field{{Name: c.name, Type: c.node.Type}},
		stored:    []*storedColumn{c},
		rebasers:  []*rebaser{nil},
	}
	scan := only.Scan(source.Request{Fields: source.Whole(0)})
	reader := scan.NewReader()
	defer reader.Close()
	if scan.Morsels() == 0 || reader.Open(0) != nil {
		return 0
	}
	if _, err := reader.Next(sampleRows); err != nil {
		return 0
	}
	first, err := reader.Column(0, nil)
	if err != nil {
		return 0
	}
	var sample format.ColumnSample
	sample.Add(first)
	return sample.Distinct(values)
}

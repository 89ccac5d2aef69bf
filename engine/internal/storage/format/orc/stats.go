package orc

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/column"
	"matchbook/engine/internal/storage/format/orc/encode"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// recorded gives the statistics of each node in some rows, or nil if there are none.
type recorded func(*column.Node) meta.Statistics

func among(columns []meta.Statistics) recorded {
	return func(n *column.Node) meta.Statistics {
		if n.ID >= len(columns) {
			return nil
		}
		return columns[n.ID]
	}
}

// ofStripe returns the statistics of a stripe, for which those of the file can stand if it is the only one.
func (t *tail) ofStripe(stripe int) recorded {
	switch {
	case t.statistics != nil:
		return among(t.statistics[stripe])
	case len(t.footer.Stripes) == 1:
		return among(t.footer.Statistics)
	default:
		return among(nil)
	}
}

// excludes reports whether a filter wants none of so many rows.
func (p *part) excludes(filter source.Predicate, rows int64, of recorded) bool {
	return filter.Excludes(func(c int) source.Summary { return p.summarize(p.columns[c], rows, of) })
}

// excludedGroups returns that for each row group of a stripe. Only the indexes that the filter asks about are read.
func (p *part) excludedGroups(filter source.Predicate, stripe *column.Stripe) (excluded []bool, failure error) {
	if stripe.Groups() < 2 || filter.Op == source.And && len(filter.Terms) == 0 {
		return nil, nil
	}
	for group := range stripe.Groups() {
		isIndexed := false
		ofGroup := func(n *column.Node) meta.Statistics {
			index, err := stripe.Index(n)
			failure = cmp.Or(failure, err)
			if index == nil {
				return nil
			}
			isIndexed = true
			return index[group].Statistics
		}
		rows := min(stripe.Stride, stripe.Rows-group*stripe.Stride)
		excluded = append(excluded, p.excludes(filter, int64(rows), ofGroup))
		if group == 0 && !isIndexed || failure != nil {
			return nil, failure
		}
	}
	return excluded, nil
}

// summarize returns what is known of a column, or a field of one, in so many rows.
func (p *part) summarize(c *column.Column, rows int64, of recorded) source.Summary {
	switch {
	case c == nil:
		return source.Summary{}
	case c.Stored.Kind == meta.Struct && c.Wanted.Kind == types.StructKind:
		return source.Summary{Field: func(name string) source.Summary {
			return p.summarize(c.Parts[types.FindField(c.Wanted.Fields, name)], rows, of)
		}}
	case !c.IsVerbatim():
		return source.Summary{}
	}
	stats := of(c.Node).Parse(c.Stored.Kind)
	s := source.Summary{
		Type:     c.Wanted,
		NoNull:   stats.Values == rows && !stats.HasNull,
		OnlyNull: stats.Values == 0 && stats.HasNull && stats.Min == nil,
	}
	if stats.Values > 0 && p.hasSoundBounds(c) {
		s.Min = p.bound(c, stats.Min, -1)
		s.Max = p.bound(c, stats.Max, +1)
	}
	return s
}

// The versions of Java's writer that mended its statistics. Those of other writers begin at 6.
const (
	maximaMended   = 1
	decimalsMended = 7
)

func (p *part) hasSoundBounds(c *column.Column) bool {
	version := p.script.WriterVersion
	switch c.Stored.Kind {
	case meta.Decimal:
		return version >= decimalsMended || p.footer.Writer != meta.JavaWriter
	case meta.Char: // writers differ on whether they are padded
		return false
	default:
		return version >= maximaMended && c.Wanted.Collation == ""
	}
}

// bound returns a recorded one as a value of the wanted type, or nil. Side is -1 for the lower one, and else +1.
func (p *part) bound(c *column.Column, stored any, side int64) any {
	switch value := stored.(type) {
	case int64:
		return p.wholeBound(c, value, side)
	case float64:
		if math.IsNaN(value) {
			return nil
		}
		if c.Wanted.Kind == types.FloatKind {
			return float32(value)
		}
	case string:
		if c.Wanted.Kind == types.DecimalKind {
			number, _ := cast.Value(value, types.String, c.Wanted, plan.Env{Mode: plan.Try}) // NULL for an error
			return number
		}
		if strings.ContainsRune(value, utf8.RuneError) { // which Java puts for bytes that are not UTF-8
			return nil
		}
	}
	return stored
}

func (p *part) wholeBound(c *column.Column, stored, side int64) any {
	switch c.Stored.Kind {
	case meta.Timestamp, meta.Instant:
		return p.timestampBound(stored, side)
	case meta.Date:
		if p.conventions.IsHybrid {
			return datetime.RebaseDate(int32(stored))
		}
		return int32(stored)
	case meta.Byte:
		return int8(stored)
	case meta.Short:
		return int16(stored)
	case meta.Int:
		return int32(stored)
	default:
		return stored
	}
}

// timestampBound moves one outward: by what writers round off, and by what any zone may have added to it.
func (p *part) timestampBound(millis, side int64) any {
	const latest = 1 << 50
	if millis < datetime.ZonesStart/datetime.Millisecond || millis > latest {
		return nil
	}
	margin := 2 * datetime.Day
	isKnownWriter := p.footer.Writer == meta.JavaWriter || p.footer.Software == encode.Software
	if zone := p.conventions.Zone.Location; isKnownWriter && (zone == time.UTC || zone.String() == "Etc/UTC") {
		margin = 2 * datetime.Second
	}
	return millis*datetime.Millisecond + side*margin
}

// Stats samples the distinct values only of a local file, since that takes a read for each stream.
func (p *part) Stats() source.Stats {
	rows, ofFile := p.footer.Rows, among(p.footer.Statistics)
	stats := source.Stats{Rows: float64(rows), Bytes: float64(p.file.Size)}
	var samples []source.ColumnStats
	if store.IsLocal(p.path) {
		samples = format.SampleColumns(p.file, p, stats.Rows)
	}
	for i, c := range p.columns {
		summary := p.summarize(c, rows, ofFile)
		measured := source.ColumnStats{Min: summary.Min, Max: summary.Max}
		if counted := ofFile(c.Node).Parse(c.Stored.Kind); counted.HasNull {
			measured.Nulls = float64(max(0, rows-counted.Values))
		}
		possible := format.PossibleValues(measured)
		if samples != nil {
			measured.Distinct = min(samples[i].Distinct, possible)
		} else if !math.IsInf(possible, 1) {
			measured.Distinct = min(stats.Rows, possible)
		}
		stats.Columns = append(stats.Columns, measured)
	}
	return stats
}

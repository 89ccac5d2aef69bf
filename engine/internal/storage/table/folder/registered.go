package folder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// registered is the fileset.Finder of a table that has a Register. A scan lists only the partitions that it wants.
type registered struct {
	ctx     context.Context
	table   *Table
	outline fileset.Set

	names  func() ([]string, error)
	listed sync.Map // of func() (fileset.Set, error), by partition, so that all scans see the same files
}

func (t *Table) registeredRows(ctx context.Context) (source.Snapshot, error) {
	outline, err := t.setOf(ctx, nil)
	if err != nil {
		return nil, err
	}
	r := &registered{ctx: ctx, table: t, outline: outline}
	r.names = sync.OnceValues(func() ([]string, error) { return t.def.Register.Names(ctx) })
	r.outline.CorrectStats = nil

	outline.Format = byFile{Format: outline.Format}
	outline.Version = sync.OnceValue(func() string {
		whole, err := r.Find(ctx, source.Request{})
		if err != nil {
			return uuid.NewString() // which no pinned rows match, so a scan will say what is wrong
		}
		partitions := slice.Map(whole.Files, func(f *fileset.File) []any { return f.Partition })
		return fmt.Sprint(versionOf(whole.Files), partitions)
	})
	return outline.Lazy(r), nil
}

func (r *registered) Find(ctx context.Context, request source.Request) (fileset.Set, error) {
	partitions, isFiltered, err := r.table.def.Register.Filtered(r.ctx, request.PartitionFilter)
	if err != nil {
		return fileset.Set{}, err
	}
	if isFiltered {
		return r.filesOf(ctx, slice.Keep(partitions, func(p table.Registered) bool {
			return r.isWanted(request, r.table.partitionOf(p.Values))
		}))
	}

	names, err := r.names()
	if err != nil {
		return fileset.Set{}, err
	}
	return r.filesOfNamed(ctx, slice.Keep(names, func(name string) bool {
		return r.isWanted(request, listing.ParsePartition(name))
	}))
}

// isWanted keeps a partition whose values are not of their columns' types, so that listing it reports that.
func (r *registered) isWanted(request source.Request, p listing.Partition) bool {
	values, err := r.table.partitionValues(listing.File{Partition: p})
	if err != nil {
		return true
	}
	first := len(r.table.def.DataColumns())
	for i, column := range r.table.def.PartitionColumns() {
		values[i] = cast.Pad(values[i], column.Type)
	}
	summarize := func(c int) source.Summary {
		if c < first || c >= first+len(values) {
			return source.Summary{}
		}
		return source.Constant(r.outline.Columns[c].Type, values[c-first])
	}
	return (request.WantsPartition == nil || request.WantsPartition(values)) && !request.Filter.Excludes(summarize)
}

func (t *Table) partitionOf(values []string) (p listing.Partition) {
	for i, column := range t.def.PartitionColumns()[:min(len(values), t.def.Partitioned)] {
		p = append(p, listing.NewPartitionValue(column.Name, values[i]))
	}
	return p
}

func (r *registered) filesOfNamed(ctx context.Context, names []string) (fileset.Set, error) {
	partitions, err := r.table.def.Register.Named(r.ctx, names)
	if err != nil {
		return fileset.Set{}, err
	}
	return r.filesOf(ctx, partitions)
}

// filesOf lists some partitions side by side.
func (r *registered) filesOf(ctx context.Context, partitions []table.Registered) (fileset.Set, error) {
	slices.SortFunc(partitions, func(a, b table.Registered) int { return slices.Compare(a.Values, b.Values) })
	sets := make([]fileset.Set, len(partitions))
	listings, ctx := errgroup.WithContext(ctx)
	listings.SetLimit(store.RemoteCalls)
	for i, p := range partitions {
		listings.Go(func() (err error) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			list := sync.OnceValues(func() (fileset.Set, error) { return r.list(p) })
			first, _ := r.listed.LoadOrStore(fmt.Sprintf("%q", p.Values), list)
			sets[i], err = first.(func() (fileset.Set, error))()
			return err
		})
	}
	if err := listings.Wait(); err != nil {
		return fileset.Set{}, err
	}

	whole := r.outline
	formats := byFile{whole.Format, map[string]format.Format{}}
	for _, set := range sets {
		whole.Files = append(whole.Files, set.Files...)
		for _, file := range set.Files {
			formats.own[file.Path] = set.Format
		}
	}
	whole.Format = formats
	return whole, nil
}

// list takes a partition whose folder is gone for an empty one, as Hive does.
func (r *registered) list(p table.Registered) (set fileset.Set, err error) {
	if p.Err != nil {
		return set, p.Err
	}
	d := r.table.def
	d.Format, d.Options = p.Format, p.Options
	d.Location, err = r.table.host.Stores.Resolve(p.Location)
	if err != nil {
		return set, err
	}
	part, err := New(r.table.host, d)
	if err != nil {
		return set, err
	}
	files, err := part.listRegistered(r.ctx)
	if err != nil {
		return set, err
	}
	for i := range files {
		files[i].Partition = r.table.partitionOf(p.Values)
	}
	return part.setOf(r.ctx, files)
}

// unionFolder begins the name of each folder in which Hive leaves the rows of one branch of a UNION ALL.
const unionFolder = "HIVE_UNION_SUBDIR_"

// listRegistered returns the files of a table or a partition that a metastore has, which are those directly in it.
func (t *Table) listRegistered(ctx context.Context) ([]listing.File, error) {
	lister, err := t.lister()
	if err != nil {
		return nil, err
	}
	admits := lister.Admits
	lister.Admits = func(f format.File) bool { return f.Size > 0 && admits(f) }
	lister.IsAlone = t.def.Register != nil
	found, err := lister.List(ctx, t.def.Location)
	if err == nil && strings.HasPrefix(store.Base(found.PassedOver), unionFolder) {
		lister.Recursive = true
		found, err = lister.List(ctx, t.def.Location)
	}
	if errors.Is(err, listing.ErrNotFound) && !store.IsFailure(err) {
		return nil, nil
	}
	if found.PassedOver != "" {
		t.host.Warn(found.PassedOver + " is passed over, as in Spark: only the files directly in a partition count.")
	}
	return found.Files, err
}

func (r *registered) Estimate() source.Stats {
	names, _ := r.names()
	sampled := slice.Pick(names, fileset.Sample(len(names)))
	sample, err := r.filesOfNamed(r.ctx, sampled)
	if err != nil {
		sample = r.outline
	}
	stats := fileset.Extrapolate(sample.Snapshot().Stats(), float64(len(names))/float64(max(len(sampled), 1)))
	for level, c := range r.outline.Partitioning {
		distinct := map[string]bool{}
		for _, name := range names {
			distinct[strings.Split(name+strings.Repeat("/", level), "/")[level]] = true
		}
		stats.Columns[c] = source.ColumnStats{Distinct: float64(len(distinct))}
	}
	return stats
}

// Extent counts only the partitions, since to count the files would list them all.
func (r *registered) Extent() source.Extent {
	names, _ := r.names()
	return source.Extent{Partitions: len(names)}
}

func (*registered) Skipping(context.Context, source.Request) (skipped, all int, isLogged bool) {
	return 0, 0, false
}

func (r *registered) Paths() []string {
	whole, _ := r.Find(r.ctx, source.Request{}) // a scan reports what is wrong
	return slice.Map(whole.Files, func(f *fileset.File) string { return f.Path })
}

// byFile reads each file in the format of its partition.
type byFile struct {
	format.Format
	own map[string]format.Format // by path
}

func (b byFile) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return b.own[f.Path].Open(f, wanted)
}

package delta

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/delta/upkeep"
	"matchbook/engine/sqlerr"
)

// optimization is the sink of OPTIMIZE.
type optimization struct {
	table.Optimization
	table    *Table
	rewrite  *table.Rewrite
	files    []*txlog.Add // that it replaces
	fileSize int64
}

// Optimize implements table.Maintained.
func (t *Table) Optimize(ctx context.Context, asked table.Optimization) (*table.Rewrite, error) {
	if err := t.checkWritable(ctx); err != nil {
		return nil, err
	}
	d := t.definition()
	clusteredBy := d.Describe().ClusteredBy
	if err := t.checkOptimization(asked, clusteredBy != nil); err != nil {
		return nil, err
	}
	r := &table.Rewrite{
		OrderBy:               slices.Concat(asked.ZOrderBy, clusteredBy),
		IsClustering:          clusteredBy != nil,
		AllowsVectors:         d.Settings.DeletionVectors,
		Columns:               int64(len(d.Fields())),
		ColumnsWithStatistics: int64(d.IndexedColumns()),
	}
	o := &optimization{Optimization: asked, table: t, rewrite: r}
	o.fileSize = cmp.Or(d.Settings.TargetFileSize, asked.MaxFileSize)
	partitions, err := o.partitions()
	if err != nil {
		return nil, err
	}
	for _, files := range partitions {
		o.choose(files)
	}

	set, err := t.setOf(ctx, d, wholeFiles(o.files))
	set.Identity = uuid.NewString() // or the pinned rows of the whole table would stand for these
	set.CorrectStats = nil
	r.Rows, r.Sink = set.Snapshot(), o
	return r, err
}

func (t *Table) checkOptimization(asked table.Optimization, isClustered bool) error {
	switch {
	case isClustered && asked.Where != "":
		return sqlerr.New("DELTA_CLUSTERING_WITH_PARTITION_PREDICATE",
			"%s is clustered, so it has no partitions for WHERE to choose.", t.name())
	case isClustered && asked.ZOrderBy != nil:
		return sqlerr.New("DELTA_CLUSTERING_WITH_ZORDER_BY", "%s is ordered by its CLUSTER BY.", t.name()).
			WithHint("Leave out ZORDER BY.")
	case !isClustered && asked.Full:
		return sqlerr.New("DELTA_OPTIMIZE_FULL_NOT_SUPPORTED", "OPTIMIZE FULL is for a table that has CLUSTER BY.")
	}
	for _, column := range asked.ZOrderBy {
		if err := t.definition().CheckZOrder(column); err != nil {
			return err
		}
	}
	return nil
}

// partitions returns the files of each that the statement asks for.
func (o *optimization) partitions() ([][]*txlog.Add, error) {
	partitioning := o.table.partitioningOf(o.table.definition())
	var files [][]*txlog.Add
	var values [][]any
	positions := map[string]int{}
	for _, file := range o.table.state.Files {
		own, err := partitioning.Parse(file)
		if err != nil {
			return nil, err
		}
		own = partitioning.Padded(own)
		key := partitioning.KeyOf(own)
		if _, isKnown := positions[key]; !isKnown {
			positions[key] = len(files)
			files = append(files, nil)
			values = append(values, own)
		}
		files[positions[key]] = append(files[positions[key]], file)
	}
	if o.Choose == nil {
		return files, nil
	}
	chosen, err := o.Choose(partitioning.Columns, values)
	return slice.Pick(files, chosen), err
}

// choose adds those files of one partition that are worth writing anew.
func (o *optimization) choose(files []*txlog.Add) {
	r := o.rewrite
	cubes := map[string]bool{}
	for _, file := range files {
		r.Considered.Add(file.Size)
		if cube := upkeep.CubeOf(file); cube != "" {
			r.Clustered.Add(file.Size)
			cubes[cube] = true
		}
	}
	r.Cubes += int64(len(cubes))

	switch {
	case r.IsClustering:
		files = upkeep.Unclustered(files, o.orderColumns(), o.Full)
	case r.OrderBy == nil:
		smallerThan := cmp.Or(o.table.definition().Settings.TargetFileSize, o.MinFileSize)
		files = upkeep.Compactable(files, smallerThan, o.fileSize)
	}
	if len(files) > 0 {
		r.Partitions++
	}
	for _, file := range files {
		r.Removed.Add(file.Size)
		r.Vectors += int64(vec.Bit(file.DeletionVector != nil))
		r.DeletedRows += file.DeletionVector.Count()
	}
	o.files = append(o.files, files...)
}

// orderColumns returns them as a list in JSON.
func (o *optimization) orderColumns() string {
	return spellJSON(slice.Map(o.rewrite.OrderBy, func(path []string) string { return strings.Join(path, ".") }))
}

func (o *optimization) Operation() string { return "OptimizeTable" }

func (o *optimization) Begin(ctx context.Context) (source.Transaction, error) {
	parameters := map[string]string{"predicate": "[]", "zOrderBy": "[]", "clusterBy": "[]", "auto": "false"}
	if o.Where != "" {
		parameters["predicate"] = spellJSON([]string{o.Where})
	}
	if o.rewrite.IsClustering {
		parameters["clusterBy"] = o.orderColumns()
		parameters["isFull"] = strconv.FormatBool(o.Full)
	} else if o.ZOrderBy != nil {
		parameters["zOrderBy"] = o.orderColumns()
	}
	o.table.reads = &readSet{whole: true}
	tx, err := o.table.begin(ctx, commit{operation: "OPTIMIZE", parameters: parameters, rearranges: true})
	if err != nil {
		return nil, err
	}
	tx.data.TargetSize = o.fileSize
	return rearrangement{tx, o}, nil
}

// rearrangement puts the same rows in other files.
type rearrangement struct {
	*transaction
	of *optimization
}

// Write checks nothing, since the table already has the rows.
func (r rearrangement) Write(b *vec.Batch) error { return r.unwritable(r.rows.Write(b)) }

func (r rearrangement) Flush() error {
	if err := r.transaction.Flush(); err != nil {
		return err
	}
	rewrite := r.of.rewrite
	tags := upkeep.CubeTags(r.of.orderColumns())
	var sizes []int64
	for _, file := range r.data.Written() {
		if rewrite.IsClustering {
			file.ClusteringProvider = upkeep.Liquid
			file.Tags = tags
		}
		rewrite.Added.Add(file.Size)
		sizes = append(sizes, file.Size)
	}
	for _, file := range r.of.files {
		r.remove(file)
	}

	r.metrics["numAddedFiles"] = rewrite.Added.Count
	r.metrics["numAddedBytes"] = rewrite.Added.Bytes
	r.metrics["numRemovedFiles"] = rewrite.Removed.Count
	r.metrics["numRemovedBytes"] = rewrite.Removed.Bytes
	r.metrics["numDeletionVectorsRemoved"] = rewrite.Vectors
	if len(sizes) > 0 {
		slices.Sort(sizes)
		for quarter, name := range []string{"minFileSize", "p25FileSize", "p50FileSize", "p75FileSize", "maxFileSize"} {
			r.metrics[name] = sizes[min(quarter*len(sizes)/4, len(sizes)-1)]
		}
	}
	return nil
}

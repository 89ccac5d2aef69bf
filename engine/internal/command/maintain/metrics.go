package maintain

import (
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// metric is a named, boxed value in the result of OPTIMIZE.
type metric struct {
	name  string
	t     *types.Type
	value any
}

func count(name string, n int64) metric { return metric{name, types.Long, n} }

func group(name string, members ...metric) metric {
	var fields []types.Field
	var values []any
	for _, member := range members {
		fields = append(fields, outcome.Field(member.name, member.t))
		values = append(values, member.value)
	}
	return metric{name, types.Struct(fields...), values}
}

// onlyIf returns m, or else NULL in its place.
func (m metric) onlyIf(applies bool) metric {
	if !applies {
		m.value = nil
	}
	return m
}

func fileSizes(name string, files table.FileTotal) metric {
	return group(name,
		count("min", files.Smallest).onlyIf(files.Count > 0),
		count("max", files.Largest).onlyIf(files.Count > 0),
		metric{"avg", types.Double, float64(files.Bytes) / float64(max(files.Count, 1))},
		count("totalFiles", files.Count),
		count("totalSize", files.Bytes))
}

func metricsOf(r *table.Rewrite, began time.Time, workers int) metric {
	return group("metrics",
		count("numFilesAdded", r.Added.Count),
		count("numFilesRemoved", r.Removed.Count),
		fileSizes("filesAdded", r.Added),
		fileSizes("filesRemoved", r.Removed),
		count("partitionsOptimized", r.Partitions),
		zOrderMetrics(r).onlyIf(r.OrderBy != nil && !r.IsClustering),
		clusteringMetrics(r).onlyIf(r.IsClustering),
		count("numBins", r.Partitions),
		count("numBatches", 1),
		count("totalConsideredFiles", r.Considered.Count),
		count("totalFilesSkipped", r.Considered.Count-r.Removed.Count),
		metric{"preserveInsertionOrder", types.Boolean, false},
		count("numFilesSkippedToReduceWriteAmplification", 0),
		count("numBytesSkippedToReduceWriteAmplification", 0),
		count("startTimeMs", began.UnixMilli()),
		count("endTimeMs", time.Now().UnixMilli()),
		count("totalClusterParallelism", int64(workers)),
		count("totalScheduledTasks", 0),
		group("autoCompactParallelismStats",
			count("maxClusterActiveParallelism", 0), count("minClusterActiveParallelism", 0),
			count("maxSessionActiveParallelism", 0), count("minSessionActiveParallelism", 0),
		).onlyIf(false),
		group("deletionVectorStats",
			count("numDeletionVectorsRemoved", r.Vectors), count("numDeletionVectorRowsRemoved", r.DeletedRows),
		).onlyIf(r.AllowsVectors || r.Vectors > 0),
		count("numTableColumns", r.Columns),
		count("numTableColumnsWithStats", r.ColumnsWithStatistics))
}

func zOrderMetrics(r *table.Rewrite) metric {
	files := func(name string, total table.FileTotal) metric {
		return group(name, count("num", total.Count), count("size", total.Bytes))
	}
	return group("zOrderStats",
		metric{"strategyName", types.String, "all"},
		files("inputCubeFiles", table.FileTotal{}),
		files("inputOtherFiles", r.Considered),
		count("inputNumCubes", 0),
		files("mergedFiles", r.Removed),
		count("numOutputCubes", r.Partitions),
		count("mergedNumCubes", 0).onlyIf(false))
}

func clusteringMetrics(r *table.Rewrite) metric {
	files := func(name string, number, bytes int64) metric {
		return group(name, count("numFiles", number), count("size", bytes))
	}
	return group("clusteringStats",
		files("inputZCubeFiles", r.Clustered.Count, r.Clustered.Bytes),
		files("inputOtherFiles", r.Considered.Count-r.Clustered.Count, r.Considered.Bytes-r.Clustered.Bytes),
		count("inputNumZCubes", r.Cubes),
		files("mergedFiles", r.Removed.Count, r.Removed.Bytes),
		count("numOutputZCubes", r.Partitions))
}

package datafile

import (
	"fmt"
	"io"
	"path"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// usualFileSize is about where a file ends, unless there is a target.
const usualFileSize = 128 << 20

// partitionWriter writes the files of one partition, one after another.
type partitionWriter struct {
	*Writer
	values []string

	add       *txlog.Add // nil between files
	file      countingFile
	encoder   format.Writer
	collector *stats.Collector
	rowCount  int
}

func (p *partitionWriter) Write(b *vec.Batch) error {
	for from := 0; from < b.Len; {
		if err := p.makeRoom(); err != nil {
			return err
		}
		n := min(b.Len-from, p.RowsPerFile-p.rowCount)
		if err := p.encoder.Write(new(vec.Batch).Slice(b, from, from+n)); err != nil {
			return err
		}
		p.rowCount += n
		from += n
	}
	return nil
}

func (p *partitionWriter) makeRoom() error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	if p.add != nil && p.rowCount < p.RowsPerFile && !p.isFull() {
		return nil
	}
	if err := p.Close(); err != nil {
		return err
	}
	return p.begin()
}

// isFull leaves a file to the sizedWriter above it, if there is one.
func (p *partitionWriter) isFull() bool { return p.TargetSize == 0 && p.file.size >= usualFileSize }

func (p *partitionWriter) begin() error {
	logged, folder, err := p.Partitioning.locate(p.values)
	if err != nil {
		return err
	}
	// Names sort by time, so that rows are read in the order of their arrival.
	name := fmt.Sprintf("part-%019d-%s%s", time.Now().UnixNano(), uuid.NewString(), p.Format.Extension())
	name = path.Join(p.folder(), folder, name)
	file, err := p.Stage.Create(name)
	if err != nil {
		return err
	}
	p.file = countingFile{WriteCloser: file}
	encoder, err := p.Format.NewWriter(&p.file, p.columns)
	if err != nil {
		return err
	}

	p.add = &txlog.Add{Path: txlog.URIOf(name), PartitionValues: logged, DataChange: true}
	p.collector = stats.NewCollector(p.storedAs, p.measured)
	p.encoder = p.encoders.Parallel(measuringWriter{encoder.(format.BlockWriter), p.collector})
	p.rowCount = 0
	return nil
}

func (p *partitionWriter) Close() (err error) {
	add := p.add
	if add == nil {
		return nil
	}
	p.add = nil
	if err := p.encoder.Close(); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return err
	}
	add.Size = p.file.size
	add.ModificationTime = time.Now().UnixMilli()
	add.Stats, err = p.collector.JSON()

	p.lock.Lock()
	defer p.lock.Unlock()
	p.files = append(p.files, add)
	p.rows += int64(p.rowCount)
	return err
}

// measuringWriter has the workers that encode a file's blocks measure them too.
type measuringWriter struct {
	format.BlockWriter
	collector *stats.Collector
}

func (w measuringWriter) Encode(rows *vec.Batch) (format.Block, error) {
	w.collector.Add(rows)
	return w.BlockWriter.Encode(rows)
}

type countingFile struct {
	io.WriteCloser
	size int64
}

func (f *countingFile) Write(content []byte) (int, error) {
	f.size += int64(len(content))
	return f.WriteCloser.Write(content)
}

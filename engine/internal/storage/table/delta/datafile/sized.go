package datafile

import (
	"io"

	"matchbook/engine/internal/data/vec"
)

// sizedWriter ends the files of a partition near some size. A file grows only as its row groups are encoded, which
// may be long after it has passed that size, so this goes by rows: a sample says how many fill the first file, and
// each file how many fill the next.
type sizedWriter struct {
	to     *partitionWriter
	target int64

	sample *vec.Batch // the rows that wait until there are enough to measure
	limit  int        // of the rows in a file; zero until they have been measured
}

// A sample is large enough to fill a file even if it compresses well, or else has maxSampleBytes.
const (
	usualCompression = 8
	maxSampleBytes   = 2 << 20
	maxFileRows      = 1 << 30
)

func (w *sizedWriter) Write(b *vec.Batch) error {
	if w.limit > 0 {
		return w.fill(b)
	}
	if w.sample == nil {
		w.sample = b.Empty()
	}
	w.sample.Append(b, nil)
	if size := w.sample.Bytes(); size < maxSampleBytes && size/usualCompression < w.target {
		return nil
	}
	return w.writeSample()
}

func (w *sizedWriter) Close() error {
	if w.sample != nil {
		if err := w.writeSample(); err != nil {
			return err
		}
	}
	return w.to.Close()
}

func (w *sizedWriter) writeSample() error {
	if err := w.measure(); err != nil {
		return err
	}
	sample := w.sample
	w.sample = nil
	return w.fill(sample)
}

// measure sets the limit. Few rows take more bytes each than many, so it tries its guess.
func (w *sizedWriter) measure() error {
	least, err := w.encodedSize(1)
	if err != nil {
		return err
	}
	w.target = max(w.target, 2*least) // or the files would be little but footers
	const guesses = 3
	rows := w.sample.Len
	for range guesses {
		size, err := w.encodedSize(rows)
		if err != nil {
			return err
		}
		w.rescale(rows, size)
		if w.limit >= w.sample.Len {
			break
		}
		rows = w.limit
	}
	return nil
}

// encodedSize returns that of a file with the first rows of the sample.
func (w *sizedWriter) encodedSize(rows int) (int64, error) {
	file := countingFile{WriteCloser: discarded{io.Discard}}
	encoder, err := w.to.Format.NewWriter(&file, w.to.columns)
	if err != nil {
		return 0, err
	}
	if err := encoder.Write(new(vec.Batch).Slice(w.sample, 0, rows)); err != nil {
		return 0, err
	}
	err = encoder.Close()
	return file.size, err
}

type discarded struct{ io.Writer }

func (discarded) Close() error { return nil }

// rescale sets the limit by the size that some rows took.
func (w *sizedWriter) rescale(rows int, size int64) {
	w.limit = int(min(float64(rows)*float64(w.target)/float64(size), maxFileRows)) + 1
}

func (w *sizedWriter) fill(b *vec.Batch) error {
	to := w.to
	for from := 0; from < b.Len; {
		if to.rowCount >= w.limit || to.file.size >= w.target {
			if err := to.Close(); err != nil {
				return err
			}
			w.rescale(to.rowCount, to.file.size)
			to.rowCount = 0
		}
		end := min(b.Len, from+w.limit-to.rowCount)
		if err := to.Write(new(vec.Batch).Slice(b, from, end)); err != nil {
			return err
		}
		from = end
	}
	return nil
}

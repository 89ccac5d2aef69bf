package united

import (
	"errors"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Sampled is the format of a table whose columns are those of only some of its files. It checks each that is opened.
type Sampled struct {
	format.Format
	Job     format.Job
	Columns []types.Field
	// IsStrict makes an error of a column that would be left out. Otherwise that is a warning, as in Spark.
	IsStrict bool
}

const readAll = "The columns are those of a few of the table's files. " +
	"For those of all, use read_files(path, mergeSchema => true)."

var errMismatch = &sqlerr.Error{Class: "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"}

// Open implements format.Format.
func (s Sampled) Open(f format.File, wanted []types.Field) (format.Part, error) {
	if own, err := s.Infer([]format.File{f}); err == nil { // or else a scan says what is wrong, if it matters
		lost := format.LostField(s.Columns, own)
		if lost != "" && s.IsStrict {
			return nil, sqlerr.New("CANNOT_MERGE_SCHEMAS",
				"%s has the column `%s`, which the table lacks.", f.Path, lost).WithHint(readAll)
		}
		format.AdviseOnLoss(s.Job, f, s.Columns, own)
	}
	opened, err := s.Format.Open(f, wanted)
	if errors.Is(err, errMismatch) {
		return nil, sqlerr.From(err).WithHint(readAll)
	}
	return opened, err
}

// NumbersRows implements format.Numbering.
func (s Sampled) NumbersRows() bool { return format.NumbersRows(s.Format) }

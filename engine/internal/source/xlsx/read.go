// Package xlsx reads and writes Excel's workbooks.
//
// A sheet is read as the CSV that it would be saved as if every number and date were
// spelled plainly, so titles, headers and types are found as they are in any CSV file.
package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source/csv"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/sqlerr"
)

const maxUnzippedBytes = 2 << 30

// New returns the format of one sheet in each workbook: the one that the option names, or else the first that shows any value.
func New(job files.Job, o *codec.Options, env plan.Env) files.Format {
	wanted := o.Text("", "sheet")
	return csv.NewSheet(job, o, env, func(f files.File) (_ io.ReadCloser, err error) {
		defer f.Recover(&err)
		book, err := excelize.OpenFile(f.Path, excelize.Options{UnzipSizeLimit: maxUnzippedBytes})
		if err != nil {
			return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "%s cannot be read as a workbook: %v.", f.Path, err).
				WithHint("It must be a whole .xlsx file without a password, of at most 2 GiB unzipped.")
		}
		s := &sheet{file: f, book: book}
		if err := s.open(job, wanted); err != nil {
			return nil, cmp.Or(err, s.Close())
		}
		return s, nil
	})
}

// sheet spells rows as they are asked for.
type sheet struct {
	file    files.File
	book    *excelize.File
	epoch   time.Time
	rows    *excelize.Rows
	spelled bytes.Buffer
}

func (s *sheet) open(job files.Job, wanted string) (err error) {
	s.epoch, err = epochOf(s.book)
	if err = cmp.Or(err, spellPlainly(s.book)); err != nil {
		return err
	}
	names := s.book.GetSheetList()
	if wanted != "" {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }) {
			return sqlerr.New("INVALID_OPTIONS.INVALID_VALUE", "%s has no sheet '%s'. Its sheets are %q.", s.file.Path, wanted, names)
		}
		_, err := s.start(wanted)
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		visible, _ := s.book.GetSheetVisible(name) // the name is the book's own
		return !visible
	})
	for i, name := range names {
		filled, err := s.start(name)
		if filled && i+1 < len(names) {
			job.Advise("sheet", "Of the sheets %q in %s, '%s' is read. Choose with read_files(path, sheet => '%s').", names, s.file.Path, name, names[i+1])
		}
		if filled || err != nil {
			return err
		}
	}
	return nil
}

// start spells a sheet up to its first value, if it has one.
func (s *sheet) start(name string) (filled bool, err error) {
	s.closeRows()
	s.spelled.Reset()
	s.rows, err = s.book.Rows(name)
	for err == nil && !filled {
		filled, err = s.spellRow()
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return filled, err
}

var dialect = codec.Dialect{Separator: ",", Quote: '"', Escape: '"'}

func (s *sheet) spellRow() (filled bool, err error) {
	if s.rows == nil {
		return false, io.EOF
	}
	if !s.rows.Next() {
		return false, cmp.Or(s.rows.Error(), io.EOF)
	}
	cells, err := s.rows.Columns()
	for c, text := range cells {
		if text != "" {
			cells[c], filled = dialect.Spell(spellMoment(text, s.epoch), false), true
		}
	}
	s.spelled.WriteString(strings.Join(cells, dialect.Separator) + "\n")
	return filled, err
}

func (s *sheet) Read(into []byte) (_ int, err error) {
	defer s.file.Recover(&err)
	if s.spelled.Len() == 0 {
		if _, err := s.spellRow(); err != nil {
			return 0, err
		}
	}
	return s.spelled.Read(into)
}

func (s *sheet) closeRows() {
	if s.rows != nil {
		_ = s.rows.Close() // they were only read
	}
}

func (s *sheet) Close() error {
	s.closeRows()
	return s.book.Close()
}

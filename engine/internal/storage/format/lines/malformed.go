package lines

import (
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
)

// Mode is what becomes of a record that does not fit the columns.
type Mode string

// Permissive gives NULL for what cannot be read.
const (
	Permissive Mode = "PERMISSIVE"
	Drop       Mode = "DROPMALFORMED"
	FailFast   Mode = "FAILFAST"
)

// Policy is what the options say about malformed records.
type Policy struct {
	Mode   Mode
	Chosen bool   // by an option, so that the user expects what it does
	Column string // that, if the schema has it, is given their text
}

// PolicyOf reads the options about malformed records.
func PolicyOf(o *codec.Options) Policy {
	_, chosen := o.Lookup("mode")
	return Policy{
		Mode:   Mode(o.Choice("mode", string(Permissive), string(Drop), string(FailFast))),
		Chosen: chosen,
		Column: o.Text("_corrupt_record", "columnNameOfCorruptRecord"),
	}
}

// Malformed disposes of the last of rows, which was read from a record that does not fit. The policy's
// Column is at shownAt among those that are read, or that is negative.
func (p Policy) Malformed(c *Cursor, rows *Rows, shownAt int) error {
	switch {
	case p.Mode == FailFast:
		return c.Place.Errorf("does not fit the columns: %.200q", c.Record)
	case p.Mode == Drop:
		rows.dropLast()
	case shownAt >= 0:
		column, row := rows.Cols[shownAt], rows.Len-1
		column.MutableNulls()[row] = false
		column.SetStr(row, c.Record)
	case !p.Chosen:
		c.job.Advise(format.LastResort, "%s does not fit the columns, and what cannot be read is NULL: %.80q. "+
			"The option mode 'FAILFAST' stops at such a line, and mode 'PERMISSIVE' accepts it.", c.Place, c.Record)
	}
	return nil
}

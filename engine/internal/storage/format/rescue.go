package format

import (
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// CutRescued returns the wanted columns without the one for rescued data, which is last, and whether it was there.
// That column holds, as JSON, the values of a row that no other column can.
func CutRescued(wanted []types.Field, name string) (_ []types.Field, found bool) {
	last := len(wanted) - 1
	if name == "" || last < 0 || wanted[last].Name != name {
		return wanted, false
	}
	return wanted[:last:last], true
}

// Rescued gathers the value of that column for one row after another.
type Rescued struct {
	// Members has those of a JSON object, each followed by a comma.
	Members []byte

	path string
	text []byte
}

// NewRescued returns a Rescued for the rows of a file.
func NewRescued(f File) *Rescued { return &Rescued{path: f.Path} }

// AddText rescues a value.
func (r *Rescued) AddText(column, value string) {
	r.Members = append(json.AppendString(r.Members, column), ':')
	r.Members = append(json.AppendString(r.Members, value), ',')
}

// Store sets a row to what has been rescued since the last one, with the file's path; or to NULL if nothing has.
func (r *Rescued) Store(column *vec.Vector, row int) {
	if len(r.Members) == 0 {
		column.SetNull(row)
		return
	}
	r.AddText("_file_path", r.path)
	r.text = json.Close(append(append(r.text[:0], '{'), r.Members...), '}')
	r.Members = r.Members[:0]
	column.MutableNulls()[row] = false
	column.SetStr(row, vec.Borrow(r.text))
}

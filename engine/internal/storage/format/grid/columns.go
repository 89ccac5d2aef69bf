package grid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

// Note is something that the user is to be told, once for all the files of a table.
type Note struct{ Topic, Text string }

// TextNote says why a column that looks typed is not.
func TextNote(column, reason string) Note {
	return Note{"column " + column, fmt.Sprintf("The column `%s` is left as text, because %s", column, reason)}
}

// OddNote names a value that makes text of a column.
func OddNote(column, value string) Note {
	return TextNote(column, fmt.Sprintf("%.60q is unlike most of its values. Use try_cast to read the others.", value))
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub-? ?)?(totals?|sum):?$`)

// TotalNotes warns of a last row, given by its values, that adds up the others.
func TotalNotes(last []string, path string) []Note {
	last = slices.DeleteFunc(last, func(text string) bool { return text == "" })
	if len(last) == 0 || !totalLabel.MatchString(last[0]) {
		return nil
	}
	text := fmt.Sprintf("The last row of %s looks like a total, and is read like the others: %.60q. "+
		"Leave it out with WHERE.", path, strings.Join(last, ", "))
	return []Note{{"total", text}}
}

// Needs is what a type must offer to hold the values of a column unchanged.
type Needs struct {
	Kind     Kind // Empty until there is a value, and Word for text
	Digits   codec.Digits
	Currency string

	clock   bool // some moment has a time of day
	zoned   bool // some names its zone
	skipped bool // some is a time that the clocks of the zone skipped
}

// NeedsOf returns those of one value, which is spelled as CAST takes it.
func NeedsOf(kind Kind, plain string, zone *time.Location) (Needs, bool) {
	n, ok := Needs{Kind: kind}, true
	switch {
	case kind == Number:
		n.Digits, ok = codec.DigitsOf(plain)
	case kind == Datetime && strings.Contains(plain, ":"):
		local, zoneless := parseZoneless(plain)
		n.clock = true
		n.zoned = !zoneless
		n.skipped = zoneless && datetime.ToLocal(datetime.FromLocal(local, zone), zone) != local
	}
	return n, ok
}

func parseZoneless(text string) (int64, bool) {
	if local, rest, ok := codec.ShortLocal(text); ok && (rest == "" || rest == "Z") {
		return local, rest == ""
	}
	return datetime.ParseZoneless(text)
}

// Merge adds the needs of other values.
func (n *Needs) Merge(other Needs) {
	switch {
	case other.Kind == Empty:
	case n.Kind == Empty:
		*n = other
	case n.Kind != other.Kind, n.Currency != "" && other.Currency != "" && n.Currency != other.Currency:
		*n = Needs{Kind: Word}
	default:
		n.Digits.Merge(other.Digits)
		n.Currency = max(n.Currency, other.Currency)
		n.clock = n.clock || other.clock
		n.zoned = n.zoned || other.zoned
		n.skipped = n.skipped || other.skipped
	}
}

// Type returns the plainest type that has what is needed.
func (n Needs) Type() *types.Type {
	switch {
	case n.Kind == Boolean:
		return types.Boolean
	case n.Kind == Number && n.Digits.Type() != nil:
		return n.Digits.Type()
	case n.Kind != Datetime, n.skipped && n.zoned:
		return types.String
	case n.skipped:
		return types.TimestampNTZ
	case n.clock:
		return types.Timestamp
	default:
		return types.Date
	}
}

// AreMetBy reports whether a type that was inferred from other values has what is needed.
func (n Needs) AreMetBy(t *types.Type) bool {
	switch {
	case n.Kind == Empty, t.Kind == types.StringKind, n.Type().Equal(t) && n.Kind != Number:
		return true
	case n.Kind == Number:
		return n.Digits.Fit(t)
	case n.Kind == Datetime && t.Kind == types.TimestampNTZKind:
		return !n.zoned
	default:
		return n.Kind == Datetime && t.Kind == types.TimestampKind && !n.skipped
	}
}

// Column is what reading the whole of a file has shown about one of its columns.
type Column struct {
	Name     string
	Position int
	Needs    Needs
}

// Inference is what it has shown about all.
type Inference struct {
	Columns []Column
	Header  bool
	Notes   []Note
}

// inferred is a format's own inference, which embeds an Inference.
type inferred interface{ common() *Inference }

func (s *Inference) common() *Inference { return s }

// Unite returns the columns of several files, matched by name, and passes on their notes.
func Unite[S inferred](
	job format.Job, all []format.File, inferenceOf func(format.File) (S, error),
) ([]types.Field, error) {
	inferences, err := format.Learn(job, all, inferenceOf)
	if err != nil {
		return nil, err
	}
	var schema []types.Field
	var needs []Needs
	var notes []Note
	positions := map[string]int{}
	for i, f := range all {
		s := inferences[i].common()
		notes = append(notes, s.Notes...)
		for _, c := range s.Columns {
			at, known := positions[strings.ToLower(c.Name)]
			if !known {
				at = len(schema)
				positions[strings.ToLower(c.Name)] = at
				schema = append(schema, types.Field{Name: c.Name, Nullable: true})
				needs = append(needs, Needs{})
			}
			earlier := needs[at]
			needs[at].Merge(c.Needs)
			if needs[at].Kind == Word && earlier.Kind > Word && c.Needs.Kind > Word {
				reason := fmt.Sprintf("its values in %s are of another kind or currency than in an earlier file.",
					f.Path)
				notes = append(notes, TextNote(c.Name, reason))
			}
		}
	}
	for i, n := range needs {
		schema[i].Type = n.Type()
		if n.Currency != "" && schema[i].Type.IsNumeric() {
			name := schema[i].Name
			text := fmt.Sprintf("The column `%s` is read as numbers, without its %s signs.", name, n.Currency)
			notes = append(notes, Note{"column " + name, text})
		}
	}
	for _, note := range notes {
		job.Advise(note.Topic, "%s", note.Text)
	}
	return schema, nil
}

// Fits reports whether a column holds the values that the file has under its name, if it has any.
func (s Inference) Fits(column types.Field) bool {
	at := types.FindByName(s.Columns, column.Name, func(c Column) string { return c.Name })
	return at < 0 || s.Columns[at].Needs.AreMetBy(column.Type)
}

// Match returns those of the wanted columns that a file has, and which of its own each is. Columns that the user
// has listed go by position if the file has no header, or if that gives each a column and none another's.
func (s Inference) Match(wanted []types.Field, listed bool) (schema []types.Field, found []int) {
	named := make([]int, len(wanted))
	inOrder := len(wanted) == len(s.Columns)
	for i, field := range wanted {
		named[i] = i
		if i >= len(s.Columns) || s.Columns[i].Name != field.Name {
			named[i] = types.FindByName(s.Columns, field.Name, func(c Column) string { return c.Name })
		}
		inOrder = inOrder && (named[i] < 0 || named[i] == i)
	}
	for i, at := range named {
		if listed && (inOrder || !s.Header) && i < len(s.Columns) {
			at = i
		}
		if at >= 0 {
			schema = append(schema, wanted[i])
			found = append(found, at)
		}
	}
	return schema, found
}

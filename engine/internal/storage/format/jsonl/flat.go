package jsonl

import (
	"strings"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// flatReader reads the commonest record without building a tree of it: one
// object of scalars, spelled strictly and with no escapes. It declines any other.
type flatReader struct {
	columns   []flatColumn
	positions map[string]int
	key       func(written string) string
	order     []flatKey // of the last record's members, which the next is likely to share
}

type flatKey struct {
	name   string
	column int // -1 if it is not wanted
}

type flatColumn struct {
	read   codec.Reader
	set    codec.Setter // nil unless values of the kind direct can be stored without boxing
	direct json.Kind

	kind json.Kind // of the record's value
	text string
	seen bool
}

func newFlatReader(j codec.JSON, fields []types.Field) *flatReader {
	r := &flatReader{columns: make([]flatColumn, len(fields)), positions: map[string]int{}, key: j.Key}
	for i, f := range fields {
		c := &r.columns[i]
		c.read = j.Reader(f.Type)
		r.positions[j.Key(f.Name)] = i
		switch {
		case f.Type.Kind == types.StringKind:
			c.set, c.direct = j.Setter(f.Type), json.String
		case f.Type.IsIntegral():
			c.set, c.direct = j.Setter(f.Type), json.Integer
		case f.Type.Kind == types.DoubleKind:
			c.set, c.direct = j.Setter(f.Type), json.Float
		}
	}
	return r
}

// split finds the columns' values in a record, or declines it.
func (r *flatReader) split(record string) bool {
	for i := range r.columns {
		r.columns[i].seen = false
	}
	rest, ok := cutMark(record, '{')
	for member := 0; ok; member++ {
		var key string
		key, rest, ok = cutString(rest)
		if ok {
			rest, ok = cutMark(rest, ':')
		}
		if !ok {
			break
		}
		kind, text, after, ok := cutScalar(rest)
		at := r.columnOf(member, key)
		if !ok || at >= 0 && r.columns[at].seen {
			break
		}
		if at >= 0 {
			c := &r.columns[at]
			c.kind, c.text = kind, text
			c.seen = true
		}
		rest, ok = cutMark(after, ',')
		if !ok {
			rest, ok = cutMark(after, '}')
			return ok && rest == ""
		}
	}
	return false
}

func (r *flatReader) columnOf(member int, key string) int {
	if member == len(r.order) {
		r.order = append(r.order, flatKey{})
	} else if r.order[member].name == key {
		return r.order[member].column
	}
	column, wanted := r.positions[r.key(key)]
	if !wanted {
		column = -1
	}
	r.order[member] = flatKey{strings.Clone(key), column}
	return column
}

// store adds the row that split found, and reports whether every value fits its column.
func (r *flatReader) store(rows *lines.Rows) (clean bool) {
	row := rows.Next()
	clean = true
	for i := range r.columns {
		c, column := &r.columns[i], rows.Cols[i]
		if !c.seen {
			column.Set(row, nil)
		} else if c.set == nil || c.kind != c.direct || !c.set(column, row, c.text) {
			value, fits := c.read(json.Value{Kind: c.kind, Text: c.text})
			column.Set(row, value)
			clean = clean && fits
		}
	}
	return clean
}

// cutMark drops a mark from the start of text, with the spaces after it.
func cutMark(text string, mark byte) (rest string, ok bool) {
	if text == "" || text[0] != mark {
		return text, false
	}
	for rest = text[1:]; rest != "" && rest[0] == ' '; {
		rest = rest[1:]
	}
	return rest, true
}

func cutString(text string) (content, rest string, ok bool) {
	if text == "" || text[0] != '"' {
		return "", "", false
	}
	for i := 1; i < len(text) && text[i] >= ' ' && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

func cutScalar(text string) (kind json.Kind, spelled, rest string, ok bool) {
	spelled, rest, ok = cutString(text)
	if ok {
		return json.String, spelled, rest, true
	}
	end := 0
	for end < len(text) && text[end] != ',' && text[end] != '}' {
		end++
	}

	spelled, rest = text[:end], text[end:]
	switch spelled {
	case "null":
		return json.Null, "", rest, true
	case "true", "false":
		return json.Boolean, spelled, rest, true
	}
	digits := strings.TrimPrefix(spelled, "-")
	_, scale, ok := codec.ShortNumber(spelled)
	kind = json.Integer
	if scale > 0 {
		kind = json.Float
	}
	return kind, spelled, rest, ok && digits != "" && !codec.HasLeadingZero(digits)
}

package datafile

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Partitioning spells the values of a table's partition columns for the log, and reads them back.
type Partitioning struct {
	Columns []types.Field
	Stored  []string // their names in the log
	env     plan.Env
	known   map[string][]any // by key, so that the files of a partition share their values
}

// NewPartitioning returns one for a single goroutine to parse with. Any may spell with it.
func NewPartitioning(d *definition.Definition, env plan.Env) *Partitioning {
	p := &Partitioning{env: env, known: map[string][]any{}}
	p.env.Mode = plan.ANSI
	stored := format.StoredField{Parts: d.Mapping()}
	for _, c := range d.PartitionColumns() {
		p.Columns = append(p.Columns, d.Fields()[c])
		p.Stored = append(p.Stored, cmp.Or(stored.Part(c).Name, d.Fields()[c].Name))
	}
	return p
}

// text returns the value of the column at a level, which is empty for NULL.
func (p *Partitioning) text(logged txlog.PartitionValues, level int) string {
	value, isLogged := logged[p.Stored[level]]
	if !isLogged {
		for name, other := range logged {
			if strings.EqualFold(name, p.Stored[level]) {
				value = other
			}
		}
	}
	if value == nil {
		return ""
	}
	return *value
}

// Parse returns the boxed values of a file.
func (p *Partitioning) Parse(file *txlog.Add) ([]any, error) {
	var key []byte
	for level := range p.Columns {
		key = append(append(key, p.text(file.PartitionValues, level)...), 0xff) // which no text of JSON's has
	}
	if values, isKnown := p.known[string(key)]; isKnown {
		return values, nil
	}

	values := make([]any, len(p.Columns))
	for level, column := range p.Columns {
		text := p.text(file.PartitionValues, level)
		if text == "" {
			continue
		}
		value, err := cast.Value(text, types.String, column.Type, p.env)
		if err != nil {
			return nil, sqlerr.New("DELTA_PARTITION_COLUMN_CAST_FAILED",
				"The log gives the file %s the value %q for `%s`, which is %s.",
				txlog.PathOf(file.Path), text, column.Name, column.Type.SQL())
		}
		values[level] = value
	}
	p.known[string(key)] = values
	return values, nil
}

// spell returns boxed values as text, which is empty for NULL. The empty string is NULL too, as the protocol has it.
func (p *Partitioning) spell(values []any) []string {
	texts := make([]string, len(values))
	for level, value := range values {
		switch t := p.Columns[level].Type; {
		case value == nil:
		case t.Kind == types.TimestampKind:
			texts[level] = time.UnixMicro(value.(int64)).UTC().Format("2006-01-02T15:04:05.000000Z")
		default:
			texts[level] = cast.Text(value, t, p.env)
		}
	}
	return texts
}

// KeyOf returns what is equal for the boxed values of one partition. Its inverse is textsOf.
func (p *Partitioning) KeyOf(values []any) string {
	return strings.Join(slice.Map(p.spell(values), strconv.Quote), "\n")
}

func textsOf(key string) (texts []string) {
	for line := range strings.Lines(key) {
		text, _ := strconv.Unquote(strings.TrimSuffix(line, "\n")) // KeyOf has quoted it
		texts = append(texts, text)
	}
	return texts
}

// longestName is what file systems allow. A file need not lie in the folder of its partition.
const longestName = 255

// locate returns the values that the log is to have for a partition, and its folder.
func (p *Partitioning) locate(texts []string) (txlog.PartitionValues, string, error) {
	logged := txlog.PartitionValues{}
	var folders listing.Partition
	for level, text := range texts {
		column := p.Columns[level]
		var value *string
		switch {
		case !utf8.ValidString(text):
			return nil, "", sqlerr.NotImplemented("values of the partition column `%s` that are not UTF-8", column.Name)
		case text != "":
			value = &text
		case !column.Nullable:
			return nil, "", nullViolation(column.Name)
		}
		logged[p.Stored[level]] = value
		folder := listing.PartitionValue{Column: p.Stored[level], Value: value}
		if len(folder.Folder()) <= longestName {
			folders = append(folders, folder)
		}
	}
	return logged, folders.String(), nil
}

// Padded returns boxed values as they are compared, with each CHAR at its full length.
func (p *Partitioning) Padded(values []any) []any {
	padded := make([]any, len(values))
	for level, value := range values {
		padded[level] = cast.Pad(value, p.Columns[level].Type)
	}
	return padded
}

// Logged returns the values that the log is to have for some boxed ones.
func (p *Partitioning) Logged(values []any) (txlog.PartitionValues, error) {
	logged, _, err := p.locate(p.spell(p.Padded(values)))
	return logged, err
}

// FolderOf returns the folder in which a file belongs, within its table's.
func (p *Partitioning) FolderOf(file *txlog.Add) (string, error) {
	texts := make([]string, len(p.Columns))
	for level := range texts {
		texts[level] = p.text(file.PartitionValues, level)
	}
	_, folder, err := p.locate(texts)
	return folder, err
}

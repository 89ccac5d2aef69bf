package hive

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/types"
)

// register implements table.Register.
type register struct {
	client
	table    storedTable
	provider string
	columns  []catalog.Column
}

// unlimited is the most partitions to return.
const unlimited int16 = -1

func (r register) Names(ctx context.Context) ([]string, error) {
	return r.names(ctx, "get_partition_names", thrift.Record{1: r.table.database, 2: r.table.name, 3: unlimited})
}

func (r register) Named(ctx context.Context, names []string) (all []table.Registered, _ error) {
	for some := range slices.Chunk(names, batch) {
		arguments := thrift.Record{1: r.table.database, 2: r.table.name, 3: some}
		result, err := r.call(ctx, "get_partitions_by_names", arguments)
		if err != nil {
			return nil, explain(err)
		}
		all = append(all, slice.Map(result.Records(0), r.partitionOf)...)
	}
	return all, nil
}

// Filtered takes a refusal for a filter that the server cannot use. Which it can depends on its database.
func (r register) Filtered(ctx context.Context, filter source.Predicate) ([]table.Registered, bool, error) {
	text := r.spell(filter)
	if text == "" {
		return nil, false, nil
	}
	arguments := thrift.Record{1: r.table.database, 2: r.table.name, 3: text, 4: unlimited}
	result, err := r.call(ctx, "get_partitions_by_filter", arguments)
	if _, isRefused := errors.AsType[exception](err); isRefused {
		return nil, false, nil
	}
	return slice.Map(result.Records(0), r.partitionOf), true, explain(err)
}

func (r register) partitionOf(record thrift.Record) table.Registered {
	d := descriptorOf(record.Record(6))
	p := table.Registered{Values: record.Texts(1), Location: d.location}
	p.Format, p.Options, p.Err = r.table.formatOf(d, r.provider)
	if r.provider == "" || r.provider == Type {
		p.Options = formats.HiveOptions(p.Format, p.Options, r.table.parameters)
	}
	return p
}

// mostValues keeps a filter within what the server's parser and database take.
const mostValues = 100

// spell returns a filter in the metastore's language that is no stricter than a predicate, or "".
// It never orders strings, since the server would do so by its database's collation, and might leave partitions out.
func (r register) spell(p source.Predicate) string {
	switch {
	case p.Op == source.And:
		return joined(slice.Keep(slice.Map(p.Terms, r.spell), func(term string) bool { return term != "" }), " and ")
	case p.Op == source.Or:
		return anyOf(slice.Map(p.Terms, r.spell))
	case p.Op == source.In:
		return anyOf(slice.Map(p.Values, func(value any) string { return r.comparison(p.Column, "=", value) }))
	case p.Op != source.Between:
		return ""
	case p.Min == p.Max:
		return r.comparison(p.Column, "=", p.Min)
	default:
		ends := []string{r.comparison(p.Column, ">=", p.Min), r.comparison(p.Column, "<=", p.Max)}
		return joined(slice.Keep(ends, func(end string) bool { return end != "" }), " and ")
	}
}

func anyOf(terms []string) string {
	if slices.Contains(terms, "") || len(terms) > mostValues {
		return ""
	}
	return joined(terms, " or ")
}

func joined(terms []string, operator string) string {
	if len(terms) < 2 {
		return strings.Join(terms, "")
	}
	return "(" + strings.Join(terms, operator) + ")"
}

// The language has no escapes.
var (
	plainName  = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	plainValue = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)
)

func (r register) comparison(c int, operator string, value any) string {
	level := c - (len(r.columns) - len(r.table.partitionKeys))
	if value == nil || level < 0 || c >= len(r.columns) {
		return ""
	}
	name, t := r.table.partitionKeys[level].Text(1), r.columns[c].Type.Type
	text, _ := value.(string)
	switch {
	case !plainName.MatchString(name):
		return ""
	case t.IsIntegral():
		return fmt.Sprintf("%s %s %d", name, operator, value)
	case t.Equal(types.String) && operator == "=" && plainValue.MatchString(text):
		return fmt.Sprintf("%s = %q", name, text)
	default:
		return ""
	}
}

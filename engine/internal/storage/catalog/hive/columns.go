package hive

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/hive/thrift"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const schemaKey = "spark.sql.sources.schema"

// allColumns returns a table's columns, with so many that partition it at their end. Spark's own record of them has
// their letter case and the types that Hive lacks. For a table of Hive's it counts only while it agrees with Hive's.
func (t storedTable) allColumns(format string, isHives bool) (_ []catalog.Column, partitioned int, _ error) {
	sparks, err := t.sparksColumns()
	if err != nil {
		return nil, 0, err
	}
	if sparks != nil && !isHives {
		partitionedBy := t.numbered(schemaKey+".numPartCols", schemaKey+".partCol.")
		return withLast(sparks, partitionedBy), len(partitionedBy), nil
	}

	hives, err := columnsOf(slices.Concat(t.columns, t.partitionKeys))
	if err != nil {
		return nil, 0, err
	}
	for i := 0; i < len(t.columns) && format == serde.OpenCSV; i++ {
		hives[i].Type.Type = types.String
	}
	sparks = withLast(sparks, catalog.ColumnNames(hives[len(t.columns):]))
	if slices.EqualFunc(sparks, hives, areAlike) {
		return sparks, len(t.partitionKeys), nil
	}
	return hives, len(t.partitionKeys), nil
}

func areAlike(a, b catalog.Column) bool {
	spelled := func(c catalog.Column) string { return c.Name + " " + coerce.Unbounded(c.Type.Type).String() }
	return strings.EqualFold(spelled(a), spelled(b))
}

// withLast moves the columns of some names to the end, in that order.
func withLast(columns []catalog.Column, names []string) []catalog.Column {
	for _, name := range names {
		if at := catalog.FindColumn(columns, name); at >= 0 {
			columns = slices.Concat(columns[:at], columns[at+1:], columns[at:at+1])
		}
	}
	return columns
}

// fieldName matches that of a struct's field, which Hive does not quote.
var fieldName = regexp.MustCompile("([<,])([^<>,:`()]+):")

func columnsOf(fields []thrift.Record) ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(fields))
	for i, field := range fields {
		t, err := syntax.DataType(fieldName.ReplaceAllString(field.Text(2), "$1`$2`:"))
		if err != nil {
			return nil, sqlerr.NotImplemented("Hive's type %s, which the column `%s` has", field.Text(2), field.Text(1))
		}
		columns[i] = catalog.Column{Name: field.Text(1), Type: catalog.Type{Type: t}, Comment: field.Text(3)}
	}
	return columns, nil
}

// sparksColumns returns those that Spark has recorded, or nil.
func (t storedTable) sparksColumns() ([]catalog.Column, error) {
	text := t.parameters[schemaKey] + strings.Join(t.numbered(schemaKey+".numParts", schemaKey+".part."), "")
	if text == "" {
		return nil, nil
	}
	var defaults struct {
		Fields []struct {
			Metadata struct {
				Current string `json:"CURRENT_DEFAULT"`
				Missing string `json:"EXISTS_DEFAULT"`
			}
		}
	}
	fields, err := definition.ParseSparkSchema(text)
	if err == nil {
		err = json.Unmarshal([]byte(text), &defaults)
	}
	if err != nil {
		return nil, sqlerr.New("INSUFFICIENT_TABLE_PROPERTY",
			"The columns that Spark has recorded for %s.%s cannot be read: %v.", t.database, t.name, err)
	}
	columns := catalog.Columns(fields)
	for i, field := range defaults.Fields {
		columns[i].Default, columns[i].Missing = field.Metadata.Current, field.Metadata.Missing
	}
	return columns, nil
}

// numbered returns a list that Spark spreads over parameters: one has its length, and the others end in a position.
func (t storedTable) numbered(lengthKey, prefix string) (list []string) {
	length, _ := strconv.Atoi(t.parameters[lengthKey]) // there need be no list
	for i := range min(length, len(t.parameters)) {
		list = append(list, t.parameters[fmt.Sprint(prefix, i)])
	}
	return list
}

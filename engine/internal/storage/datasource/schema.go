package datasource

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// declareSchema takes the columns from the option of read_files that lists them.
func (s *Source) declareSchema(o *codec.Options) error {
	written, given := o.Lookup("schema")
	if !given {
		return nil
	}
	row, err := syntax.Schema(written)
	if err != nil || len(row.Fields) == 0 {
		o.Refuse("schema", written, "a list of columns such as 'id INT, name STRING'")
		return o.Err()
	}
	for _, column := range row.Fields {
		if files.FindField(s.Schema, column.Name) >= 0 {
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "The option schema lists `%s` twice.", column.Name)
		}
		s.Schema = append(s.Schema, types.Field{Name: column.Name, Type: coerce.Unbounded(column.Type), Nullable: true})
	}
	s.declared = s.Schema
	return nil
}

// Infer sets the schema from the files, unless it is given, and adds the columns that their folders name.
func (s *Source) Infer() error {
	format, err := s.format()
	if err != nil {
		return err
	}
	listed, err := s.List()
	if err != nil {
		return err
	}
	s.inferredFrom = listed
	if s.Schema == nil && len(listed) > 0 {
		if s.Schema, err = format.Infer(listed); err != nil {
			return err
		}
	}
	if len(s.Schema) == 0 {
		if !s.mayHaveNoColumns() {
			return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "Nothing at %s says what its columns are.", s.Path).WithHint("List the columns, or check the path.")
		}
		s.Warn(s.Path + " is empty, and so has no columns.")
	}
	s.Schema = slices.Clone(s.Schema)
	for _, column := range s.partitionColumns(listed) {
		if at := files.FindField(s.Schema, column.Name); at >= 0 {
			column = s.Schema[at]
			s.Schema = slices.Delete(s.Schema, at, at+1)
		}
		s.Schema = append(s.Schema, column)
		s.Partitioned++
	}
	if s.declared != nil {
		return s.checkTypes(format)
	}
	return nil
}

var longNumber = types.Decimal(types.MaxPrecision, 0)

// partitionColumns gives each level of folders the narrowest type that reads all its values.
func (s *Source) partitionColumns(listed []files.File) []types.Field {
	var deepest files.Partition
	for _, f := range listed {
		if len(f.Partition) > len(deepest) {
			deepest = f.Partition
		}
	}
	columns := make([]types.Field, len(deepest))
	for level := range columns {
		candidates, digits := []*types.Type{types.Int, types.Long, longNumber, types.Double, types.Date, types.Timestamp, types.String}, 0
		for _, f := range listed {
			if level < len(f.Partition) && f.Partition[level].Value != nil {
				text := *f.Partition[level].Value
				digits = max(digits, len(strings.TrimLeft(text, "-0")))
				candidates = slices.DeleteFunc(candidates, func(t *types.Type) bool { return !s.spells(text, t) })
			}
		}
		columns[level] = types.Field{Name: deepest[level].Column, Type: candidates[0], Nullable: true}
		if candidates[0] == longNumber {
			columns[level].Type = types.Decimal(digits, 0)
		}
	}
	return columns
}

// spells reports whether the name of a folder holds a value of type t.
func (s *Source) spells(text string, t *types.Type) bool {
	env := s.Env
	env.Mode = plan.Try
	value, _ := cast.Value(text, types.String, t, env) // TRY mode gives NULL for an error
	if value == nil {
		return false
	}
	// A cast also takes 2024-01 for a date, drops the time from a timestamp, and rounds a decimal.
	// Spark lets it read 007, 1.10 and 5d as numbers; FROM 'path' does not.
	strict := s.detecting || t.IsDatetime() || t == longNumber
	again := cast.Text(value, t, env)
	return !strict || again == text || t == types.Double && again == text+".0"
}

package folder

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// infer completes the definition from the files.
func (t *Table) infer(ctx context.Context) (err error) {
	if err := source.CheckLatest(t.def.Options, "kept as plain files"); err != nil {
		return err
	}
	list := t.detect
	if !t.detecting {
		if _, err := t.format(ctx); err != nil { // which matters more than a mistake in the path
			return err
		}
		list = t.List
	}
	t.inferredFrom, err = list(ctx)
	if err != nil {
		return err
	}
	for i, f := range t.inferredFrom {
		t.inferredFrom[i].File = f.Remembering()
	}
	return t.inferColumns(ctx, t.inferredFrom)
}

// inferColumns sets the schema from some files, unless it is given, and adds the columns that their folders name.
func (t *Table) inferColumns(ctx context.Context, listed []listing.File) error {
	f, err := t.format(ctx)
	if err != nil {
		return err
	}
	schema := slices.Clone(t.def.Schema)
	if schema == nil && (len(listed) > 0 || t.def.Format == "text") { // whose one column needs no file
		inferred, err := f.Infer(t.filesToInfer(listed))
		if err != nil {
			return err
		}
		schema = slices.Clone(inferred)
	}
	adjusted := t.adjustments(t.options())
	schema, err = adjusted.apply(schema, t.declared != nil)
	if err != nil {
		return err
	}
	if len(schema) == 0 {
		if !t.mayHaveNoColumns() {
			return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "Nothing at %s says what its columns are.", t.def.Location).
				WithHint("List the columns, or check the path.")
		}
		t.host.Warn(t.def.Location + " is empty, and so has no columns.")
	}
	for _, column := range t.partitionColumns(listed) {
		if at := types.FindField(schema, column.Name); at >= 0 {
			column = schema[at]
			schema = slices.Delete(schema, at, at+1)
		}
		schema = append(schema, column)
		t.def.Partitioned++
	}
	t.def.Schema = schema
	if t.declared != nil || adjusted.hints != nil {
		return t.checkTypes(f)
	}
	return nil
}

var longNumber = types.Decimal(types.MaxPrecision, 0)

// partitionTypes are those that the names of folders may have, the narrowest first.
var partitionTypes = []*types.Type{
	types.Int, types.Long, longNumber, types.Double, types.Date, types.Timestamp, types.String,
}

// partitionColumns gives each level of folders the narrowest type that reads all its values.
func (t *Table) partitionColumns(listed []listing.File) []types.Field {
	var deepest listing.Partition
	for _, f := range listed {
		if len(f.Partition) > len(deepest) {
			deepest = f.Partition
		}
	}
	columns := make([]types.Field, len(deepest))
	for level := range columns {
		candidates := slices.Clone(partitionTypes)
		if t.host.TextPartitions {
			candidates = []*types.Type{types.String}
		}
		digits := 0
		for _, f := range listed {
			if level < len(f.Partition) && f.Partition[level].Value != nil {
				text := *f.Partition[level].Value
				digits = max(digits, len(strings.TrimLeft(text, "-0")))
				candidates = slices.DeleteFunc(candidates, func(c *types.Type) bool { return !t.spells(text, c) })
			}
		}
		columns[level] = types.Field{Name: deepest[level].Column, Type: candidates[0], Nullable: true}
		if candidates[0] == longNumber {
			columns[level].Type = types.Decimal(digits, 0)
		}
	}
	return columns
}

// spells reports whether the name of a folder holds a value of some type.
func (t *Table) spells(text string, candidate *types.Type) bool {
	env := t.env(plan.Try)
	value, _ := cast.Value(text, types.String, candidate, env) // TRY mode gives NULL for an error
	if value == nil {
		return false
	}
	// A cast also takes 2024-01 for a date, drops the time from a timestamp, and rounds a decimal.
	// Spark lets it read 007, 1.10 and 5d as numbers; FROM 'path' does not.
	strict := t.detecting || candidate.IsDatetime() || candidate == longNumber
	again := cast.Text(value, candidate, env)
	return !strict || again == text || candidate == types.Double && again == text+".0"
}

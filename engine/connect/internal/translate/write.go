package translate

import (
	"cmp"
	"maps"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
)

var saveModes = map[pb.Write_Mode]statement.SaveMode{
	pb.Write_APPEND: statement.Append, pb.Write_OVERWRITE: statement.Overwrite, pb.Write_IGNORE: statement.Ignore,
}

// write is DataFrame.write.
func (t *Translator) write(c *pb.Write) {
	s := &statement.Save{
		Mode:          cmp.Or(saveModes[c.Mode], statement.ErrorIfExists),
		Storage:       statement.Storage{Format: formatName(c.GetFormat()), Options: maps.Clone(c.Options)},
		PartitionedBy: c.PartitionBy,
		Buckets:       bucketsOf(c),
		ClusterBy:     slice.Map(c.ClusterBy, tableName),
	}
	if c.Path != nil {
		if _, isGiven := takeOption(s.Storage.Options, "path"); isGiven {
			reject("_LEGACY_ERROR_TEMP_1307", "Give either the option path or the path of save(), not both.")
		}
		checkPath(*c.Path)
		s.Storage.Location = *c.Path
	}
	if c.Table != nil {
		s.Table = tableName(c.Table.Name)
		s.Method = statement.SaveAsTable
	}
	if c.Table.GetMethod() == pb.Write_Table_INSERT_INTO {
		s.Method = statement.InsertInto
	}
	s.Query = t.relation(c.Input)
	t.run(s)
}

const mostBuckets = 100_000

func bucketsOf(c *pb.Write) *statement.Buckets {
	switch {
	case c.Buckets == nil && len(c.SortBy) > 0:
		reject("SORT_BY_WITHOUT_BUCKETING", "sortBy goes only with bucketBy.")
	case c.Buckets == nil:
		return nil
	}
	return &statement.Buckets{Count: bucketCount(c.Buckets.Count), Columns: c.Buckets.Columns, SortedBy: c.SortBy}
}

func bucketCount(count int32) int {
	if count < 1 || count > mostBuckets {
		reject("INVALID_BUCKET_COUNT", "A table has from 1 to %d buckets, not %d.", mostBuckets, count)
	}
	return int(count)
}

var writeToModes = map[pb.WriteTo_Mode]statement.SaveMode{
	pb.WriteTo_CREATE:               statement.ErrorIfExists,
	pb.WriteTo_REPLACE:              statement.Replace,
	pb.WriteTo_CREATE_OR_REPLACE:    statement.CreateOrReplace,
	pb.WriteTo_APPEND:               statement.Append,
	pb.WriteTo_OVERWRITE:            statement.Overwrite,
	pb.WriteTo_OVERWRITE_PARTITIONS: statement.Overwrite,
}

// writeTo is DataFrame.writeTo.
func (t *Translator) writeTo(c *pb.WriteTo) {
	s := &statement.Save{
		Method:     statement.WriteTo,
		Mode:       writeToModes[c.Mode],
		Table:      tableName(c.Table),
		Storage:    statement.Storage{Options: maps.Collect(maps.All(c.Options))},
		ClusterBy:  slice.Map(c.ClusterBy, tableName),
		Properties: maps.Clone(c.Properties),
	}
	// Spark keeps these names of properties for clauses.
	provider, _ := takeOption(s.Properties, "provider")
	s.Storage.Format = formatName(cmp.Or(c.GetFormat(), provider))
	s.Storage.Location, _ = takeOption(s.Properties, "location")
	s.Comment, _ = takeOption(s.Properties, "comment")
	for _, e := range t.exprs(c.PartitionBy) {
		addPartitioning(s, e)
	}

	switch {
	case s.Mode == "":
		invalid("The write has no mode.")
	case c.Mode == pb.WriteTo_OVERWRITE:
		condition := ofTable(t.expr(c.OverwriteWhere))
		s.ReplaceWhere = &statement.Expression{Expr: condition, Text: plan.AsWritten(condition)}
	case c.Mode == pb.WriteTo_OVERWRITE_PARTITIONS:
		takeOption(s.Storage.Options, "partitionOverwriteMode")
		s.Storage.Options["partitionOverwriteMode"] = "dynamic"
	}
	s.Query = t.relation(c.Input)
	t.run(s)
}

// addPartitioning takes a column, or bucket(count, column).
func addPartitioning(s *statement.Save, e plan.Expr) {
	if name, ok := e.(*plan.Name); ok && len(name.Parts) == 1 {
		s.PartitionedBy = append(s.PartitionedBy, name.Parts[0])
		return
	}
	call, ok := e.(*plan.UnresolvedCall)
	if ok && call.Name[0] == "bucket" && len(call.Args) == 2 && s.Buckets == nil {
		literal, isLiteral := call.Args[0].(*plan.Literal)
		name, isName := call.Args[1].(*plan.Name)
		if isLiteral && isName && len(name.Parts) == 1 {
			count, _ := literal.Value.(int32)
			s.Buckets = &statement.Buckets{Count: bucketCount(count), Columns: name.Parts}
			return
		}
	}
	refuse("partitioning by %s", plan.SQL(e))
}

// ofTable has df["name"] in a condition stand for the table's column of that name.
func ofTable(condition plan.Expr) plan.Expr {
	return tree.Up(condition, func(e plan.Expr) plan.Expr {
		if name, ok := e.(*plan.Name); ok {
			return &plan.Name{Origin: name.Origin, Parts: name.Parts}
		}
		return e
	})
}

package parser

import (
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
)

func (b *builder) alteration(tree g.IAlterationContext) statement.Statement {
	switch t := tree.(type) {
	case *g.AlterDatabaseContext:
		s := &statement.AlterDatabase{Database: b.name(t.QualifiedName())}
		switch {
		case t.DefaultCollation() != nil:
			b.defaultCollation(t.DefaultCollation())
		case t.Location() != nil:
			s.Location = b.String(t.Location().Text())
		case t.UNSET() != nil:
			s.Unset = b.propertyKeys(t.Properties())
		default:
			s.Set = b.properties(t.Properties())
		}
		return s
	case *g.AlterViewQueryContext:
		return &statement.AlterViewQuery{
			View:  b.name(t.QualifiedName()),
			Query: b.query(t.Query()),
			Text:  b.Original(t.Query()),
		}
	default:
		return b.alterRelation(tree.(*g.AlterRelationContext))
	}
}

func (b *builder) alterRelation(t *g.AlterRelationContext) statement.Statement {
	table := b.name(t.QualifiedName())
	_, renames := t.Change().(*g.RenamePartitionContext)
	if _, moves := t.Change().(*g.SetLocationContext); !renames && !moves && t.PartitionSpec() != nil {
		b.NotImplemented(t, "altering a single partition")
	}

	if _, recovers := t.Change().(*g.RecoverPartitionsContext); recovers {
		return &statement.RepairTable{Table: table}
	}
	return &statement.AlterTable{Table: table, IsView: t.VIEW() != nil, Change: b.change(t.Change(), t.PartitionSpec())}
}

func (b *builder) change(tree g.IChangeContext, partition g.IPartitionSpecContext) statement.Change {
	switch t := tree.(type) {
	case *g.RenamePartitionContext:
		if partition == nil {
			b.Unexpected(t.PartitionSpec().GetStart())
		}
		return statement.RenamePartition{From: b.partition(partition), To: b.partition(t.PartitionSpec())}
	case *g.RenameRelationContext:
		return statement.Rename{To: b.name(t.QualifiedName())}
	case *g.SetPropertiesContext:
		return statement.SetProperties{Properties: b.properties(t.Properties())}
	case *g.UnsetPropertiesContext:
		return statement.UnsetProperties{Keys: b.propertyKeys(t.Properties()), IfExists: t.IfExists() != nil}
	case *g.AddColumnsContext:
		columns := syntax.Each(t.AllAddedColumn(), b.addedColumn)
		if t.REPLACE() != nil {
			return statement.ReplaceColumns{Columns: columns}
		}
		return statement.AddColumns{Columns: columns}
	case *g.RenameColumnContext:
		return statement.RenameColumn{Column: b.name(t.QualifiedName()), To: b.Label(t.Label())}
	case *g.DropColumnsContext:
		return statement.DropColumns{Columns: syntax.Each(t.AllQualifiedName(), b.name), IfExists: t.IfExists() != nil}
	case *g.AddConstraintContext:
		return statement.AddConstraint{Constraint: b.constraint(t.TableConstraint())}
	case *g.DropConstraintContext:
		return statement.DropConstraint{Name: b.Name(t.Name()), IfExists: t.IfExists() != nil}
	case *g.SetClusteringContext:
		return statement.SetClustering{Columns: b.clustering(t.Clustering())}
	case *g.AlterColumnsContext:
		return statement.AlterColumns{Columns: syntax.Each(t.AllColumnChange(), b.columnChange)}
	case *g.RedefineColumnContext:
		return statement.AlterColumns{Columns: []statement.ColumnChange{b.redefinedColumn(t)}}
	case *g.AddPartitionsContext:
		return b.addedPartitions(t)
	case *g.DropPartitionsContext:
		return statement.DropPartitions{
			Partitions: syntax.Each(t.AllPartitionSpec(), b.partition),
			IfExists:   t.IfExists() != nil,
		}
	case *g.SetLocationContext:
		return statement.SetLocation{Partition: b.partition(partition), Location: b.String(t.Location().Text())}
	case *g.SetOptionsContext:
		return statement.SetOptions{Options: b.properties(t.Properties())}
	case *g.SetSchemaBindingContext:
		return statement.SetSchemaMode{Mode: b.schemaMode(t.SchemaBinding())}
	default:
		b.NotImplemented(t, "ALTER TABLE ... %s", b.firstWords(t, t.(*g.OtherChangeContext).Remainder()))
		return nil
	}
}

func (b *builder) addedPartitions(t *g.AddPartitionsContext) statement.Change {
	c := statement.AddPartitions{Locations: map[int]string{}, IfNotExists: t.IfNotExists() != nil}
	for _, child := range t.GetChildren() {
		switch child := child.(type) {
		case g.IPartitionSpecContext:
			c.Partitions = append(c.Partitions, b.partition(child))
		case g.ILocationContext:
			c.Locations[len(c.Partitions)-1] = b.String(child.Text())
		}
	}
	return c
}

func (b *builder) addedColumn(t g.IAddedColumnContext) statement.Column {
	name := b.name(t.QualifiedName())
	if b.columnConstraints(t.AllColumnOption()) != nil {
		b.rejectTableOperation(t, "A column is added without a constraint. Add that afterwards, with ADD CONSTRAINT.")
	}
	c := b.column(name.Last(), t.DataType(), t.AllColumnOption())
	if len(name.Parts) > 1 {
		c.Parent = name.Parts[:len(name.Parts)-1]
	}
	return c
}

func (b *builder) columnChange(t g.IColumnChangeContext) statement.ColumnChange {
	c := statement.ColumnChange{Column: b.name(t.QualifiedName()), Default: b.storedExpression(t.Expression())}
	switch {
	case t.DataType() != nil:
		c.Type = b.Type(t.DataType())
	case t.Comment() != nil:
		c.Comment = new(b.Comment(t.Comment()))
	case t.NULL() != nil:
		c.Nullable = new(t.DROP() != nil)
	case t.DEFAULT() != nil:
		c.DropDefault = t.DROP() != nil
	case t.SYNC() != nil:
		c.SyncIdentity = true
	default:
		c.Position = b.position(t.ColumnPosition())
	}
	return c
}

// redefinedColumn reads Hive's CHANGE COLUMN old new type.
func (b *builder) redefinedColumn(t *g.RedefineColumnContext) statement.ColumnChange {
	name := b.name(t.QualifiedName())
	definition := t.ColumnDefinition()
	column := b.column(b.Label(definition.Label()), definition.DataType(), definition.AllColumnOption())
	if !strings.EqualFold(name.Last(), column.Name) {
		b.rejectTableOperation(t, "CHANGE COLUMN cannot rename a column. Write RENAME COLUMN.")
	}
	if isGenerated(column) || b.columnConstraints(definition.AllColumnOption()) != nil {
		b.rejectTableOperation(t, "CHANGE COLUMN cannot make a column generated, or give it a constraint.")
	}
	c := statement.ColumnChange{Column: name, Type: column.Type, Default: column.Default, Position: column.Position}
	if !column.Nullable {
		c.Nullable = new(false)
	}
	if column.Comment != "" {
		c.Comment = &column.Comment
	}
	return c
}

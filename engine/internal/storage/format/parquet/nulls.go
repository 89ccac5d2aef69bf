package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

// MarkNulls implements united.NullFinder, by the footer alone.
func (p Format) MarkNulls(f format.File, columns []types.Field) []types.Field {
	ft, err := readFooter(p.job.Context, f)
	if err != nil {
		return columns // opening the file says what is wrong
	}
	return ft.markFields(ft.manifest.Fields, columns)
}

func (ft *footer) markFields(stored []pqarrow.SchemaField, fields []types.Field) []types.Field {
	marked := slices.Clone(fields)
	for i := range marked {
		marked[i].Type = ft.markNulls(&stored[i], marked[i].Type)
	}
	return marked
}

func (ft *footer) markNulls(field *pqarrow.SchemaField, t *types.Type) *types.Type {
	marked := *t
	switch {
	case len(field.Children) == 0 && ft.isAllNull(field.ColIndex):
		return types.Null
	case t.Kind == types.StructKind:
		marked.Fields = ft.markFields(field.Children, t.Fields)
	case t.Kind == types.ArrayKind && !ft.isOldInnerList(field):
		marked.Elem = ft.markNulls(&field.Children[0], t.Elem)
	case t.Kind == types.MapKind:
		marked.Elem = ft.markNulls(&field.Children[0].Children[1], t.Elem)
	default:
		return t
	}
	return &marked
}

func (ft *footer) isAllNull(leaf int) bool {
	if _, ok := ft.metadata.Schema.Column(leaf).LogicalType().(schema.NullLogicalType); ok {
		return true
	}
	for _, group := range ft.metadata.RowGroups {
		if group.NumRows == 0 {
			continue
		}
		if leaf >= len(group.Columns) || group.Columns[leaf].MetaData == nil {
			return false
		}
		chunk := group.Columns[leaf].MetaData
		if chunk.Statistics == nil || chunk.Statistics.GetNullCount() != chunk.NumValues {
			return false
		}
	}
	return true
}

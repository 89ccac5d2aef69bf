package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/column"
	"matchbook/engine/types"
)

// MarkNulls implements united.NullFinder, by the footer alone.
func (p Format) MarkNulls(f format.File, columns []types.Field) []types.Field {
	ft, err := readFooter(p.job.Context, f)
	if err != nil {
		return columns // opening the file says what is wrong
	}
	marked := slices.Clone(columns)
	for i, c := range ft.columns {
		marked[i].Type = ft.markNulls(c.node, marked[i].Type)
	}
	return marked
}

func (ft *footer) markNulls(node *column.Node, t *types.Type) *types.Type {
	marked := *t
	switch {
	case node.Leaf != nil && ft.isAllNull(node.Index):
		return types.Null
	case t.Kind == types.StructKind:
		marked.Fields = slices.Clone(t.Fields)
		for i, kid := range node.Kids {
			marked.Fields[i].Type = ft.markNulls(kid, t.Fields[i].Type)
		}
	case t.Elem != nil:
		marked.Elem = ft.markNulls(node.Kids[len(node.Kids)-1], t.Elem)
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

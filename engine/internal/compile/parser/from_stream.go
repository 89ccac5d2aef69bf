package parser

import (
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/plan"
)

// streamSource reads what follows FROM STREAM.
func (b *builder) streamSource(t g.IStreamedContext, clauses g.IStreamClausesContext) plan.Node {
	var source plan.Node
	switch {
	case t.TableFunction() != nil:
		source = b.tableFunction(t.TableFunction())
	case t.Text() != nil:
		source = b.file(t.Text())
	default:
		source = b.tableName(t.TableName())
	}

	var options map[string]string
	if clauses.Properties() != nil {
		options = b.properties(clauses.Properties())
	}
	switch source := source.(type) {
	case *plan.UnresolvedRelation:
		source.IsStream, source.Options = true, options
	case *plan.UnresolvedTableFunction:
		source.IsStream, source.Options = true, options
	}
	return b.aliased(clauses.TableAlias(), b.watermarked(clauses.Watermark(), source))
}

// bareStream returns FROM STREAM name, which the grammar reads as a table and its alias. It is nil for anything else.
func (b *builder) bareStream(t *g.TableSourceContext) plan.Node {
	name, alias := t.TableName(), t.TableAlias()
	isKeyword := name.GetStart() == name.GetStop() && name.GetStart().GetTokenType() == g.SqlParserSTREAM
	if !isKeyword || t.GetChildCount() != 2 || alias == nil || alias.GetChildCount() != 1 {
		return nil
	}
	parts := b.NameParts(alias.AliasName())
	return &plan.UnresolvedRelation{Origin: b.at(alias), Name: parts, IsStream: true, MayBeAlias: len(parts) == 1}
}

// watermarked puts a WATERMARK clause, if there is one, over its source.
func (b *builder) watermarked(t g.IWatermarkContext, source plan.Node) plan.Node {
	if t == nil {
		return source
	}
	return &plan.EventTimeWatermark{
		Origin: b.at(t),
		Time:   b.namedExpression(t.NamedExpression()),
		Delay:  b.delay(t.Interval()),
		Child:  source,
	}
}

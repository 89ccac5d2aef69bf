package parser

import (
	"strconv"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
)

// from reads a FROM clause. As in Spark, a comma binds as tightly as JOIN.
func (b *builder) from(t g.IFromClauseContext) plan.Node {
	if t == nil {
		return &plan.OneRowRelation{}
	}
	var node plan.Node
	for _, relation := range t.AllRelation() {
		node = b.relation(relation, node)
	}
	if t.Pivot() != nil || t.Unpivot() != nil {
		if t.LateralView(0) != nil {
			b.Reject(t, "NOT_ALLOWED_IN_FROM.LATERAL_WITH_PIVOT",
				"LATERAL VIEW cannot share a FROM clause with PIVOT or UNPIVOT.")
		}
		return b.reshape(t.Pivot(), t.Unpivot(), node)
	}
	return b.lateralViews(t.AllLateralView(), node)
}

// relation reads one item of a FROM clause, joined to the items before it if left is not nil.
func (b *builder) relation(t g.IRelationContext, left plan.Node) plan.Node {
	node := b.source(t.Source())
	switch {
	case left == nil:
	case t.LATERAL() != nil:
		b.checkLateral(t.Source())
		node = &plan.UnresolvedJoin{Origin: b.at(t), Kind: plan.Inner, Left: left, Right: node, Lateral: true}
	default:
		node = &plan.Join{Origin: b.at(t), Kind: plan.Inner, Left: left, Right: node}
	}
	for _, suffix := range t.AllRelationSuffix() {
		if join := suffix.Join(); join != nil {
			node = b.join(join, node)
		} else {
			node = b.reshape(suffix.Pivot(), suffix.Unpivot(), node)
		}
	}
	return node
}

func (b *builder) checkLateral(source g.ISourceContext) {
	switch source.(type) {
	case *g.QuerySourceContext, *g.FunctionSourceContext:
	default:
		b.Reject(source, "INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
			"Only a subquery or a table function can be LATERAL.")
	}
}

func joinKind(t g.IJoinKindContext) plan.JoinType {
	switch {
	case t == nil || t.INNER() != nil:
		return plan.Inner
	case t.CROSS() != nil:
		return plan.Cross
	case t.SEMI() != nil:
		return plan.LeftSemi
	case t.ANTI() != nil:
		return plan.LeftAnti
	case t.LEFT() != nil:
		return plan.LeftOuter
	case t.RIGHT() != nil:
		return plan.RightOuter
	default:
		return plan.FullOuter
	}
}

func (b *builder) join(t g.IJoinContext, left plan.Node) plan.Node {
	j := &plan.UnresolvedJoin{
		Origin:  b.at(t),
		Kind:    joinKind(t.JoinKind()),
		Left:    left,
		Right:   b.source(t.Source()),
		Cond:    b.expression(t.Expression()),
		Using:   b.NameList(t.NameList()),
		Natural: t.NATURAL() != nil,
		Lateral: t.LATERAL() != nil,
	}
	if j.Lateral {
		b.checkLateral(t.Source())
	}
	switch {
	case j.Natural && (j.Lateral || j.Kind == plan.Cross):
		b.Reject(t, "INCOMPATIBLE_JOIN_TYPES", "A NATURAL join cannot also be LATERAL or CROSS.")
	case j.Lateral && j.Using != nil:
		b.Reject(t, "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "A LATERAL join takes ON, not USING.")
	case j.Lateral && j.Kind != plan.Inner && j.Kind != plan.Cross && j.Kind != plan.LeftOuter:
		b.Reject(t, "INVALID_LATERAL_JOIN_TYPE", "A LATERAL join must be INNER, CROSS or LEFT OUTER.")
	case !j.Natural && !j.Lateral && j.Using == nil:
		return &plan.Join{Origin: j.Origin, Kind: j.Kind, Left: j.Left, Right: j.Right, Cond: j.Cond}
	}
	return j
}

func (b *builder) source(tree g.ISourceContext) plan.Node {
	switch t := tree.(type) {
	case *g.ValuesSourceContext:
		return b.inlineTable(t.InlineTable())
	case *g.StreamSourceContext:
		return b.streamSource(t.Streamed(), t.StreamClauses())
	case *g.BracketedStreamSourceContext:
		return b.streamSource(t.Streamed(), t.StreamClauses())
	case *g.FunctionSourceContext:
		return b.aliased(t.TableAlias(), b.watermarked(t.Watermark(), b.tableFunction(t.TableFunction())))
	case *g.FileSourceContext:
		file := b.file(t.Text())
		file.AsOf = b.timeTravel(t.TimeTravel(), t.VersionSuffix())
		return b.watermarked(t.Watermark(), b.sample(t.Sample(), b.aliased(t.TableAlias(), file)))
	case *g.ReportSourceContext:
		return b.aliased(t.TableAlias(), b.tableReport(t.TableReport()))
	case *g.TableSourceContext:
		return b.tableSource(t)
	case *g.QuerySourceContext:
		node := b.sample(t.Sample(), b.query(t.Query()))
		if t.TableAlias() == nil {
			node = &plan.SubqueryAlias{Origin: b.at(t), Name: []string{plan.AnonymousSubquery}, Child: node}
		}
		return b.watermarked(t.Watermark(), b.aliased(t.TableAlias(), node))
	default:
		nested := tree.(*g.NestedSourceContext)
		node := b.sample(nested.Sample(), b.relation(nested.Relation(), nil))
		return b.aliased(nested.TableAlias(), b.watermarked(nested.Watermark(), node))
	}
}

func (b *builder) tableSource(t *g.TableSourceContext) plan.Node {
	if stream := b.bareStream(t); stream != nil {
		return stream
	}
	table := b.tableName(t.TableName())
	table.AsOf = b.timeTravel(t.TimeTravel(), t.VersionSuffix())
	if t.Properties() != nil {
		table.Options = b.properties(t.Properties())
	}
	return b.watermarked(t.Watermark(), b.sample(t.Sample(), b.aliased(t.TableAlias(), table)))
}

func (b *builder) tableName(t g.ITableNameContext) *plan.UnresolvedRelation {
	table := &plan.UnresolvedRelation{Origin: b.at(t)}
	for _, label := range t.AllLabel() {
		table.Name = append(table.Name, b.NameParts(b.Undashed(label))...)
	}
	return table
}

func (b *builder) tableFunction(t g.ITableFunctionContext) plan.Node {
	if name := b.identifierClause(t.FunctionName(), t.AllArgument()); name != nil {
		return &plan.UnresolvedRelation{Origin: b.at(t), Name: name}
	}
	return &plan.UnresolvedTableFunction{
		Origin: b.at(t),
		Name:   b.Parts(t.FunctionName().QualifiedName()),
		Args:   syntax.Each(t.AllArgument(), b.argument),
	}
}

// file reads FROM 'path'.
func (b *builder) file(t g.ITextContext) *plan.UnresolvedRelation {
	return &plan.UnresolvedRelation{Origin: b.at(t), Path: b.path(t)}
}

// path reads a path in place of a table. In double quotes that is more likely a name, quoted as other dialects do.
func (b *builder) path(t g.ITextContext) string {
	path := b.String(t)
	if path == "" || strings.HasPrefix(t.GetText(), `"`) && !strings.ContainsAny(path, "./") {
		b.Unexpected(t.GetStart())
	}
	return path
}

func (b *builder) aliased(t g.ITableAliasContext, child plan.Node) plan.Node {
	if t == nil {
		return child
	}
	return &plan.SubqueryAlias{
		Origin:  b.at(t),
		Name:    []string{b.Name(t.AliasName())},
		Columns: b.NameList(t.NameList()),
		Child:   child,
	}
}

func (b *builder) inlineTable(t g.IInlineTableContext) plan.Node {
	table := &plan.UnresolvedInlineTable{Origin: b.at(t)}
	if rows := t.VALUES_AND_ROWS(); rows != nil {
		literal := func(t syntax.Run) plan.Expr { return b.plainLiteral(t) }
		for row := range b.PlainRows(rows.GetSymbol()) {
			table.Rows = append(table.Rows, syntax.Each(row, literal))
		}
	}
	for _, row := range t.AllExpression() {
		table.Rows = append(table.Rows, rowValues(b.expression(row)))
	}
	alias := t.TableAlias()
	if alias == nil {
		return table
	}
	table.Names = b.NameList(alias.NameList())
	return &plan.SubqueryAlias{Origin: b.at(alias), Name: []string{b.Name(alias.AliasName())}, Child: table}
}

func (b *builder) sample(t g.ISampleContext, child plan.Node) plan.Node {
	if t == nil {
		return child
	}

	sample := &plan.Sample{Origin: b.at(t), Child: child}
	switch size := t.SampleSize().(type) {
	case *g.SampleRowsContext:
		return plan.Limit(b.at(t), b.expression(size.Expression()), child)
	case *g.SamplePercentContext:
		percent, err := strconv.ParseFloat(strings.TrimSuffix(strings.ToUpper(size.GetText()), "PERCENT"), 64)
		if err != nil {
			b.Unexpected(size.GetStart())
		}
		sample.Upper = percent / 100
	case *g.SampleBucketContext:
		if size.ON() != nil {
			b.Reject(size, "_LEGACY_ERROR_TEMP_0015", "TABLESAMPLE cannot choose buckets ON a column or function.")
		}
		sample.Upper = float64(b.Integer(size.Integer(0))) / float64(b.Integer(size.Integer(1)))
	case *g.SampleBytesContext:
		class := "_LEGACY_ERROR_TEMP_0016"
		if strings.ContainsAny(size.GetText(), "bBkKmMgG") {
			class = "_LEGACY_ERROR_TEMP_0015"
		}
		b.Reject(size, class, "A sample's size is given in PERCENT or ROWS.")
	default:
		b.Reject(t, "_LEGACY_ERROR_TEMP_0014", "TABLESAMPLE needs a size.")
	}

	if valid := sample.Upper >= 0 && sample.Upper <= 1; !valid {
		b.Reject(t, "_LEGACY_ERROR_TEMP_0064", "A sample takes between 0 and 100 percent of the rows.")
	}
	if t.REPEATABLE() != nil {
		sample.Seed = int64(b.Integer(t.Integer()))
		sample.Seeded = true
	}
	return sample
}

func (b *builder) lateralViews(views []g.ILateralViewContext, node plan.Node) plan.Node {
	for _, t := range views {
		generator := &plan.UnresolvedCall{
			Origin: b.at(t),
			Name:   b.Parts(t.QualifiedName()),
			Args:   b.expressions(t.Expressions()),
		}
		node = &plan.LateralView{
			Origin:    b.at(t),
			Generator: generator,
			Outer:     t.OUTER() != nil,
			Alias:     b.Name(t.Name()),
			Columns:   b.Names(t.Names()),
			Child:     node,
		}
	}
	return node
}

// reshape applies whichever of pivot and unpivot is present.
func (b *builder) reshape(pivot g.IPivotContext, unpivot g.IUnpivotContext, child plan.Node) plan.Node {
	if pivot == nil {
		return b.unpivot(unpivot, child)
	}
	if unpivot != nil {
		b.Reject(unpivot, "NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT", "PIVOT and UNPIVOT cannot be applied in one step.")
	}
	keys := []g.INameContext{pivot.Name()}
	if list := pivot.NameList(); list != nil {
		keys = list.Names().AllName()
	}
	return &plan.Pivot{
		Origin:     b.at(pivot),
		Aggregates: b.namedExpressions(pivot.GetAggregates()),
		Values:     b.namedExpressions(pivot.GetValues()),
		Keys:       syntax.Each(keys, b.unqualifiedColumn),
		Child:      child,
	}
}

func (b *builder) unpivot(t g.IUnpivotContext, child plan.Node) plan.Node {
	unpivot := &plan.Unpivot{
		Origin:       b.at(t),
		NameColumn:   b.Name(t.GetKey()),
		ValueColumns: b.NameList(t.NameList()),
		IncludeNulls: t.INCLUDE() != nil,
		Child:        child,
	}
	if value := t.GetValue(); value != nil {
		unpivot.ValueColumns = []string{b.Name(value)}
	}

	for _, written := range t.AllUnpivotGroup() {
		group := plan.UnpivotGroup{Columns: syntax.Each(written.AllQualifiedName(), b.qualifiedColumn)}
		if written.Label() != nil {
			group.Label = b.Label(written.Label())
		}
		unpivot.Groups = append(unpivot.Groups, group)
	}

	if t.AliasName() != nil {
		return &plan.SubqueryAlias{Origin: b.at(t), Name: []string{b.Name(t.AliasName())}, Child: unpivot}
	}
	return unpivot
}

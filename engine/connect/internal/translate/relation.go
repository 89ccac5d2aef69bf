package translate

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// lackingRelations names those that need Python, the JVM or a stream, by their numbers in a Relation.
var lackingRelations = map[protowire.Number]string{
	28: "mapInPandas and mapInArrow", 31: "applyInPandas and applyInArrow", 32: "cogroup", 33: streaming,
	34: streaming, 38: "table functions in Python", 39: "as-of joins", 40: "data sources in Python", 300: "MLlib",
}

const streaming = "structured streaming through DataFrames"

func (t *Translator) relation(r *pb.Relation) plan.Node {
	t.enter()
	defer t.leave()
	if r == nil {
		invalid("The plan lacks a relation.")
	}
	for _, kind := range []func(*pb.Relation) plan.Node{t.columnwise, t.rowwise, t.leaf, t.combined, t.summarized} {
		if n := kind(r); n != nil {
			id := idOf(r)
			return &plan.DataFrame{ID: id, Pinned: t.holdings.pinnedAs(t.scope, id), Child: n}
		}
	}
	panic(failure{unknown(r, "relation", lackingRelations)})
}

func idOf(r *pb.Relation) plan.FrameID {
	if r.GetCommon() == nil {
		return 0
	}
	return frameID(r.Common.Id)
}

// frameID keeps 0 free, from which clients count.
func frameID(id *int64) plan.FrameID {
	if id == nil {
		return 0
	}
	return plan.FrameID(*id + 1)
}

// leaf returns a relation that has no input, or nil for any other. So do the next methods, each for its own kind.
func (t *Translator) leaf(r *pb.Relation) plan.Node {
	switch {
	case r.Read != nil:
		return t.read(r.Read)
	case r.Sql != nil:
		return t.sql(r.Sql)
	case r.Local != nil:
		return t.local(r.Local)
	case r.Uploaded != nil:
		return t.uploaded(r.Uploaded)
	case r.Checkpointed != nil:
		return t.checkpointed(r.Checkpointed)
	case r.Range != nil:
		return numbers(r.Range)
	case r.TableFunction != nil:
		name := must(syntax.QualifiedName(r.TableFunction.Name))
		return &plan.UnresolvedTableFunction{Name: name, Args: t.exprs(r.TableFunction.Arguments)}
	case r.Catalog != nil:
		return t.catalogCall(r)
	default:
		return nil
	}
}

func (t *Translator) columnwise(r *pb.Relation) plan.Node {
	switch {
	case r.Project != nil && r.Project.Input == nil:
		return &plan.Project{List: t.exprs(r.Project.Columns), Child: &plan.OneRowRelation{}}
	case r.Project != nil:
		return &plan.Project{Child: t.relation(r.Project.Input), List: t.exprs(r.Project.Columns)}
	case r.WithColumns != nil:
		return frame.WithColumns(t.relation(r.WithColumns.Input), slice.Map(r.WithColumns.Columns, t.alias))
	case r.ToDf != nil:
		return frame.ToDF(t.relation(r.ToDf.Input), r.ToDf.Names)
	case r.Rename != nil:
		return frame.Rename(t.relation(r.Rename.Input), renamings(r.Rename))
	case r.Drop != nil:
		return frame.Drop(t.relation(r.Drop.Input), r.Drop.Names, t.exprs(r.Drop.Columns))
	case r.ToSchema != nil:
		return frame.ToSchema(t.relation(r.ToSchema.Input), fieldsOf(dataType(r.ToSchema.Schema)))
	case r.Alias != nil:
		name := append(slices.Clone(r.Alias.Qualifier), r.Alias.Name)
		return &plan.SubqueryAlias{Name: name, Child: t.relation(r.Alias.Input)}
	case r.Parse != nil:
		return t.parse(r.Parse)
	case r.FillNulls != nil:
		return t.fillNulls(r.FillNulls)
	case r.Replace != nil:
		return t.replace(r.Replace)
	default:
		return nil
	}
}

func (t *Translator) rowwise(r *pb.Relation) plan.Node {
	switch {
	case r.Filter != nil:
		return &plan.Filter{Child: t.relation(r.Filter.Input), Cond: t.expr(r.Filter.Condition)}
	case r.Sort != nil:
		return t.sort(r.Sort)
	case r.Limit != nil:
		return plan.Limit(plan.Origin{}, plan.Lit(r.Limit.Rows, types.Int), t.relation(r.Limit.Input))
	case r.Offset != nil:
		return &plan.Offset{N: plan.Lit(r.Offset.Rows, types.Int), Child: t.relation(r.Offset.Input)}
	case r.Sample != nil:
		return t.sample(r.Sample)
	case r.SampleBy != nil:
		return t.sampleBy(r.SampleBy)
	case r.Deduplicate != nil:
		return t.deduplicate(r.Deduplicate)
	case r.DropNulls != nil:
		return t.dropNulls(r.DropNulls)
	case r.Repartition != nil: // there is one partition, whatever is asked for
		return t.relation(r.Repartition.Input)
	case r.Distribute != nil:
		return t.distribute(r.Distribute)
	case r.Hint != nil:
		return &plan.UnresolvedHint{Name: r.Hint.Name, Child: t.relation(r.Hint.Input), Args: t.exprs(r.Hint.Arguments)}
	case r.Observe != nil:
		return t.observe(r)
	default:
		return nil
	}
}

func (t *Translator) combined(r *pb.Relation) plan.Node {
	switch {
	case r.Join != nil:
		return t.join(r.Join, false)
	case r.LateralJoin != nil:
		return t.join(r.LateralJoin, true)
	case r.SetOperation != nil:
		return t.setOperation(r.SetOperation)
	case r.With != nil:
		t.introduce(r.With)
		return t.relation(r.With.Root)
	default:
		return nil
	}
}

func (t *Translator) summarized(r *pb.Relation) plan.Node {
	switch {
	case r.Aggregate != nil:
		return t.aggregate(r.Aggregate)
	case r.Unpivot != nil:
		return t.unpivot(r.Unpivot)
	case r.Transpose != nil:
		return t.transpose(r.Transpose)
	case r.Summary != nil:
		return frame.Summary(t.relation(r.Summary.Input), r.Summary.Names)
	case r.Describe != nil:
		return frame.Describe(t.relation(r.Describe.Input), columnNames(r.Describe.Names))
	case r.Crosstab != nil:
		input, first, second := t.columnPair(r.Crosstab)
		return frame.Crosstab(input, r.Crosstab.First+"_"+r.Crosstab.Second, first, second)
	case r.Covariance != nil:
		return frame.Covariance(t.columnPair(r.Covariance))
	case r.Correlation != nil:
		return frame.Correlation(t.columnPair(r.Correlation))
	case r.Quantiles != nil:
		q := r.Quantiles
		return must(frame.Quantiles(t.relation(q.Input), columnNames(q.Columns), q.Probabilities, q.RelativeError))
	case r.FrequentItems != nil:
		return t.frequentItems(r.FrequentItems)
	case r.Show != nil, r.ShowHtml != nil, r.Tail != nil:
		panic(failure{sqlerr.NotImplemented("show or tail inside a plan")})
	default:
		return nil
	}
}

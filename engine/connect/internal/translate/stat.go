package translate

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/frame"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

func (t *Translator) fillNulls(r *pb.FillNulls) plan.Node {
	input, names := t.relation(r.Input), columnNames(r.Columns)
	switch len(r.Values) {
	case 1:
		return frame.FillNulls(input, names, t.scalar(r.Values[0]))
	case len(names):
		return frame.FillEach(input, names, slice.Map(r.Values, t.literal))
	default:
		panic(failure{sqlerr.New(InvalidPlanClass, "There must be one value to fill in, or one for each column.")})
	}
}

func (t *Translator) dropNulls(r *pb.DropNulls) plan.Node {
	return frame.DropNulls(t.relation(r.Input), columnNames(r.Columns), r.LeastPresent)
}

func (t *Translator) replace(r *pb.Replace) plan.Node {
	replacements := slice.Map(r.Pairs, func(pair *pb.Replace_Pair) frame.Replacement {
		return frame.Replacement{Old: t.scalar(pair.Old), New: t.scalar(pair.New)}
	})
	return frame.Replace(t.relation(r.Input), columnNames(r.Columns), replacements)
}

func (t *Translator) columnPair(r *pb.ColumnPair) (input plan.Node, first, second plan.Expr) {
	if r.Method != nil && *r.Method != "pearson" {
		reject(frame.IllegalArgument, "The only method of correlation is pearson.")
	}
	return t.relation(r.Input), columnName(r.First), columnName(r.Second)
}

func (t *Translator) frequentItems(r *pb.FrequentItems) plan.Node {
	support := 0.01
	if r.Support != nil {
		support = *r.Support
	}
	return must(frame.FrequentItems(t.relation(r.Input), slice.Map(r.Columns, columnName), support))
}

func (t *Translator) sampleBy(r *pb.SampleBy) plan.Node {
	strata := slice.Map(r.Strata, func(s *pb.SampleBy_Stratum) frame.Stratum {
		return frame.Stratum{Value: t.literal(s.Value), Fraction: s.Fraction}
	})
	return must(frame.SampleBy(t.relation(r.Input), t.expr(r.Column), strata, seedOf(r.Seed)))
}

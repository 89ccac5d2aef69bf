package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// frames are the DataFrames that a statement has come through. One that is joined with itself has two uses.
type frames struct {
	uses  map[plan.FrameID][]frameUse
	count int
	// successors leads from a column to the one that counts as the same above a Macro.
	successors map[plan.ID]plan.ID
}

type frameUse struct {
	rel
	number int // in the order in which they were resolved, so that those below an operator are the last
	depth  int // how many DataFrames enclose it
}

func (a analyzer) dataFrame(n *plan.DataFrame) rel {
	inner := a
	inner.frameDepth++
	inner.firstFrame = a.frames.count
	r := inner.relation(n.Child)
	if n.Pinned != nil {
		r = rel{node: &plan.View{Origin: n.Origin, Name: n.Pinned, Child: r.node}}
	}
	a.frames.uses[n.ID] = append(a.frames.uses[n.ID], frameUse{r, a.frames.count, a.frameDepth})
	a.frames.count++
	return r
}

// usesOf returns the uses of a DataFrame below the operator that is being resolved.
func (a analyzer) usesOf(id plan.FrameID) []frameUse {
	return slice.Keep(a.frames.uses[id], func(use frameUse) bool { return use.number >= a.firstFrame })
}

// frameColumn binds df["name"]. The name is looked up in df, and that very column must reach this operator.
func (s scope) frameColumn(n *plan.Name) plan.Expr {
	if n.IsMetadata {
		s.checkMeansMetadata(n)
	}
	if column, fields := s.findFrameColumn(n); column != nil {
		return s.fields(n, column, fields)
	}
	if s.outer != nil {
		if column, fields := s.outer.scope.findFrameColumn(n); column != nil {
			return s.fields(n, s.outer.capture(column), fields)
		}
	}

	uses := s.usesOf(n.Frame)
	if len(uses) == 0 {
		check(n, foreignColumn(dotted(n.Parts)))
	}
	if column, _ := s.over(uses[0].rel).findColumn(n); column == nil {
		check(n, unresolvedColumn(n, dotted(n.Parts), uses[0].columns()))
	}
	gone := sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION",
		"The column `%s` of that DataFrame has been dropped or replaced by here.", dotted(n.Parts))
	panic(failure{gone.WithHint("Write col(%q) for the column that has the name now.", dotted(n.Parts))})
}

func foreignColumn(name string) error {
	return sqlerr.New("CANNOT_RESOLVE_DATAFRAME_COLUMN",
		"`%s` is taken from a DataFrame that this one is not made from.", name).
		WithHint("Join the two first, or write col(%q).", name)
}

// findFrameColumn is findColumn for a name that has a Frame.
func (s scope) findFrameColumn(n *plan.Name) (column *plan.Attribute, fields []string) {
	use, found := s.chooseUse(n, dotted(n.Parts), s.usesOf(n.Frame), func(use frameUse) bool {
		own, _ := s.over(use.rel).findColumn(n)
		return own != nil && s.visible(own) != nil
	})
	if !found {
		return nil, nil
	}
	own, fields := s.over(use.rel).findColumn(n)
	reference := *s.visible(own)
	reference.Origin, reference.Name = own.Origin, own.Name
	return &reference, fields
}

// frameStar returns the columns of df["*"].
func (s scope) frameStar(star *plan.Star) []plan.Expr {
	isVisible := func(c *plan.Attribute) bool { return s.visible(c) != nil }
	use, found := s.chooseUse(star, "*", s.usesOf(star.Frame), func(use frameUse) bool {
		return slice.All(use.columns(), isVisible)
	})
	if !found {
		check(star, foreignColumn("*"))
	}
	return plan.Exprs(slice.Map(use.columns(), s.visible))
}

// chooseUse returns the one use that serves. Of several, an input of the operator itself wins over those further down.
func (s scope) chooseUse(at placed, name string, uses []frameUse, serves func(frameUse) bool) (frameUse, bool) {
	serving := slice.Keep(uses, serves)
	if direct := slice.Keep(serving, func(use frameUse) bool { return use.depth == s.frameDepth }); len(direct) > 0 {
		serving = direct
	}
	if len(serving) > 1 {
		err := sqlerr.New("AMBIGUOUS_COLUMN_REFERENCE",
			"`%s` is taken from a DataFrame that is on both sides of a join.", name)
		check(at, err.WithHint(`Name the sides, as in df.alias("a").join(df.alias("b")), and write col("a.%s").`, name))
	}
	if len(serving) == 0 {
		return frameUse{}, false
	}
	return serving[0], true
}

// visible returns a column from further down as this operator sees it, or nil if it does not.
func (s scope) visible(column *plan.Attribute) *plan.Attribute {
	for _, level := range append(slices.Clip(s.levels), s.hidden) {
		for id := column.ID; id != 0; id = s.frames.successors[id] {
			if at := plan.IndexOf(level, id); at >= 0 {
				return level[at]
			}
		}
	}
	return nil
}

// frameFilter resolves DataFrame.filter. Like ORDER BY, it reaches columns that were left out, and aggregates.
func (a analyzer) frameFilter(n *plan.Filter, input rel) rel {
	s := a.reaching(input)
	s.fallsBack = false
	cond := s.expr(n.Cond)
	if input.grouping == nil || input.closed {
		checkRowCondition(cond)
	}
	cond = a.condition(withoutWindows(cond, "WHERE"), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
	conds, child := a.lift(input, cond)
	return input.withNode(keepOnly(&plan.Filter{Origin: n.Origin, Cond: conds[0], Child: child}, input.columns()))
}

func isFrame(n plan.Node) bool {
	_, ok := n.(*plan.DataFrame)
	return ok
}

// selectedBeforeDistinct resolves the key in select(e.alias("k")).distinct().sort(e) to k. It is nil for any other key.
func (s scope) selectedBeforeDistinct(written plan.Expr, sorted plan.Node) plan.Expr {
	distinct, ok := sorted.(*plan.Distinct)
	if !ok {
		return nil
	}
	project, ok := distinct.Child.(*plan.Project)
	if !ok {
		return nil
	}
	if _, err := attempt(func() plan.Expr { return s.expr(written) }); err == nil {
		return nil
	}
	key, err := attempt(func() plan.Expr { return s.over(rel{node: project.Child}).expr(written) })
	if err != nil {
		return nil
	}
	key = preferComputed(key, project)
	if !plan.SetOf(project.Output()).Covers(key) {
		return nil
	}
	return key
}

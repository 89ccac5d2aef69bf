package plan

import "math"

// MaxRows returns the most rows that n can give, which may be infinite.
func MaxRows(n Node) float64 {
	switch n := n.(type) {
	case *OneRowRelation:
		return 1
	case *LocalRelation:
		return float64(len(n.Rows))
	case *Range:
		return float64(n.Rows())
	case *GlobalLimit:
		return min(float64(Count(n.N)), MaxRows(n.Child))
	case *Aggregate:
		if len(n.Groups) == 0 {
			return 1
		}
		return MaxRows(n.Child)
	case *Project, *Filter, *Sort, *LocalLimit, *Offset, *Window, *Sample, *SubqueryAlias, *View:
		return MaxRows(n.Children()[0])
	default:
		return math.Inf(1)
	}
}

package plan

import "math"

// MaxRows returns a number of rows, perhaps infinite, that n cannot exceed.
func MaxRows(n Node) float64 {
	const levels = 50 // looking further would be quadratic in a chain of limits
	return maxRows(n, levels)
}

func maxRows(n Node, levels int) float64 {
	if levels == 0 {
		return math.Inf(1)
	}
	switch n := n.(type) {
	case *OneRowRelation:
		return 1
	case *LocalRelation:
		return float64(len(n.Rows))
	case *Range:
		return float64(n.Rows())
	case *GlobalLimit:
		return min(float64(Count(n.N)), maxRows(n.Child, levels-1))
	case *Aggregate:
		if len(n.Groups) == 0 {
			return 1
		}
		return maxRows(n.Child, levels-1)
	case *Project, *Filter, *Sort, *LocalLimit, *Offset, *Window, *Sample, *SubqueryAlias, *View:
		return maxRows(n.Children()[0], levels-1)
	default:
		return math.Inf(1)
	}
}

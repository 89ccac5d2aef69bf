package codec

import "matchbook/engine/types"

// SparkTypeKey is the property by which Spark marks, in ORC and Avro, a number that stands for something else.
const SparkTypeKey = "spark.sql.catalyst.type"

// NumberFor returns the type of integer that stands for values of t there, or t if none does.
func NumberFor(t *types.Type) *types.Type {
	switch t.Kind {
	case types.YearMonthKind:
		return types.Int
	case types.DayTimeKind, types.TimestampNTZKind:
		return types.Long
	default:
		return t
	}
}

// MarkedType returns the type that such a mark names, if the stored one can stand for it, and otherwise stored.
func MarkedType(stored *types.Type, mark string) *types.Type {
	if mark == "" || !stored.IsIntegral() {
		return stored
	}
	candidates := []*types.Type{types.TimestampNTZ}
	for from := types.Year; from <= types.Second; from++ {
		for to := from; to <= types.Second && (from >= types.Day || to <= types.Month); to++ {
			candidates = append(candidates, types.Interval(from, to))
		}
	}
	for _, t := range candidates {
		if t.String() == mark && NumberFor(t).Equal(stored) {
			return t
		}
	}
	return stored
}

package frame

import (
	"math"
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Pivot gives each group a column for each value of a key and each aggregate. Without values, it looks for them.
func Pivot(child plan.Node, groups []plan.Expr, key plan.Expr, values, aggregates []plan.Expr) plan.Node {
	args := slices.Concat(groups, []plan.Expr{key}, aggregates)
	return macro("Pivot", child, args, func(in input) (plan.Node, error) {
		return in.pivot(groups, key, values, aggregates)
	})
}

func (in input) pivot(groups []plan.Expr, key plan.Expr, values, aggregates []plan.Expr) (plan.Node, error) {
	if len(values) == 0 {
		distinct := &plan.Distinct{Child: &plan.Project{List: []plan.Expr{as(key, "value")}, Child: in.node}}
		sorted := &plan.Sort{Order: []*plan.SortOrder{plan.Ascending(column("value"))}, Global: true, Child: distinct}
		most, _ := in.MaxColumns()
		columns, rows, err := in.firstRows(sorted, most)
		if err != nil {
			return nil, err
		}
		if len(rows) > most {
			return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1324",
				"The pivoted column has more than %d different values.", most).
				WithHint("List the values, or raise spark.sql.pivotMaxValues.")
		}
		values = slice.Map(rows, func(row []any) plan.Expr { return plan.Lit(row[0], columns[0].T) })
	}
	return &plan.Pivot{
		Groups: append([]plan.Expr{}, groups...), Keys: []plan.Expr{key}, Values: values, Aggregates: aggregates,
		Child: in.node,
	}, nil
}

// firstRows returns one row more than the most that are allowed, if a query has it.
func (in input) firstRows(query plan.Node, most int) ([]*plan.Attribute, [][]any, error) {
	limit := min(most, math.MaxInt32-1) + 1
	return in.Rows(plan.Limit(plan.Origin{}, integer(limit), query), limit)
}

// Crosstab counts the rows for each pair of values of two columns. The result's first column has the title.
func Crosstab(child plan.Node, title string, first, second plan.Expr) plan.Node {
	label := func(e plan.Expr) plan.Expr { return call("coalesce", cast(e, types.String), text("null")) }
	counts := Pivot(child, []plan.Expr{as(label(first), title)}, call("replace", label(second), text("`")),
		nil, []plan.Expr{call("count", integer(1))})
	return FillNulls(counts, nil, plan.Lit(int64(0), types.Long))
}

// Unpivot gives a row for each of some columns, beside the ids. Nil values are all that the ids do not use.
func Unpivot(child plan.Node, ids, values []plan.Expr, nameColumn, valueColumn string) plan.Node {
	return macro("Unpivot", child, slices.Concat(ids, values), func(in input) (plan.Node, error) {
		turned, err := in.valuesBeside(ids, values)
		if err != nil {
			return nil, err
		}
		// The Unpivot keeps what it does not turn. So it gets only the ids, and a copy of each value.
		both := &plan.Project{List: slices.Concat(ids, turned), Child: in.node}
		return macro("Unpivot", both, nil, func(in input) (plan.Node, error) {
			unpivot := &plan.Unpivot{
				NameColumn: nameColumn, ValueColumns: []string{valueColumn}, IncludeNulls: true, Child: in.node,
			}
			for _, c := range in.columns[len(in.columns)-len(turned):] {
				unpivot.Groups = append(unpivot.Groups, plan.UnpivotGroup{Columns: []plan.Expr{c}, Label: c.Name})
			}
			return unpivot, nil
		}), nil
	})
}

// valuesBeside returns the values of an Unpivot, each as a new column with the name that is to label it.
func (in input) valuesBeside(ids, values []plan.Expr) ([]plan.Expr, error) {
	if values == nil {
		used, err := in.chosen(ids)
		if err != nil {
			return nil, err
		}
		if len(ids) == 0 {
			used = nil
		}
		values = plan.Exprs(without(in.columns, used))
	}
	if len(values) == 0 {
		return nil, sqlerr.New("UNPIVOT_REQUIRES_VALUE_COLUMNS", "There must be a column to turn into rows.")
	}
	return slice.Map(values, func(value plan.Expr) plan.Expr {
		switch value := value.(type) {
		case *plan.Attribute:
			return as(value, value.Name)
		case *plan.Name:
			return as(value, value.Parts[len(value.Parts)-1])
		default:
			return value
		}
	}), nil
}

// Transpose makes a column of each row, named by its index, and a row of each other column. Nil is the first column.
func Transpose(child plan.Node, index plan.Expr) plan.Node {
	return macro("UnresolvedTranspose", child, nil, func(in input) (plan.Node, error) {
		key := index
		if key == nil && len(in.columns) > 0 {
			key = in.columns[0]
		}
		others, common, err := in.besideIndex(key)
		if err != nil {
			return nil, err
		}

		list := []plan.Expr{cast(key, types.String)}
		for _, c := range others {
			list = append(list, cast(c, common))
		}
		indexed := &plan.Filter{Cond: &plan.IsNull{Child: key, Negated: true}, Child: in.node}
		sorted := &plan.Sort{Order: []*plan.SortOrder{plan.Ascending(key)}, Global: true, Child: indexed}
		_, most := in.MaxColumns()
		_, rows, err := in.firstRows(&plan.Project{List: list, Child: sorted}, most)
		if err != nil {
			return nil, err
		}
		if len(rows) > most {
			return nil, sqlerr.New("TRANSPOSE_EXCEED_ROW_LIMIT",
				"At most %d rows can be transposed.", most).WithHint("Raise spark.sql.transposeMaxValues.")
		}

		fields := []types.Field{{Name: "key", Type: types.String}}
		transposed := slice.Map(others, func(c *plan.Attribute) []any { return []any{c.Name} })
		for _, row := range rows {
			fields = append(fields, types.Field{Name: row[0].(string), Type: common, Nullable: true})
			for i, value := range row[1:] {
				transposed[i] = append(transposed[i], value)
			}
		}
		return &plan.LocalRelation{Attrs: new(plan.IDs).Attributes(fields), Rows: transposed}, nil
	})
}

// besideIndex returns the columns that a transposition turns into rows, and a type that holds them all.
func (in input) besideIndex(index plan.Expr) ([]*plan.Attribute, *types.Type, error) {
	const class = "TRANSPOSE_INVALID_INDEX_COLUMN"
	if index == nil {
		return nil, nil, sqlerr.New(class, "There is no column to serve as the index.")
	}
	resolved, err := in.Resolve(index)
	if err != nil {
		return nil, nil, err
	}
	key, isColumn := resolved.(*plan.Attribute)
	if !isColumn || key.T.IsNested() {
		return nil, nil, sqlerr.New(class, "The index must be a column that is not nested.")
	}

	others := without(in.columns, plan.Set{key.ID: true})
	if len(others) == 0 {
		return nil, types.String, nil
	}
	common := coerce.Rules{ANSI: in.Env().ANSI}.WiderWithoutStrings(plan.Types(others)...)
	if common == nil {
		return nil, nil, sqlerr.New("TRANSPOSE_NO_LEAST_COMMON_TYPE", "No one type holds all the other columns.")
	}
	return others, common, nil
}

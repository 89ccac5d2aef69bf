package command

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// assignment turns a query's batches into a table's, by the ANSI rules whatever the session's mode.
type assignment struct {
	columns []assignedColumn
	env     plan.Env
}

// assignedColumn is one of the table's columns: the query's at position from, or else a constant.
type assignedColumn struct {
	catalog.Column
	from       int
	constant   any
	flat, cast vec.Vector
}

func (r Runner) assignment(in insertion) (*assignment, error) {
	analyzed, err := in.rows.Analyzed()
	if err != nil {
		return nil, err
	}
	given := analyzed.Output()
	if in.byName {
		names := make([]string, len(given))
		for i, column := range given {
			names[i] = column.Name
		}
		if in.targets, err = r.targets(in, names); err != nil {
			return nil, err
		}
	}
	if len(given) != len(in.targets) {
		class := "NOT_ENOUGH_DATA_COLUMNS"
		if len(given) > len(in.targets) {
			class = "TOO_MANY_DATA_COLUMNS"
		}
		return nil, sqlerr.New("INSERT_COLUMN_ARITY_MISMATCH."+class, "%s takes %d values a row here (%s), and the query gives %d.",
			in.table.Name, len(in.targets), strings.Join(catalog.ColumnNames(in.targets), ", "), len(given))
	}
	a := &assignment{columns: make([]assignedColumn, len(in.table.Columns)), env: r.Env()}
	a.env.Mode, a.env.ANSI = plan.ANSI, true
	for i, column := range in.table.Columns {
		c := &a.columns[i]
		c.Column, c.from = column, slices.Index(in.targets, column)
		var fixed bool
		if c.constant, fixed = in.partition[c.Name]; !fixed && c.from < 0 {
			c.constant, err = r.ValueOf(c.Default, c.Type.Type)
		} else if !fixed && !coerce.Assignable(given[c.from].T, coerce.Unbounded(c.Type.Type)) {
			err = sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", "The column `%s` is %s, and cannot safely take %s.",
				c.Name, c.Type.SQL(), given[c.from].T.SQL()).WithHint("CAST the value.")
		}
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

var errCastOverflow = &sqlerr.Error{Class: "CAST_OVERFLOW"}

func (a *assignment) convert(b *vec.Batch) (*vec.Batch, error) {
	stored := &vec.Batch{Cols: make([]*vec.Vector, len(a.columns)), Len: b.Len}
	for i := range a.columns {
		c := &a.columns[i]
		var err error
		if stored.Cols[i], err = c.convert(b, a.env); errors.Is(err, errCastOverflow) || c.Type.Kind == types.DecimalKind && err != nil {
			return nil, sqlerr.New("CAST_OVERFLOW_IN_TABLE_INSERT", "A value is too large for the column `%s`. %s", c.Name, sqlerr.From(err).Message)
		} else if err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func (c *assignedColumn) convert(b *vec.Batch, env plan.Env) (*vec.Vector, error) {
	v := c.cast.ResetAs(coerce.Unbounded(c.Type.Type), 0)
	if c.from < 0 {
		v.Fill(c.constant, b.Len)
	} else if given := c.flat.Flatten(b.Cols[c.from]); given.Type.Equal(v.Type) {
		v = given
	} else if err := cast.Vector(given, v, env); err != nil {
		return nil, err
	}
	if v.Type.Equal(c.Type.Type) {
		return v, nil
	}
	fitted := vec.New(v.Type)
	for row := range b.Len {
		value, err := fit(v.Get(row), c.Type.Type)
		if err != nil {
			return nil, err
		}
		fitted.AppendValue(value)
	}
	return fitted, nil
}

// fit pads the CHARs in a boxed value, which it may change, and drops spaces past the end of a CHAR or VARCHAR.
func fit(value any, t *types.Type) (_ any, err error) {
	fitAll := func(values []any, typeOf func(i int) *types.Type) {
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = fit(values[i], typeOf(i))
		}
	}
	switch v := value.(type) {
	case string:
		if t.Bound != types.Unbounded {
			return fitString(v, t)
		}
	case []any:
		fitAll(v, func(i int) *types.Type { return cast.MemberType(t, i) })
	case vec.Map:
		fitAll(v.Keys, func(int) *types.Type { return t.Key })
		fitAll(v.Values, func(int) *types.Type { return t.Elem })
	}
	return value, err
}

func fitString(s string, t *types.Type) (any, error) {
	excess := utf8.RuneCountInString(s) - t.Length
	switch {
	case excess > len(s)-len(strings.TrimRight(s, " ")):
		return nil, sqlerr.New("EXCEED_LIMIT_LENGTH", "'%s' is too long for %s.", s, t.SQL())
	case excess > 0:
		return s[:len(s)-excess], nil
	case t.Bound == types.CharBound:
		return s + strings.Repeat(" ", -excess), nil
	default:
		return s, nil
	}
}

package eval

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// soleColumn returns the column, or field of one, on which e alone depends, if that is text, or is a date that e
// passes to a function. Otherwise it returns nil.
func soleColumn(e plan.Expr) (column plan.Expr) {
	if !dependsOnlyOn(&column, e) || column == nil {
		return nil
	}
	if !vec.IsText(column.Type()) && !tree.Has[*plan.Call](e) && !tree.Has[*plan.Cast](e) {
		return nil
	}
	return column
}

// dependsOnlyOn sets *column to the first text or date that it meets. It begins with the last operands,
// since a long chain such as a + b + ... is nested in the first.
func dependsOnlyOn(column *plan.Expr, e plan.Expr) bool {
	if isColumnOrField(e) {
		*column = cmp.Or(*column, e)
		return plan.Equal(*column, e) && (vec.IsText(e.Type()) || e.Type().Kind == types.DateKind)
	}
	if _, isParameter := e.(*plan.LambdaVar); isParameter || plan.TraitsOf(e).Random || plan.TraitsOf(e).External {
		return false
	}
	for _, operand := range slices.Backward(e.Children()) {
		if !dependsOnlyOn(column, operand) {
			return false
		}
	}
	return true
}

func isColumnOrField(e plan.Expr) bool {
	if field, ok := e.(*plan.GetField); ok {
		return isColumnOrField(field.Child)
	}
	_, isColumn := e.(*plan.Attribute)
	return isColumn
}

// overDictionary evaluates an expression of one column once for each entry of the
// column's dictionary, when it has one, and from then on only looks the answers up.
type overDictionary struct {
	column  step // the column
	dates   dateDictionary
	rowwise step // the expression over a batch of that column alone

	dict      *vec.Vector
	rows      int         // seen with dict so far
	answers   *vec.Vector // one for each entry, then one for NULL; nil if not computed
	entries   *vec.Vector // answers with no row marked NULL
	nullEntry bool        // whether the answer for some entry is NULL
	failed    bool        // an entry raised an error, and it may be one that no selected row has

	codes []int32
	input vec.Batch
	out   vec.Vector
}

// entriesPerRow is how much larger than the rows seen a dictionary may be and still be worth evaluating.
const entriesPerRow = 4

func (c compiler) overDictionary(e, column plan.Expr) step {
	value, ok := column.(*plan.Attribute)
	if !ok {
		value = &plan.Attribute{ID: plan.References(column)[0].ID, T: column.Type(), Null: true}
		e = tree.Replace(e, func(part plan.Expr) (plan.Expr, bool) { return value, isColumnOrField(part) })
	}
	inner := c.over([]plan.ID{value.ID}).conditional()
	inner.plain = true
	return &overDictionary{
		column:  &coded{inner: c.compile(column)},
		rowwise: inner.compile(e),
		input:   vec.Batch{Cols: make([]*vec.Vector, 1)},
	}
}

func (d *overDictionary) eval(s selection) (*vec.Vector, error) {
	v, err := d.column.eval(s)
	if err != nil {
		return nil, err
	}

	column := v
	if v.Type.Kind == types.DateKind {
		v = d.dates.encode(v)
	}
	if v.Dict == nil || !d.prepare(v) {
		return d.evalColumn(column)
	}

	codes := vec.Values[int32](v)
	if v.Nulls != nil {
		d.codes = append(d.codes[:0], codes...)
		codes = d.codes
		for i, null := range v.Nulls {
			if null {
				codes[i] = int32(v.Dict.Len())
			}
		}
	}

	if !vec.IsText(d.answers.Type) {
		if v.Nulls == nil && !d.nullEntry {
			return d.out.Gather(d.entries, codes), nil
		}
		return d.out.Gather(d.answers, codes), nil
	}

	copy(d.out.ResetDict(d.entries, len(codes)), codes)
	for i := 0; (d.nullEntry || v.Nulls != nil) && i < len(codes); i++ {
		if d.answers.IsNull(int(codes[i])) {
			d.out.SetNull(i)
		}
	}
	return &d.out, nil
}

func (d *overDictionary) evalColumn(v *vec.Vector) (*vec.Vector, error) {
	d.input.Cols[0] = v
	d.input.Len = v.Len()
	return d.rowwise.eval(selection{batch: &d.input})
}

// prepare reports whether the answers for v's dictionary are at hand, and computes them once it pays.
func (d *overDictionary) prepare(v *vec.Vector) bool {
	if v.Dict != d.dict {
		d.dict = v.Dict
		d.rows = 0
		d.answers = nil
		d.failed = false
	}

	d.rows += v.Len()
	if d.answers != nil || d.failed || d.dict.Len() > entriesPerRow*d.rows {
		return d.answers != nil
	}

	answers, err := d.evalColumn(entriesAndNull(d.dict))
	if err != nil {
		d.failed = true
		return false
	}

	d.answers = answers.Clone()
	d.nullEntry = d.answers.Nulls != nil && slices.Contains(d.answers.Nulls[:d.dict.Len()], true)
	d.entries = new(vec.Vector).Slice(d.answers, 0, d.answers.Len())
	d.entries.Nulls = nil
	return true
}

// entriesAndNull returns a dictionary's entries, and then NULL.
func entriesAndNull(dict *vec.Vector) *vec.Vector {
	rows := append(slices.Clone(vec.Identity(dict.Len())), -1)
	if dict.Type.Kind == types.VariantKind {
		for i := range dict.Len() {
			if dict.Str(i) == "" { // what a NULL row left there, which no function could open
				rows[i] = -1
			}
		}
	}
	return new(vec.Vector).GatherOrNull(dict, rows)
}

package column

import (
	"fmt"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// leaf returns the decoder of a column that has no parts.
func (r *Reader) leaf(c *Column) (decoder, error) {
	if c.Unsupported != nil {
		return nil, c.Unsupported
	}
	if c.IsVerbatim() {
		return r.verbatim(c.Node, c.Wanted), nil
	}
	if c.Type.IsNested() || c.Wanted.IsNested() || c.Type.Kind == types.TimestampNTZKind && c.Wanted.IsDatetime() {
		return nil, fmt.Errorf("%s, which cannot be read as %s", c.Type.SQL(), c.Wanted.SQL())
	}

	from := codec.NumberFor(c.Type)
	d := r.verbatim(c.Node, from)
	env := plan.Env{Mode: plan.Try, ANSI: true, Zone: r.conventions.Zone.Location}
	if from.Kind == types.FloatKind { // Java holds every FLOAT as a DOUBLE
		d = &converted{decoder: d, t: types.Double, env: env}
		from = types.Double
	}
	to := c.Wanted
	spell := spelling(c)
	if spell == nil && !isCastAlike(from, to) {
		return nil, sqlerr.NotImplemented("reading ORC's %s as %s", c.Type.SQL(), to.SQL())
	}
	return &converted{decoder: d, t: to, env: env, respell: spell}, nil
}

// IsVerbatim reports whether the values of a column that has no parts are wanted as they are stored.
func (c *Column) IsVerbatim() bool {
	stored, wanted := c.Type, c.Wanted
	switch {
	case stored == nil || stored.IsNested():
		return false
	case stored.Kind == types.DecimalKind:
		return wanted.Kind == stored.Kind && wanted.Scale == stored.Scale && wanted.Precision >= stored.Precision
	case stored.Kind == types.StringKind:
		return wanted.Kind == types.StringKind || wanted.Kind == types.BinaryKind
	case stored.Kind == types.TimestampKind:
		return wanted.Kind == types.TimestampKind || wanted.Kind == types.TimestampNTZKind
	default:
		return codec.NumberFor(stored).Kind == codec.NumberFor(wanted).Kind
	}
}

// verbatim returns the decoder of a node whose values are those of t.
func (r *Reader) verbatim(n *Node, t *types.Type) decoder {
	f := flat{node: n, t: t}
	switch n.Stored.Kind {
	case meta.Boolean:
		return &booleans{flat: f}
	case meta.Byte:
		return &tinyints{flat: f}
	case meta.Short, meta.Int:
		return &integers[int32]{flat: f}
	case meta.Date:
		return &integers[int32]{flat: f, rebases: r.conventions.IsHybrid}
	case meta.Long:
		return &integers[int64]{flat: f}
	case meta.Float, meta.Double:
		return &floats{flat: f}
	case meta.Decimal:
		if r.conventions.PacksDecimals && n.Type.Precision <= decimal.MaxInt64Digits {
			return &integers[int64]{flat: f}
		}
		return newDecimals(f)
	case meta.Timestamp, meta.Instant:
		return newTimestamps(f, r.conventions)
	default:
		return &texts{flat: f}
	}
}

// isCastAlike reports whether ORC's own conversion, which Spark uses, gives what TRY_CAST does.
func isCastAlike(from, to *types.Type) bool {
	switch {
	case from.IsNumeric():
		return to.IsNumeric() || to.Kind == types.StringKind || from.IsIntegral() && to.Kind == types.BooleanKind
	case from.Kind == types.BooleanKind:
		return to.IsNumeric()
	case from.Kind == types.StringKind:
		return to.IsNumeric()
	default:
		return from.IsDatetime() && (to.IsDatetime() || to.Kind == types.StringKind)
	}
}

// spelling returns, where ORC's conversion to or from text is not a cast, the text to cast instead of a value.
func spelling(c *Column) func(value any) any {
	switch from := c.Type; {
	case from.Kind == types.StringKind && c.Wanted.IsIntegral():
		return func(value any) any {
			if _, err := strconv.ParseInt(value.(string), 10, 64); err != nil {
				return nil
			}
			return value
		}
	case c.Wanted.Kind != types.StringKind:
		return nil
	case from.Kind == types.BooleanKind:
		return func(value any) any { return strings.ToUpper(strconv.FormatBool(value.(bool))) }
	case from.Kind == types.DecimalKind && from.Scale > 0:
		return func(value any) any {
			return strings.TrimSuffix(strings.TrimRight(decimal.Format(value.(decimal.Int128), from.Scale), "0"), ".")
		}
	case from.Kind == types.BinaryKind:
		return func(value any) any { return fmt.Sprintf("% x", value) }
	default:
		return nil
	}
}

// converted reads values as they are stored, and gives them another type. As in Spark, one that does not fit is NULL.
type converted struct {
	decoder
	t       *types.Type
	env     plan.Env
	respell func(value any) any

	flat, spelled, out vec.Vector
}

func (d *converted) read(n int, rows []int32) (*vec.Vector, error) {
	stored, err := d.decoder.read(n, rows)
	if err != nil {
		return nil, err
	}
	stored = d.flat.Flatten(stored)
	if d.respell != nil {
		d.spelled.ResetAs(types.String, stored.Len())
		for row := range stored.Len() {
			d.spelled.Set(row, d.respell(stored.Get(row)))
		}
		stored = &d.spelled
	}
	d.out.ResetAs(d.t, stored.Len())
	return &d.out, cast.Vector(stored, &d.out, d.env)
}

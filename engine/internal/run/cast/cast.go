// Package cast converts values between types, in ANSI, legacy and TRY modes.
//
// Every cast is defined once, on boxed values. The common ones also have loops over vectors,
// which hand a row back to the definition when it needs a decision.
package cast

import (
	"errors"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Value converts a boxed value. The two types must be castable.
func Value(value any, from, to *types.Type, env plan.Env) (any, error) {
	if value == nil {
		return nil, nil
	}
	result, err := conversion{from, to, env}.convert(value)
	if err != nil && env.Mode == plan.Try {
		return nil, nil
	}
	return result, err
}

type conversion struct {
	from, to *types.Type
	env      plan.Env
}

func (c conversion) convert(value any) (any, error) {
	switch {
	case c.from.Kind == types.VariantKind && c.to.Kind != types.VariantKind:
		return c.fromVariant(value.(string))
	case c.to.Kind == types.VariantKind:
		return ToVariant(value, c.from)
	case c.to.Kind == types.StringKind:
		return Text(value, c.from, c.env), nil
	case c.from.Kind == types.StringKind:
		return c.parse(value.(string))
	case c.from.IsNested():
		return c.nested(value)
	case c.from.IsDatetime() && c.to.IsDatetime():
		return c.datetime(value)
	case c.from.Kind == c.to.Kind && (c.to.Kind == types.YearMonthKind || c.to.Kind == types.DayTimeKind):
		return BoxInteger(datetime.TruncateInterval(Integer(value), c.to), c.to), nil
	case c.from.Equal(c.to):
		return value, nil
	case c.from.Kind == types.DateKind:
		return nil, nil
	default:
		return c.numeric(value)
	}
}

// refuse is the outcome of a value that does not convert: NULL with ANSI mode off.
func (c conversion) refuse(err error) (any, error) {
	if c.env.Mode == plan.Legacy {
		return nil, nil
	}
	return nil, err
}

const tryCastHint = "Use try_cast to get NULL for such values."

// errDropped stands for an error that becomes NULL, so that dirty data costs no message for each row.
var errDropped = errors.New("the value does not convert")

func (c conversion) invalid(value any) error {
	if c.env.Mode != plan.ANSI {
		return errDropped
	}
	return sqlerr.New("CAST_INVALID_INPUT", "'%s' is not a valid %s.", Text(value, c.from, c.env), c.to.SQL()).
		WithHint(tryCastHint)
}

func (c conversion) overflow(value any) error {
	if c.env.Mode == plan.Try {
		return errDropped
	}
	return sqlerr.New("CAST_OVERFLOW", "%s does not fit %s.", Text(value, c.from, c.env), c.to.SQL()).
		WithHint(tryCastHint)
}

func (c conversion) datetime(value any) (any, error) {
	local := Integer(value)
	ok := true
	switch c.from.Kind {
	case c.to.Kind:
		return value, nil
	case types.DateKind:
		local, ok = checked.Mul(local, datetime.Day)
	case types.TimestampKind:
		local = datetime.ToLocal(local, c.env.Zone)
	}
	switch {
	case !ok:
		return nil, c.overflow(value)
	case c.to.Kind == types.DateKind:
		date, _ := datetime.Split(local)
		return date, nil
	case c.to.Kind == types.TimestampKind:
		return datetime.FromLocal(local, c.env.Zone), nil
	default:
		return local, nil
	}
}

func (c conversion) nested(value any) (any, error) {
	if m, ok := value.(vec.Map); ok {
		keys, err := c.each(m.Keys, func(int) (from, to *types.Type) { return c.from.Key, c.to.Key })
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			if key == nil {
				return nil, nil
			}
		}
		values, err := c.each(m.Values, func(int) (from, to *types.Type) { return c.from.Elem, c.to.Elem })
		return vec.Map{Keys: keys, Values: values}, err
	}
	memberTypes := func(i int) (from, to *types.Type) { return MemberType(c.from, i), MemberType(c.to, i) }
	return c.each(value.([]any), memberTypes)
}

func (c conversion) each(values []any, typesOf func(i int) (from, to *types.Type)) ([]any, error) {
	results := make([]any, len(values))
	for i, value := range values {
		from, to := typesOf(i)
		var err error
		results[i], err = Value(value, from, to, c.env)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// MemberType returns the type of the i-th field of a STRUCT, or of any element or value of an ARRAY or MAP.
func MemberType(t *types.Type, i int) *types.Type {
	if t.Kind == types.StructKind {
		return t.Fields[i].Type
	}
	return t.Elem
}

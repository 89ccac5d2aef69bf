package codec

import (
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// Values is how typed values are spelled in fields.
type Values struct {
	Env      plan.Env
	Patterns map[types.Kind]string // those that options give
	// NonFinite, if set, holds the only words for NaN and the infinities besides Java's.
	// Otherwise any that CAST reads will do.
	NonFinite map[string]string
}

var defaultPatterns = map[types.Kind]string{
	types.DateKind:         "yyyy-MM-dd",
	types.TimestampKind:    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
	types.TimestampNTZKind: "yyyy-MM-dd'T'HH:mm:ss.SSS",
}

// ExactTimes returns the options that spell times in full.
// Spark's own patterns stop at milliseconds, and at whole minutes of an offset.
func ExactTimes() map[string]string {
	const clock = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
	return map[string]string{"timestampFormat": clock + "XXXXX", "timestampNTZFormat": clock}
}

// ValuesOf reads the options for patterns and the time zone.
func ValuesOf(o *Options, env plan.Env) Values {
	v := Values{Env: env, Patterns: map[types.Kind]string{}}
	v.Env.Mode = plan.Try
	for kind, key := range map[types.Kind]string{
		types.DateKind:         "dateFormat",
		types.TimestampKind:    "timestampFormat",
		types.TimestampNTZKind: "timestampNTZFormat",
	} {
		if pattern, given := o.Lookup(key); given {
			if _, err := datetime.CompileFormat(pattern); err != nil {
				o.Fail(err)
			}
			v.Patterns[kind] = pattern
		}
	}

	if name, given := o.Lookup("timeZone"); given {
		var err error
		v.Env.Zone, err = datetime.LoadZone(name)
		if err != nil {
			o.Fail(err)
		}
	}
	return v
}

// Parser reads a field as a boxed value, or gives nil if it is malformed.
type Parser func(text string) any

func boxed[T any](value T, ok bool) any {
	if !ok {
		return nil
	}
	return value
}

// Parser returns what reads the values of a type.
func (v Values) Parser(t *types.Type) Parser {
	switch {
	case t.Kind == types.StringKind || t.Kind == types.BinaryKind:
		return func(text string) any { return text }
	case t.Kind == types.BooleanKind:
		return func(text string) any {
			isTrue := strings.EqualFold(text, "true")
			return boxed(isTrue, isTrue || strings.EqualFold(text, "false"))
		}
	case t.IsIntegral():
		bits := 8 << (t.Kind - types.ByteKind)
		return func(text string) any {
			n, err := strconv.ParseInt(text, 10, bits)
			return boxed(cast.BoxInteger(n, t), err == nil)
		}
	case t.Kind == types.DecimalKind:
		return func(text string) any {
			n, ok := decimal.ParseNumber(strings.ReplaceAll(text, ",", ""))
			if !ok {
				return nil
			}
			return boxed(n.To(t))
		}
	case t.IsFloating() && v.NonFinite != nil:
		return v.floatParser(t)
	case v.Patterns[t.Kind] != "":
		return v.patternParser(t)
	case t.Kind == types.TimestampNTZKind:
		return func(text string) any { return boxed(datetime.ParseZoneless(text)) }
	default:
		return func(text string) any {
			value, _ := cast.Value(text, types.String, t, v.Env) // TRY mode gives NULL for an error
			return value
		}
	}
}

var javaNonFinite = regexp.MustCompile(`^\s*[+-]?(NaN|Infinity)\s*$`)

func (v Values) floatParser(t *types.Type) Parser {
	return func(text string) any {
		if word, ok := v.NonFinite[text]; ok {
			text = word
		} else if strings.ContainsAny(text, "nN") && !javaNonFinite.MatchString(text) {
			return nil
		}
		value, _ := cast.Value(text, types.String, t, v.Env) // TRY mode gives NULL for an error
		return value
	}
}

func (v Values) patternParser(t *types.Type) Parser {
	compile := datetime.CompileParse
	if v.Env.LegacyTime && t.Kind != types.TimestampNTZKind {
		compile = datetime.Legacy{Now: v.Env.Now, InFile: true}.CompileParse
	}
	pattern, err := compile(v.Patterns[t.Kind])
	switch {
	case err != nil:
		return func(string) any { return nil }
	case t.Kind == types.DateKind:
		return func(text string) any { return boxed(pattern.ParseDate(text)) }
	case t.Kind == types.TimestampKind:
		return func(text string) any { return boxed(pattern.Parse(text, v.Env.Zone)) }
	default:
		return func(text string) any {
			local, namesZone, ok := pattern.ParseLocal(text)
			return boxed(local, ok && !namesZone)
		}
	}
}

// Speller returns what writes the boxed values of a type, none of them NULL.
func (v Values) Speller(t *types.Type) func(value any) string {
	if !t.IsDatetime() {
		return func(value any) string { return cast.Text(value, t, v.Env) }
	}
	pattern, zone := v.patternOf(t)
	unit := int64(1)
	if t.Kind == types.DateKind {
		unit = datetime.Day
	}
	return func(value any) string { return pattern.Format(cast.Integer(value)*unit, zone) }
}

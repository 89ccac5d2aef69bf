// Package codec spells typed values in CSV and JSON, for files and for functions alike.
//
// Functions that return a closure for each value are marked noinline. Where Go inlines one,
// it inlines nothing into the closure.
package codec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Options reads the OPTIONS of a format, whose keys ignore case. It keeps the first error.
type Options struct {
	values map[string]string
	asked  map[string]string // the keys that were looked up, as the manual spells them
	err    error
}

// NewOptions returns a reader of options as a user wrote them.
func NewOptions(written map[string]string) *Options {
	o := &Options{values: map[string]string{}, asked: map[string]string{}}
	for key, value := range written {
		o.values[strings.ToLower(key)] = value
	}
	return o
}

// Without returns the same options, but for one. None of them has been read.
func (o *Options) Without(key string) *Options {
	others := maps.Clone(o.values)
	delete(others, strings.ToLower(key))
	return NewOptions(others)
}

// Default gives an option a value, unless it has one.
func (o *Options) Default(key, value string) { o.values[strings.ToLower(key)] = o.Text(value, key) }

// Lookup returns the value of an option that may be spelled by any of keys.
func (o *Options) Lookup(keys ...string) (value string, given bool) {
	for _, key := range slices.Backward(keys) {
		o.asked[strings.ToLower(key)] = key
		if v, ok := o.values[strings.ToLower(key)]; ok {
			value = v
			given = true
		}
	}
	return value, given
}

// Text returns the value of an option, or fallback if it was not given.
func (o *Options) Text(fallback string, keys ...string) string {
	if value, given := o.Lookup(keys...); given {
		return value
	}
	return fallback
}

// Flag returns the value of an option that is true or false.
func (o *Options) Flag(fallback bool, key string) bool {
	value, given := o.Lookup(key)
	if !given {
		return fallback
	}
	if !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
		o.Refuse(key, value, "true or false")
	}
	return strings.EqualFold(value, "true")
}

// Choice returns the value of an option in upper case. The first of choices is its default.
func (o *Options) Choice(key string, choices ...string) string {
	value := o.Text(choices[0], key)
	if !slices.Contains(choices, strings.ToUpper(value)) {
		named := slices.DeleteFunc(choices, func(c string) bool { return c == "" })
		o.Refuse(key, value, fmt.Sprintf("one of %q", named))
	}
	return strings.ToUpper(value)
}

// Refuse records that an option has a value other than what is wanted.
func (o *Options) Refuse(key, value, wanted string) {
	if secret.IsKey(key) {
		value = secret.Redacted
	}
	o.Fail(sqlerr.New("INVALID_OPTIONS.INVALID_VALUE", "The option %s must be %s, not '%s'.", key, wanted, value))
}

// Fail records err, unless an earlier error stands.
func (o *Options) Fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// Exclude refuses options that belong to another way of reading.
func (o *Options) Exclude(belongsTo string, keys ...string) {
	for _, key := range keys {
		if value, given := o.Lookup(key); given {
			o.Refuse(key, value, "left out here (it belongs to "+belongsTo+")")
		}
	}
}

// Err returns the first refusal.
func (o *Options) Err() error { return o.err }

// Unread returns the keys that nothing asked for, in lower case and in order.
func (o *Options) Unread() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.values)), func(key string) bool { return o.asked[key] != "" })
}

// Asked returns the keys that were looked up, whether or not they were given.
func (o *Options) Asked() []string { return slices.Sorted(maps.Values(o.asked)) }

func (o *Options) String() string { return fmt.Sprintf("%q", o.values) }

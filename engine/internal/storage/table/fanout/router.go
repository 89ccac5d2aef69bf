package fanout

import (
	"encoding/binary"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
)

// router finds the partitions in which rows belong. It spells each value once.
type router struct {
	name func(values []any) string

	byKey  map[string]*route // by the bytes of the values, of which several may be spelled alike
	byName map[string]*route
	taken  []*route
	key    []byte
}

// route is the rows of one batch that belong in a partition.
type route struct {
	partition string
	rows      []int32
}

// maxRoutes bounds what a router remembers.
const maxRoutes = 1 << 16

func newRouter(name func(values []any) string) *router {
	return &router{name: name, byKey: map[string]*route{}, byName: map[string]*route{}}
}

// route divides n rows by their partition columns, which are flat. The result is valid until the next call.
func (r *router) route(values []*vec.Vector, n int) []*route {
	for _, taken := range r.taken {
		taken.rows = taken.rows[:0]
	}
	r.taken = r.taken[:0]
	if len(r.byKey) > maxRoutes {
		clear(r.byKey)
		clear(r.byName)
	}

	for row := range n {
		to := r.routeOf(values, row)
		if len(to.rows) == 0 {
			r.taken = append(r.taken, to)
		}
		to.rows = append(to.rows, int32(row))
	}
	return r.taken
}

func (r *router) routeOf(values []*vec.Vector, row int) *route {
	r.key = r.key[:0]
	for _, column := range values {
		r.key = appendKey(r.key, column, row)
	}
	if known := r.byKey[string(r.key)]; known != nil {
		return known
	}

	name := r.name(slice.Map(values, func(column *vec.Vector) any { return column.Get(row) }))
	if r.byName[name] == nil {
		r.byName[name] = &route{partition: name}
	}
	r.byKey[string(r.key)] = r.byName[name]
	return r.byName[name]
}

// appendKey appends the bytes of a value after their count, which is one more for a value than for NULL.
func appendKey(key []byte, column *vec.Vector, row int) []byte {
	if column.IsNull(row) {
		return append(key, 0)
	}
	value := column.Element(row)
	if vec.IsText(column.Type) {
		value = vec.Raw(column.Str(row))
	}
	return append(binary.AppendUvarint(key, uint64(len(value)+1)), value...)
}

package folder

import (
	"encoding/binary"
	"path"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// router finds the folders in which rows belong. It spells each value once.
type router struct {
	columns []types.Field
	env     plan.Env

	byKey    map[string]*route // by the bytes of the values, of which several may be spelled alike
	byFolder map[string]*route
	taken    []*route
	key      []byte
}

// route is the rows of one batch that belong in a folder.
type route struct {
	folder string
	rows   []int32
}

// maxRoutes bounds what a router remembers.
const maxRoutes = 1 << 16

func (t *Table) newRouter() *router {
	return &router{
		columns:  t.def.PartitionColumns(),
		env:      t.host.Env,
		byKey:    map[string]*route{},
		byFolder: map[string]*route{},
	}
}

// route divides n rows by their partition columns, which are flat. The result is valid until the next call.
func (r *router) route(values []*vec.Vector, n int) []*route {
	for _, taken := range r.taken {
		taken.rows = taken.rows[:0]
	}
	r.taken = r.taken[:0]
	if len(r.byKey) > maxRoutes {
		clear(r.byKey)
		clear(r.byFolder)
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

	folder := ""
	for i, column := range r.columns {
		folder = path.Join(folder, folderOf(column, values[i].Get(row), r.env).Folder())
	}
	if r.byFolder[folder] == nil {
		r.byFolder[folder] = &route{folder: folder}
	}
	r.byKey[string(r.key)] = r.byFolder[folder]
	return r.byFolder[folder]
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

// folderOf returns a boxed value as the name of a folder spells it.
func folderOf(column types.Field, value any, env plan.Env) listing.PartitionValue {
	folder := listing.PartitionValue{Column: column.Name}
	if value != nil {
		folder.Value = new(cast.Text(value, column.Type, env))
	}
	return folder
}

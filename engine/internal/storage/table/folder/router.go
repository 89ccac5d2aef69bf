package folder

import (
	"path"
	"strings"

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
	top     route
	known   int // routes
}

// route is the folder of some values in the first partition columns.
type route struct {
	folder string
	below  map[any]*route // by the value in the next column
}

// maxRoutes bounds what a router refiles.
const maxRoutes = 1 << 16

func (t *Table) newRouter() *router {
	return &router{columns: t.def.PartitionColumns(), env: t.host.Env}
}

// route returns the rows that belong in each folder, given their partition columns.
func (r *router) route(values []*vec.Vector, n int) map[string][]int32 {
	if r.known > maxRoutes {
		r.top, r.known = route{}, 0
	}
	rows := map[string][]int32{}
	for row := range n {
		at := &r.top
		for level, column := range values {
			at = r.descend(at, level, column.Get(row))
		}
		rows[at.folder] = append(rows[at.folder], int32(row))
	}
	return rows
}

func (r *router) descend(from *route, level int, value any) *route {
	column := r.columns[level]
	key := value
	if column.Type.IsFloating() && value != nil { // in a map, -0.0 is 0.0 and NaN is nothing
		key = cast.Text(value, column.Type, r.env)
	}
	if next := from.below[key]; next != nil {
		return next
	}
	if from.below == nil {
		from.below = map[any]*route{}
	}
	if text, ok := key.(string); ok {
		key = strings.Clone(text) // its batch is only borrowed
	}
	next := &route{folder: path.Join(from.folder, folderOf(column, value, r.env).Folder())}
	from.below[key] = next
	r.known++
	return next
}

// folderOf returns a boxed value as the name of a folder spells it.
func folderOf(column types.Field, value any, env plan.Env) listing.PartitionValue {
	folder := listing.PartitionValue{Column: column.Name}
	if value != nil {
		folder.Value = new(cast.Text(value, column.Type, env))
	}
	return folder
}

package jsonl

import (
	"io"
	"slices"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/types"
)

// orderMark, after an object, says that its keys are in the order of the columns. Otherwise they are sorted, as
// Spark sorts them, since JSON gives their order no meaning. Every reader of JSON passes over it.
const orderMark = "\t"

// Export writes one file for other programs, in which every row has every key, and times are exact.
type Export struct{ *Format }

// NewExport returns the format of a .jsonl file.
func NewExport(job files.Job, env plan.Env) Export {
	options := codec.ExactTimes()
	options["ignoreNullFields"] = "false"
	return Export{New(job, codec.NewOptions(options), env, false)}
}

// NewWriter implements files.Format.
func (x Export) NewWriter(w io.Writer, schema []types.Field) (files.Writer, error) {
	row, mark := types.Struct(schema...), ""
	if row.Contains(func(t *types.Type) bool { return !slices.IsSortedFunc(t.Fields, byName) }) {
		mark = orderMark
	}
	write := x.Writer(row)
	return x.framing.NewWriter(w, func(values []any) string {
		line := string(write(nil, values)) + mark
		mark = "" // once is enough
		return line
	})
}

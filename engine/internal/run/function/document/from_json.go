package document

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// jsonParser is a call of from_json.
type jsonParser struct {
	scanner  json.Scanner
	schema   *types.Type // without the field for malformed text
	corrupt  int         // the position of that field, or -1
	failFast bool
	whole    *codec.Reader
	element  *codec.Reader // for an array of structs, which may be written as its one object
}

func fromJSON(c *plan.Call) fn.RowSetter {
	o := optionsIn(c.Args, 2)
	j := codec.JSONOf(o, c.Env)
	p := &jsonParser{
		scanner:  json.Scanner{Syntax: j.Syntax},
		corrupt:  corruptField(c.T, o),
		failFast: isFailFast(o),
	}
	p.schema = withoutField(c.T, p.corrupt)
	p.whole = j.Reader(c.T, p.schema)
	if c.T.Kind == types.ArrayKind && c.T.Elem.Kind == types.StructKind {
		p.element = j.Reader(c.T.Elem, nil)
	}
	return p.set
}

// fieldsAreApart reports whether no field of a call's result depends on how well the others fit.
func fieldsAreApart(c *plan.Call) bool {
	o := optionsIn(c.Args, 2)
	return !isFailFast(o) && corruptField(c.T, o) < 0
}

func (p *jsonParser) set(args []*vec.Vector, out *vec.Vector, row int) error {
	text := args[0].Str(row)
	clean := p.read(text, out, row)
	if !clean && p.failFast {
		return malformed(text, p.schema.SQL())
	}

	if !clean && out.IsNull(row) && p.schema.Kind == types.StructKind {
		out.Nulls[row] = false
		for _, field := range out.Kids {
			field.SetNull(row)
		}
	}
	if p.corrupt >= 0 {
		showUnlessClean(out.Kids[p.corrupt], row, text, clean)
	}
	return nil
}

func (p *jsonParser) read(text string, out *vec.Vector, row int) (clean bool) {
	switch v, _, ok := p.scanner.Scan(text); {
	case !ok:
		out.SetNull(row)
		return strings.TrimSpace(text) == ""
	case v.Kind() == json.Null && p.schema.Kind != types.VariantKind:
		out.SetNull(row)
		return false
	case v.Kind() == json.Object && p.element != nil:
		return p.element.ReadAlone(v, out, row)
	default:
		return p.whole.Read(v, out, row)
	}
}

package document

import (
	"strings"

	"matchbook/engine/internal/cast"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
)

func (x xmlCodec) spell(row any, t *types.Type) string {
	if x.indent == "" {
		return x.elements(x.rowTag, row, t, "") + "\n"
	}
	return x.elements(x.rowTag, row, t, "\n")[1:]
}

// elements spells a value under a name: once, or once for each element of an array. Each starts with margin.
func (x xmlCodec) elements(name string, value any, t *types.Type, margin string) string {
	switch {
	case value == nil && x.hasNull:
		return x.elements(name, x.null, types.String, margin)
	case value == nil:
		return ""
	case !t.IsNested():
		return margin + "<" + name + ">" + textEscapes.Replace(x.Speller(t)(value)) + "</" + name + ">"
	case t.Kind != types.ArrayKind:
		return x.container(name, value, t, margin)
	}
	var b strings.Builder
	for _, element := range value.([]any) {
		if t.Elem.Kind == types.ArrayKind {
			b.WriteString(x.container(name, []any{element}, types.Struct(types.Field{Name: x.itemTag, Type: t.Elem}), margin))
		} else {
			b.WriteString(x.elements(name, element, t.Elem, margin))
		}
	}
	return b.String()
}

// container spells a struct or a map as one element.
func (x xmlCodec) container(name string, value any, t *types.Type, margin string) string {
	m, isMap := value.(vec.Map)
	if !isMap {
		m.Values = value.([]any)
	}
	var attributes, content strings.Builder
	closingMargin := ""
	for i, member := range m.Values {
		var key string
		if isMap {
			key = cast.Text(m.Keys[i], t.Key, x.Env)
		} else {
			key = t.Fields[i].Name
		}
		memberType := cast.MemberType(t, i)
		switch attribute, isAttribute := strings.CutPrefix(key, x.prefix); {
		case member == nil && (isAttribute || key == x.valueTag):
		case key == x.valueTag:
			content.WriteString(textEscapes.Replace(x.Speller(memberType)(member)))
		case isAttribute:
			attributes.WriteString(" " + attribute + `="` + attributeEscapes.Replace(x.Speller(memberType)(member)) + `"`)
		default:
			if child := x.elements(key, member, memberType, margin+x.indent); child != "" {
				content.WriteString(child)
				closingMargin = margin
			}
		}
	}
	if content.Len() == 0 {
		return margin + "<" + name + attributes.String() + "/>"
	}
	return margin + "<" + name + attributes.String() + ">" + content.String() + closingMargin + "</" + name + ">"
}

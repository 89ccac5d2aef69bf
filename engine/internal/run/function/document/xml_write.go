package document

import (
	"fmt"
	"regexp"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// xmlWriter spells one row. It keeps the first error.
type xmlWriter struct {
	xmlCodec
	err error
}

func (x xmlCodec) spell(row any, t *types.Type) (string, error) {
	w := &xmlWriter{xmlCodec: x}
	if x.indent == "" {
		text := w.elements(x.rowTag, row, t, "")
		return text + "\n", w.err
	}
	text := w.elements(x.rowTag, row, t, "\n")
	return text[1:], w.err
}

func (x *xmlWriter) refuse(format string, args ...any) {
	if x.err == nil {
		x.err = sqlerr.New("INVALID_PARAMETER_VALUE.XML", format, args...)
	}
}

var xmlName = regexp.MustCompile(`^[\pL_:][\pL\pN\pM_:.\x{b7}-]*$`)

func (x *xmlWriter) checkName(name string) {
	if x.checksNames && !xmlName.MatchString(name) {
		x.refuse("'%s' is not a name in XML.", name)
	}
}

// escaped spells a scalar. As in Spark, a > is escaped only where it might complete a ]]>.
func (x *xmlWriter) escaped(value any, t *types.Type, inAttribute bool) string {
	var b strings.Builder
	text := scalarSpeller(x.Values, t)(value)
	for i, r := range text {
		isBlank := r == '\t' || r == '\n'
		switch {
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>' && !inAttribute && (i == 0 || text[i-1] == ']'):
			b.WriteString("&gt;")
		case r == '"' && inAttribute:
			b.WriteString("&quot;")
		case r == '\r' || isBlank && inAttribute || r >= 0x7f && r <= 0x9f && !inAttribute:
			fmt.Fprintf(&b, "&#x%x;", r)
		case r < ' ' && !isBlank:
			x.refuse("XML cannot hold the character %U.", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// elements spells a value under a name: once, or once for each element of an array. Each starts with margin.
func (x *xmlWriter) elements(name string, value any, t *types.Type, margin string) string {
	switch {
	case value == nil && x.hasNull:
		return x.elements(name, x.null, types.String, margin)
	case value == nil:
		return ""
	case !t.IsNested():
		x.checkName(name)
		return margin + "<" + name + ">" + x.escaped(value, t, false) + "</" + name + ">"
	case t.Kind != types.ArrayKind:
		return x.container(name, value, t, margin)
	}
	var b strings.Builder
	for _, element := range value.([]any) {
		if t.Elem.Kind == types.ArrayKind {
			wrapper := types.Struct(types.Field{Name: x.itemTag, Type: t.Elem})
			b.WriteString(x.container(name, []any{element}, wrapper, margin))
		} else {
			b.WriteString(x.elements(name, element, t.Elem, margin))
		}
	}
	return b.String()
}

// container spells a struct or a map as one element.
func (x *xmlWriter) container(name string, value any, t *types.Type, margin string) string {
	x.checkName(name)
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
		if member == nil && x.hasNull {
			member = x.null
			memberType = types.String
		}
		switch attribute, isAttribute := strings.CutPrefix(key, x.prefix); {
		case member == nil && (isAttribute || key == x.valueTag):
		case key == x.valueTag:
			content.WriteString(x.escaped(member, memberType, false))
		case isAttribute:
			x.checkName(attribute)
			attributes.WriteString(" " + attribute + `="` + x.escaped(member, memberType, true) + `"`)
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

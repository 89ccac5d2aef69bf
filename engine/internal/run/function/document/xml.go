package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var xmlDefs = []*fn.Def{
	{
		Name: "from_xml",
		Doc: "An XML element read as a schema says, with a map of options. " +
			"A field _name is an attribute, and _VALUE is the text beside them.",
		Examples: fn.Examples{
			`from_xml('<tree id="7"><age>12</age></tree>', '_id INT, age INT')`: `{"_id":7,"age":12}`,
		},
		Args:     readerArgs,
		Prepare:  reading(xmlOf),
		Impl:     parsing(xmlParser),
		Spelling: fn.Leading(1),
		Result: func(s *fn.Site) *types.Type {
			t := structSchemaArg(s)
			s.Fail(refuseVariants(s, t))
			return t
		},
	},
	{
		Name:     "to_xml",
		Doc:      "A struct as an XML element, with a map of options.",
		Examples: fn.Examples{"to_xml(named_struct('_id', 7), map('rowTag', 'tree'))": `<tree id="7"/>`},
		Args:     fn.Args(anyStruct, fn.Optional(fn.Any)),
		Result:   fn.Returns(types.String),
		Spelling: fn.Leading(1),
		Prepare: func(s *fn.Site) error {
			s.Fail(foldOptions(s, 1, xmlOf))
			return refuseVariants(s, s.Type(0))
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			x := xmlOf(optionsIn(c.Args, 1), c.Env)
			return fn.Boxed(func(args []any) (any, error) { return x.spell(args[0], c.Args[0].Type()) }).Total()
		}),
	},
	inference("schema_of_xml", "The type that reads a sample XML element.",
		fn.Examples{
			`schema_of_xml('<tree id="7"><leaf>a</leaf><leaf>b</leaf></tree>')`: "STRUCT<_id: BIGINT, " +
				"leaf: ARRAY<STRING>>",
		}, xmlOf, inferXML),
}

// xmlCodec is how Spark's options say that values are spelled in XML.
type xmlCodec struct {
	codec.CSV                                             // for its scalars
	rowTag, valueTag, prefix, itemTag, indent, null       string
	hasNull, excludeAttributes, trims, infers, ignoreCase bool
	checksNames                                           bool
	stopsAtFault                                          bool // the members after one that cannot be read are NULL
}

func xmlOf(o *codec.Options, env plan.Env) xmlCodec {
	x := xmlCodec{
		CSV:               codec.CSV{Values: codec.ValuesOf(o, env)},
		rowTag:            o.Text("ROW", "rowTag"),
		valueTag:          o.Text("_VALUE", "valueTag"),
		prefix:            o.Text("_", "attributePrefix"),
		itemTag:           o.Text("item", "arrayElementName"),
		indent:            o.Text("    ", "indent"),
		excludeAttributes: o.Flag(false, "excludeAttribute"),
		trims:             o.Flag(true, "ignoreSurroundingSpaces"),
		infers:            o.Flag(true, "inferSchema"),
		ignoreCase:        !env.CaseSensitive,
	}
	x.checksNames = o.Flag(true, "validateName")
	x.NoDates = !o.Flag(true, "preferDate")

	for _, key := range []string{"rowTag", "valueTag"} {
		if value, given := o.Lookup(key); given && (value == "" || strings.ContainsAny(value, "<>")) {
			o.Refuse(key, value, "a name without angle brackets")
		}
	}
	checkFileOptions(o, "multiLine", "ignoreNamespace")
	x.null, x.hasNull = o.Lookup("nullValue")
	x.NonFinite = map[string]string{} // Java's words alone
	return x
}

func refuseVariants(s *fn.Site, t *types.Type) error {
	if t.Contains(types.Variant.Equal) {
		return sqlerr.NotImplemented("VARIANT in `%s`", s.Name)
	}
	return nil
}

func xmlParser(t *types.Type, o *codec.Options, env plan.Env) textParser {
	x := xmlOf(o, env)
	return func(text string) (any, bool, error) {
		root := rootElement(text)
		if root == nil {
			return nil, false, nil
		}
		value, clean := x.readStruct(root, t)
		return value, clean, nil
	}
}

// rootElement is nil for text that is not well-formed.
func rootElement(text string) *xmlquery.Node {
	document, err := xmlquery.Parse(strings.NewReader(text))
	if err != nil {
		return nil
	}
	return document.SelectElement("*")
}

// member is an attribute, a child element or the text of an element. Only a child has a node.
type member struct {
	name, text string
	node       *xmlquery.Node
}

func qualified(prefix, name string) string { return strings.TrimPrefix(prefix+":"+name, ":") }

func (x xmlCodec) members(element *xmlquery.Node) (members []member) {
	for _, attr := range element.Attr {
		if !x.excludeAttributes {
			name := x.prefix + qualified(attr.Name.Space, attr.Name.Local)
			members = append(members, member{name: name, text: attr.Value})
		}
	}
	for child := element.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == xmlquery.ElementNode:
			name := qualified(child.Prefix, child.Data)
			members = append(members, member{name: name, text: child.InnerText(), node: child})
		case child.Type != xmlquery.CommentNode && strings.TrimSpace(child.Data) != "":
			members = append(members, member{name: x.valueTag, text: child.Data})
		}
	}
	return members
}

func (x xmlCodec) readStruct(element *xmlquery.Node, t *types.Type) (any, bool) {
	fields := make([]any, len(t.Fields))
	clean := true
	for _, m := range x.members(element) {
		i := slices.IndexFunc(t.Fields, func(f types.Field) bool {
			return f.Name == m.name || x.ignoreCase && strings.EqualFold(f.Name, m.name)
		})
		if i < 0 {
			continue
		}

		field := t.Fields[i].Type
		repeats := field.Kind == types.ArrayKind
		if repeats {
			field = field.Elem
		}

		value, ok := x.read(m, field)
		if !ok && x.stopsAtFault {
			return fields, false
		}
		clean = clean && ok
		if ok && repeats {
			earlier, _ := fields[i].([]any)
			fields[i] = append(earlier, value)
		} else if ok {
			fields[i] = value
		}
	}
	return fields, clean
}

func (x xmlCodec) read(m member, t *types.Type) (value any, clean bool) {
	switch {
	case m.node != nil && t.Kind == types.StructKind:
		return x.readStruct(m.node, t)
	case m.node != nil && t.Kind == types.MapKind:
		var entries vec.Map
		for _, entry := range x.members(m.node) {
			value, clean = x.read(entry, t.Elem)
			if !clean {
				return nil, false
			}
			entries.Keys = append(entries.Keys, entry.name)
			entries.Values = append(entries.Values, value)
		}
		return entries, true
	case t.IsNested():
		return nil, false
	case m.node != nil && m.node.SelectElement("*") != nil:
		if t.Kind != types.StringKind {
			return nil, false
		}
		return m.node.OutputXML(false), true
	}

	if x.trims {
		m.text = strings.TrimSpace(m.text)
	}
	if x.hasNull && m.text == x.null || m.text == "" && t.Kind != types.StringKind {
		return nil, true
	}
	value = x.Parser(t)(m.text)
	return value, value != nil
}

func inferXML(x xmlCodec, sample string) (*types.Type, error) {
	root := rootElement(sample)
	if root == nil {
		return types.Struct(types.Field{Name: "_corrupt_record", Type: types.String, Nullable: true}), nil
	}
	return cmp.Or(codec.JSON{}.Settled(x.inferStruct(x.members(root))), types.Struct()), nil
}

func (x xmlCodec) inferStruct(members []member) *types.Type {
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	var fields []types.Field
	for i, m := range members {
		if i == 0 || members[i-1].name != m.name {
			fields = append(fields, types.Field{Name: m.name, Type: x.infer(m), Nullable: true})
			continue
		}
		last := &fields[len(fields)-1]
		last.Type = types.Array(x.merge(cmp.Or(last.Type.Elem, last.Type), x.infer(m)), true)
	}
	return types.Struct(fields...)
}

func (x xmlCodec) infer(m member) *types.Type {
	if m.node != nil {
		members := x.members(m.node)
		if slices.ContainsFunc(members, func(m member) bool { return m.name != x.valueTag }) {
			return x.inferStruct(members)
		}
	}
	text := strings.TrimSpace(m.text)
	switch t := x.Classifier()(text); {
	case text == "":
		return types.Null
	case !x.infers:
		return types.String
	case t.Kind == types.IntKind:
		return types.Long
	case t.Kind == types.DecimalKind:
		return types.Double
	default:
		return t
	}
}

// merge takes plain text that meets an element with members for that element's own text, and one element that
// meets several for an array of one.
func (x xmlCodec) merge(a, b *types.Type) *types.Type {
	if a.Kind != types.StructKind && b.Kind == types.StructKind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.ArrayKind || b.Kind == types.ArrayKind:
		return types.Array(x.merge(cmp.Or(a.Elem, a), cmp.Or(b.Elem, b)), true)
	case a.Kind != types.StructKind || b.Kind == types.NullKind:
		return codec.MergeInferred(a, b)
	case b.Kind != types.StructKind:
		b = types.Struct(types.Field{Name: x.valueTag, Type: b, Nullable: true})
	}

	fields := slices.Clone(a.Fields)
	find := types.FieldFinder(a.Fields)
	for _, field := range b.Fields {
		if at := find(field.Name); at >= 0 && (x.ignoreCase || fields[at].Name == field.Name) {
			fields[at].Type = x.merge(fields[at].Type, field.Type)
		} else {
			fields = append(fields, field)
		}
	}
	slices.SortStableFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
	return types.Struct(fields...)
}

package document

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/antchfx/xmlquery"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/types"
)

// XMLRows reads and spells the rows of a file of XML, as from_xml and to_xml do one element.
type XMLRows struct{ codec xmlCodec }

// XMLRowsOf reads the options that say how.
func XMLRowsOf(o *codec.Options, env plan.Env) XMLRows {
	x := xmlOf(o, env)
	x.stopsAtFault = true
	return XMLRows{x}
}

// Read returns the fields of a STRUCT, which are nil if the text is not well-formed, and whether all could be read.
func (r XMLRows) Read(element string, row *types.Type) (fields []any, clean bool) {
	root := rowElement(element)
	if root == nil {
		return nil, false
	}
	value, clean := r.codec.readStruct(root, row)
	return value.([]any), clean
}

// Infer returns the STRUCT that reads an element, or nil if that is not well-formed.
func (r XMLRows) Infer(element string) *types.Type {
	root := rowElement(element)
	if root == nil {
		return nil
	}
	return r.codec.inferStruct(r.codec.members(root))
}

// Merge returns the STRUCT that reads what either of two does.
func (r XMLRows) Merge(a, b *types.Type) *types.Type { return r.codec.merge(a, b) }

// Columns returns those of a file, once the types of all its rows are merged.
func (XMLRows) Columns(merged *types.Type) []types.Field {
	return cmp.Or(codec.JSON{}.Settled(merged), types.Struct()).Fields
}

// Spell returns a row as it stands within the file's root, with the line break before it.
func (r XMLRows) Spell(fields []any, row *types.Type) (string, error) {
	w := &xmlWriter{xmlCodec: r.codec}
	margin := ""
	if w.indent != "" {
		margin = "\n" + w.indent
	}
	text := w.elements(w.rowTag, fields, row, margin)
	return text, w.err
}

var xmlPrefix = regexp.MustCompile(`[<\s]([\pL_][\pL\pN_.-]*):[\pL_]`)

// rowElement is rootElement for one that is cut from its file, and so from the declarations of its prefixes.
func rowElement(text string) *xmlquery.Node {
	if root := rootElement(text); root != nil {
		return root
	}
	var declarations strings.Builder
	isDeclared := map[string]bool{"xml": true, "xmlns": true}
	for _, match := range xmlPrefix.FindAllStringSubmatch(text, -1) {
		if prefix := match[1]; !isDeclared[prefix] {
			isDeclared[prefix] = true
			declarations.WriteString(" xmlns:" + prefix + `="` + prefix + `"`)
		}
	}
	file := rootElement("<file" + declarations.String() + ">" + text + "</file>")
	if file == nil {
		return nil
	}
	return file.SelectElement("*")
}

package xlsx

import "encoding/xml"

const (
	spreadsheetML  = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationshipML = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentType    = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	startOfRelationships = xml.Header +
		`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
)

// These are the positions of the cell formats in the styles below.
const (
	plainStyle = iota
	dateStyle
	timestampStyle
)

// fixedParts are those that every exported workbook has alike.
var fixedParts = []struct{ name, content string }{
	{"[Content_Types].xml", xml.Header + `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="` + contentType + `sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="` + contentType + `styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentType + `worksheet+xml"/>
</Types>`},
	{"_rels/.rels", startOfRelationships + `
<Relationship Id="rId1" Type="` + relationshipML + `/officeDocument" Target="xl/workbook.xml"/>
</Relationships>`},
	{"xl/_rels/workbook.xml.rels", startOfRelationships + `
<Relationship Id="rId1" Type="` + relationshipML + `/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="` + relationshipML + `/styles" Target="styles.xml"/>
</Relationships>`},
	{"xl/styles.xml", xml.Header + `<styleSheet xmlns="` + spreadsheetML + `">
<numFmts count="2">
<numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/>
</numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`},
}

// startOfSheet takes the number of columns.
const startOfSheet = xml.Header + `<worksheet xmlns="` + spreadsheetML + `">
<cols><col min="1" max="%d" width="20" customWidth="1"/></cols>
<sheetData>
`

const endOfSheet = `</sheetData></worksheet>`

// resultName is defined as the range of an exported result.
// It says that the first row is the header, and that empty rows are rows.
const resultName = "MatchbookResult"

// workbookOfResult takes the last column and the last row.
const workbookOfResult = xml.Header + `<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationshipML + `">
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>
<definedNames><definedName name="` + resultName + `">Sheet1!$A$1:$%s$%d</definedName></definedNames>
</workbook>`

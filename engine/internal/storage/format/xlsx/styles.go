package xlsx

import (
	"strings"

	"github.com/xuri/nfp"
)

// style is what a cell's format says about its number.
// A date is stored as a count of days, and only this tells the two apart.
type style struct {
	moment bool // a date, perhaps with a time
	clock  bool // a time of day, or a duration
	digits int  // to which a code such as 00421 is padded
}

func (b *book) loadStyles(part string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &sheet); err != nil {
		return err
	}
	custom := map[int]style{}
	for _, f := range sheet.Custom {
		custom[f.ID] = customStyle(f.Code)
	}
	for _, cell := range sheet.Cells {
		s, isCustom := custom[cell.ID]
		if !isCustom {
			s = builtInStyle(cell.ID)
		}
		b.styles = append(b.styles, s)
	}
	return nil
}

// builtInStyle knows the formats of ECMA-376, part 1, 18.8.30.
func builtInStyle(id int) style {
	switch {
	case 18 <= id && id <= 21, 32 <= id && id <= 33, 45 <= id && id <= 47:
		return style{clock: true}
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return style{moment: true}
	default:
		return style{}
	}
}

func customStyle(format string) style {
	if strings.Trim(format, "0") == "" {
		return style{digits: len(format)}
	}
	parser := nfp.NumberFormatParser()
	units := ""
	for _, section := range parser.Parse(format) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes {
				units += strings.ToLower(token.TValue)
			}
		}
	}
	clock := strings.ContainsAny(units, "hs") && !strings.ContainsAny(units, "yd")
	return style{moment: units != "" && !clock, clock: clock}
}

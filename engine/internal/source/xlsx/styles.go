package xlsx

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// A cell stores a date as a number, and only its style tells the two apart. These take the place of its own format.
const (
	momentMark   = "\uE000" // before a count of days: the library's own dates drop fractions of a second
	momentFormat = `"` + momentMark + `"0.0000000000`
	clockFormat  = "[hh]:mm:ss"
	noFormat     = -1 // an id that names none, so that the stored value is given
)

// spellPlainly changes the styles of an open workbook so that they neither round, group nor localise a value.
func spellPlainly(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	formats := make([]string, len(book.Styles.CellXfs.Xf))
	for i := range formats {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		formats[i] = plainFormat(style)
	}
	ids := map[string]int{"": noFormat}
	for _, format := range formats {
		if _, known := ids[format]; !known {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			if err != nil {
				return err
			}
			ids[format] = *book.Styles.CellXfs.Xf[added].NumFmtID
		}
	}
	for i, format := range formats {
		book.Styles.CellXfs.Xf[i].NumFmtID = new(ids[format])
	}
	return nil
}

// epochOf returns the time from which a workbook counts days.
func epochOf(book *excelize.File) (time.Time, error) {
	properties, err := book.GetWorkbookProps()
	if properties.Date1904 != nil && *properties.Date1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC), err
	}
	return epoch1900, err
}

var epoch1900 = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// spellMoment turns a cell in momentFormat into a date, with its time to the millisecond if it has one. It leaves any other alone.
func spellMoment(text string, epoch time.Time) string {
	if !strings.Contains(text, momentMark) {
		return text
	}
	days, err := strconv.ParseFloat(strings.Replace(text, momentMark, "", 1), 64)
	if err != nil {
		return text
	}
	if epoch.Equal(epoch1900) && 1 <= days && days < 60 { // Excel counts a 29 February 1900
		days++
	}
	moment := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*60*60*1000))).UTC()
	return strings.TrimSuffix(moment.Format(time.DateTime+".999"), " 00:00:00")
}

func plainFormat(style *excelize.Style) string {
	if style.CustomNumFmt != nil {
		return plainCustomFormat(*style.CustomNumFmt)
	}
	// These are the built-in formats of ECMA-376, part 1, 18.8.30.
	switch id := style.NumFmt; {
	case 18 <= id && id <= 21, 32 <= id && id <= 33, 45 <= id && id <= 47:
		return clockFormat
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return momentFormat
	default:
		return ""
	}
}

func plainCustomFormat(format string) string {
	if len(format) > 1 && strings.Trim(format, "0") == "" {
		return format // pads a code such as 00421
	}
	parser, units := nfp.NumberFormatParser(), ""
	for _, section := range parser.Parse(format) {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeDateTimes || token.TType == nfp.TokenTypeElapsedDateTimes {
				units += strings.ToLower(token.TValue)
			}
		}
	}
	switch {
	case units == "":
		return ""
	case strings.ContainsAny(units, "hs") && !strings.ContainsAny(units, "yd"):
		return clockFormat
	default:
		return momentFormat
	}
}

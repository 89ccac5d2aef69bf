package csv

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"matchbook/engine/internal/run/codec"
)

// readPlainNumber refuses what is more likely a code: 01234, +4420 and 2310009E13.
func readPlainNumber(text string) (value, bool) {
	if _, ok := codec.DigitsOf(text); !ok {
		return value{}, false
	}
	unsigned := strings.TrimLeft(text, "+-")
	whole := codec.LeadingDigits(unsigned)
	isCode := codec.HasLeadingZero(unsigned) ||
		text[0] == '+' && whole == len(unsigned) ||
		whole > 1 && whole < len(unsigned) && unsigned[whole] != '.'
	return value{plain: text, confidence: likely}, !isCode
}

var (
	accountingNegative = regexp.MustCompile(`^(?:\((\d.*)\)|(\d.*)-|\x{2212}(\d.*))$`)
	price              = regexp.MustCompile(`^(?:([-(]?)(\p{Sc})\p{Zs}*(.+)|(.+?)\p{Zs}*(\p{Sc}))$`)
)

// cutCurrency takes the sign, if there is one, from the front or the end of an amount of money.
func cutCurrency(text string) (amount, sign string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '$' || r > unicode.MaxASCII }) {
		return text, ""
	}
	parts := price.FindStringSubmatch(text)
	if parts == nil {
		return text, ""
	}
	return parts[1] + parts[3] + parts[4], parts[2] + parts[5]
}

// groupedNumbers reads numbers with the given decimal mark, whose thousands may be set apart, and amounts of money.
func groupedNumbers(group, mark string) func(string) (value, bool) {
	whole := `(\d+|[1-9]\d{0,2}(?:([` + group + ` '\x{2019}\x{a0}\x{202f}])\d{3})+)`
	shape := regexp.MustCompile(`^(-?)` + whole + `(?:[` + mark + `](\d+))?([eE][-+]?\d+)?$`)
	return func(text string) (value, bool) {
		if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) { // which spares a word the patterns
			return value{}, false
		}
		amount, currency := cutCurrency(text)
		if negative := accountingNegative.FindStringSubmatch(amount); negative != nil {
			amount = "-" + negative[1] + negative[2] + negative[3]
		}
		parts := shape.FindStringSubmatch(amount)
		if parts == nil {
			return value{}, false
		}
		n := grouped{whole: parts[2], group: parts[3], mark: mark, fraction: parts[4]}
		plain := parts[1] + strings.ReplaceAll(n.whole, n.group, "")
		if n.fraction != "" {
			plain += "." + n.fraction
		}
		v, ok := readPlainNumber(plain + parts[5])
		v.currency = currency
		v.confidence = n.confidence()
		if amount != text || parts[1]+parts[5] != "" { // neither a list nor a code has a sign
			v.confidence = max(v.confidence, likely)
		}
		return v, ok
	}
}

// grouped is the parts of a number as it is written.
type grouped struct{ whole, group, mark, fraction string }

func (n grouped) confidence() confidence {
	switch {
	case n.group != "" && n.fraction != "":
		return certain
	case n.fraction != "" && (n.mark == "." || n.whole == "0" || n.fraction[0] == '0'):
		return likely
	case n.group == "": // 2,5 may be a list
		return possible
	}
	if _, err := netip.ParseAddr(n.whole); err == nil {
		return possible
	}
	groups := strings.Split(n.whole, n.group)
	switch {
	case len(groups[0]) < 3, strings.Contains(n.whole, n.group+"000"):
		return likely
	case n.group == ",", n.group == " ", n.group == "." && len(groups) > 2: // as in lists and telephone numbers
		return possible
	default:
		return likely
	}
}

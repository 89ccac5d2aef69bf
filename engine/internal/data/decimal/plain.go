package decimal

// ParsePlain is ParseShort for the form -123.45 alone, which is the same in every format. It refuses minus zero.
func ParsePlain(text string) (unscaled int64, scale int, ok bool) {
	negative := text != "" && text[0] == '-'
	if negative {
		text = text[1:]
	}

	whole := 0
	for ; whole < len(text) && text[whole]-'0' <= 9; whole++ {
		unscaled = unscaled*10 + int64(text[whole]-'0')
	}
	if whole < len(text) {
		scale = len(text) - whole - 1
		if text[whole] != '.' || scale == 0 {
			return 0, 0, false
		}
		for _, c := range []byte(text[whole+1:]) {
			if c-'0' > 9 {
				return 0, 0, false
			}
			unscaled = unscaled*10 + int64(c-'0')
		}
	}

	switch {
	case whole == 0 || whole+scale > MaxInt64Digits:
		return 0, 0, false
	case negative:
		return -unscaled, scale, unscaled != 0
	default:
		return unscaled, scale, true
	}
}

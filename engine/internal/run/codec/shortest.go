package codec

import "math"

// isShortest reports that unscaled / 10^scale, which has 16 or 17 digits, is how programs print a DOUBLE: of the
// numerals that round to it, the shortest and nearest. If it does not, that still may be so.
// It spares inference parsing and printing each such number.
func isShortest(unscaled uint64, scale int) bool {
	const mantissaBits = 53
	fraction, exponent := math.Frexp(float64(unscaled) / float64(powersOfTen[scale]))
	mantissa := int64(fraction * (1 << mantissaBits))
	shift := mantissaBits - exponent - scale
	// The estimate may be a step off, and steps change their size at a power of two.
	if shift < 0 || mantissa < 1<<(mantissaBits-1)+4 || mantissa > 1<<mantissaBits-4 {
		return false
	}

	// In some tiny unit, these are the step between doubles, that between numerals, and how far this numeral
	// lies above its double. The high bits of the two products cancel.
	doubleStep, numeralStep := powersOfTen[scale]>>scale, int64(1)<<shift
	above := int64(unscaled<<shift) - mantissa*doubleStep
	for 2*above > doubleStep {
		above -= doubleStep
	}
	for 2*above < -doubleStep {
		above += doubleStep
	}

	distance := max(above, -above)
	lastDigit := int64(unscaled % 10)
	toShorter := min(lastDigit*numeralStep-above, (10-lastDigit)*numeralStep+above)
	return 2*distance < min(doubleStep, numeralStep) && 2*toShorter > doubleStep
}

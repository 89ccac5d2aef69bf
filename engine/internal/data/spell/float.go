// Package spell writes values as text, the way Spark does.
package spell

import (
	"math"
	"strconv"
	"strings"
)

// Double spells f as Java 17 does: 1.0, 0.001, 1.0E7, NaN, -Infinity.
func Double(f float64) string { return string(AppendDouble(make([]byte, 0, 32), f)) }

// Float is Double with the digits that identify a FLOAT.
func Float(f float32) string { return string(AppendFloat(make([]byte, 0, 32), f)) }

// AppendDouble appends what Double returns.
func AppendDouble(b []byte, f float64) []byte { return appendFloating(b, f, 64) }

// AppendFloat appends what Float returns.
func AppendFloat(b []byte, f float32) []byte { return appendFloating(b, float64(f), 32) }

func appendFloating(b []byte, f float64, bitSize int) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	case f == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		b = strconv.AppendFloat(b, f, 'f', -1, bitSize)
		if f == math.Trunc(f) {
			b = append(b, ".0"...)
		}
		return b
	}

	s := Scientific(f, bitSize)
	if !strings.Contains(s, ".") {
		// Java writes two digits at least, and picks the nearest two: 4.9E-324.
		s = strconv.FormatFloat(f, 'E', 1, bitSize)
	}
	mantissa, exponent, _ := strings.Cut(s, "E")
	power, _ := strconv.ParseInt(exponent, 10, 64)
	b = append(append(b, mantissa...), 'E')
	return strconv.AppendInt(b, power, 10)
}

// Scientific writes a finite number with an exponent, in the digits that Java 17 chooses. They are the fewest that
// identify it, except that a large whole number loses only those that lie well within the gap to its neighbours.
func Scientific(f float64, bitSize int) string {
	precision := 53
	if bitSize == 32 {
		precision = 24
	}
	_, bits := math.Frexp(f)
	if bits <= precision || bits > 63 {
		return strconv.FormatFloat(f, 'E', -1, bitSize)
	}

	unit := uint64(1)
	for quarterGap := uint64(1) << (bits - precision) / 4; unit*10 <= quarterGap; {
		unit *= 10
	}

	digits := strconv.FormatUint((uint64(math.Abs(f))+unit/2)/unit*unit, 10)
	mantissa := strings.TrimSuffix(strings.TrimRight(digits[:1]+"."+digits[1:], "0"), ".")
	if f < 0 {
		mantissa = "-" + mantissa
	}
	return mantissa + "E" + strconv.Itoa(len(digits)-1)
}

package backend

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
)

// Notation is how values are spelled.
type Notation uint8

// The notations. Each is the one before it, with more regard for the reader.
const (
	// SparkSQL is how the spark-sql command prints them.
	SparkSQL Notation = iota
	// Readable writes ordinary amounts without an exponent, and bytes in hexadecimal. It keeps every digit.
	Readable
	// Rounded leaves out the last digits of a DOUBLE, in which the errors of a sum show.
	Rounded
)

// Amounts of these sizes are written without an exponent.
const (
	smallestPlain = 1e-6
	largestPlain  = 1e16
)

// A Rounded number keeps this many digits, or more to reach its cents.
const (
	roundedDigits   = 12
	roundedDecimals = 2
)

// round returns a DOUBLE as the notation shows it.
func (n Notation) round(value float64) float64 {
	if n != Rounded || math.IsInf(value, 0) || math.IsNaN(value) {
		return value
	}
	text := strconv.FormatFloat(value, 'g', roundedDigits, 64)
	if math.Abs(value) >= math.Pow10(roundedDigits-roundedDecimals) {
		text = strconv.FormatFloat(value, 'f', roundedDecimals, 64)
	}
	rounded, _ := strconv.ParseFloat(text, 64) // which was just formatted
	return rounded
}

// plainAmount spells a number of so many bits, or returns "" if it needs an exponent.
func plainAmount(value float64, bits int) string {
	if size := math.Abs(value); size < smallestPlain || size >= largestPlain || math.IsNaN(size) {
		return ""
	}
	text := strconv.FormatFloat(value, 'f', -1, bits)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func hexadecimal(bytes string) string { return strings.ToUpper(hex.EncodeToString([]byte(bytes))) }

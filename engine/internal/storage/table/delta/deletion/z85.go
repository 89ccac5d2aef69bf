package deletion

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// Z85 spells four bytes as five of these digits.
const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

const wordBytes, wordDigits = 4, 5

// encodeZ85 takes whole words.
func encodeZ85(data []byte) string {
	var text []byte
	for chunk := range slices.Chunk(data, wordBytes) {
		var digits [wordDigits]byte
		word := binary.BigEndian.Uint32(chunk)
		for i := range slices.Backward(digits[:]) {
			digits[i] = z85Digits[word%85]
			word /= 85
		}
		text = append(text, digits[:]...)
	}
	return string(text)
}

func decodeZ85(text string) (data []byte, _ error) {
	for digits := range slices.Chunk([]byte(text), wordDigits) {
		var word uint32
		for _, digit := range digits {
			value := strings.IndexByte(z85Digits, digit)
			if value < 0 || len(digits) < wordDigits {
				return nil, fmt.Errorf("%.40q is not Z85", text)
			}
			word = word*85 + uint32(value)
		}
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return data, nil
}

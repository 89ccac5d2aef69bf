package variant

import (
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxDepth keeps the recursion over a variant short. JSON may nest a tenth as deep.
const maxDepth = 10_000

// lackingTypes names the primitive types that follow stringID.
var lackingTypes = []string{"a TIME", "a timestamp in nanoseconds", "a timestamp in nanoseconds", "a UUID"}

func malformed(fault string) error {
	return sqlerr.New("MALFORMED_VARIANT", "A variant is damaged: %s.", fault)
}

// OpenChecked is Open for the two halves of a value that another program wrote.
func OpenChecked(metadata, data string) (Value, error) {
	keys, err := checkMetadata(metadata)
	if err != nil {
		return Value{}, err
	}
	if _, err := checkData(data, keys, 0); err != nil {
		return Value{}, err
	}
	return Value{metadata, data}, nil
}

// checkMetadata returns the number of keys.
func checkMetadata(metadata string) (int, error) {
	if metadata == "" || metadata[0]&0xF != encodingVersion {
		return 0, malformed("its encoding is not version 1")
	}
	width := int(metadata[0]>>6) + 1
	if len(metadata) < 1+width {
		return 0, malformed("its list of keys is cut short")
	}
	keys := unsigned(metadata[1:], width)
	textSize := len(metadata) - 1 - (keys+2)*width
	if textSize < 0 {
		return 0, malformed("its list of keys is cut short")
	}

	previous := 0
	for i := range keys + 1 {
		offset := unsigned(metadata[1+(i+1)*width:], width)
		if offset < previous || offset > textSize {
			return 0, malformed("a key lies outside the list of keys")
		}
		previous = offset
	}
	return keys, nil
}

// checkData returns the size of the value that data starts with.
func checkData(data string, keys, depth int) (int, error) {
	v := Value{data: data}
	switch {
	case data == "":
		return 0, malformed("a value is missing")
	case depth > maxDepth:
		return 0, malformed("it is nested too deeply")
	case v.IsObject() || v.IsArray():
		return v.checkContainer(keys, depth)
	default:
		return v.checkScalar()
	}
}

func (v Value) checkScalar() (int, error) {
	basic, id := v.header()
	if basic == primitiveType {
		switch {
		case id > stringID+len(lackingTypes):
			return 0, malformed("a value has an unknown type")
		case id > stringID:
			return 0, sqlerr.NotImplemented("%s inside a VARIANT", lackingTypes[id-stringID-1])
		case len(v.data) <= payloadSizes[id]:
			return 0, malformed("a value is cut short")
		case decimal4ID <= id && id <= decimal16ID && !v.isValidDecimal():
			return 0, malformed("a decimal has too many digits")
		}
	}
	if v.size() > len(v.data) {
		return 0, malformed("a value is cut short")
	}
	return v.size(), nil
}

func (v Value) isValidDecimal() bool {
	x, scale := v.decimal()
	return scale <= types.MaxPrecision && x.Fits(types.MaxPrecision)
}

func (v Value) checkContainer(keys, depth int) (int, error) {
	if len(v.data) <= v.countWidth() {
		return 0, malformed("a value is cut short")
	}
	l := v.layout()
	if l.members() > len(v.data) || v.size() > len(v.data) {
		return 0, malformed("a value is cut short")
	}

	size := v.size()
	room := size - l.members()
	for i := range l.count {
		if v.IsObject() && l.keyID(v.data, i) >= keys {
			return 0, malformed("a key is not in the list of keys")
		}
		start := min(l.memberStart(v.data, i), size)
		memberSize, err := checkData(v.data[start:size], keys, depth+1)
		if err != nil {
			return 0, err
		}
		// Members that shared their bytes would let a small value unfold without bound.
		room -= memberSize
		if room < 0 {
			return 0, malformed("its members overlap")
		}
	}
	return size, nil
}

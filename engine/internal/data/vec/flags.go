package vec

import "unsafe"

// Or sets each of flags that is set in others, eight at a time.
func Or(flags, others []bool) {
	others = others[:len(flags)]
	i := 0
	for ; i+8 <= len(flags); i += 8 {
		*(*uint64)(unsafe.Pointer(&flags[i])) |= *(*uint64)(unsafe.Pointer(&others[i]))
	}
	for ; i < len(flags); i++ {
		flags[i] = flags[i] || others[i]
	}
}

// Holds returns, for each row of a BOOLEAN, whether it is true and not NULL. It uses *buffer if it must.
func Holds(v *Vector, buffer *[]bool) []bool {
	values := Values[bool](v)
	if v.Nulls == nil {
		return values
	}
	holds := Resize(*buffer, len(values))
	*buffer = holds
	nulls := v.Nulls[:len(values)]
	i := 0
	for ; i+8 <= len(values); i += 8 {
		eight := *(*uint64)(unsafe.Pointer(&values[i])) &^ *(*uint64)(unsafe.Pointer(&nulls[i]))
		*(*uint64)(unsafe.Pointer(&holds[i])) = eight
	}
	for ; i < len(values); i++ {
		holds[i] = values[i] && !nulls[i]
	}
	return holds
}

// Not sets each of out to the opposite of a flag.
func Not(out, flags []bool) {
	const ones = 0x0101010101010101
	flags = flags[:len(out)]
	i := 0
	for ; i+8 <= len(out); i += 8 {
		*(*uint64)(unsafe.Pointer(&out[i])) = *(*uint64)(unsafe.Pointer(&flags[i])) ^ ones
	}
	for ; i < len(out); i++ {
		out[i] = !flags[i]
	}
}

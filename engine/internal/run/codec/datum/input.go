package datum

import (
	"encoding/binary"
	"errors"
	"math"
)

var (
	// ErrShort is the error for bytes that end before a value does.
	ErrShort = errors.New("a value is cut short")
	// ErrMalformed is that for bytes which fit no value of their schema.
	ErrMalformed = errors.New("a value is malformed")
)

// Input is encoded values. After an error it reads as if it had ended.
type Input struct {
	Err error

	data    []byte
	at      int
	empties int // how many items of no bytes the current value has had
}

// Reset moves to the start of some bytes.
func (in *Input) Reset(data []byte) { *in = Input{data: data} }

// Left returns how many bytes are unread.
func (in *Input) Left() int { return len(in.data) - in.at }

func (in *Input) fail(err error) {
	if in.Err == nil {
		in.Err = err
	}
	in.at = len(in.data)
}

// Long consumes one.
func (in *Input) Long() int64 {
	if in.at < len(in.data) && in.data[in.at] < 0x80 {
		only := int64(in.data[in.at])
		in.at++
		return only>>1 ^ -(only & 1)
	}
	n, size := binary.Varint(in.data[in.at:])
	switch {
	case size == 0:
		in.fail(ErrShort)
	case size < 0:
		in.fail(ErrMalformed)
	default:
		in.at += size
	}
	return n
}

func (in *Input) int() int32 {
	n := in.Long()
	if n != int64(int32(n)) {
		in.fail(ErrMalformed)
	}
	return int32(n)
}

// choice consumes the position of one of so many branches or symbols. After an error it returns -1.
func (in *Input) choice(among int) int {
	i := in.Long()
	if uint64(i) >= uint64(among) || in.Err != nil {
		in.fail(ErrMalformed)
		return -1
	}
	return int(i)
}

// Fixed consumes n bytes.
func (in *Input) Fixed(n int64) []byte {
	switch {
	case n < 0:
		in.fail(ErrMalformed)
	case n > int64(in.Left()):
		in.fail(ErrShort)
	default:
		in.at += int(n)
		return in.data[in.at-int(n) : in.at]
	}
	return nil
}

// Bytes consumes a length, and so many bytes.
func (in *Input) Bytes() []byte { return in.Fixed(in.Long()) }

func (in *Input) float() float32 {
	if bits := in.Fixed(4); bits != nil {
		return math.Float32frombits(binary.LittleEndian.Uint32(bits))
	}
	return 0
}

func (in *Input) double() float64 {
	if bits := in.Fixed(8); bits != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(bits))
	}
	return 0
}

// Items begins the next block of an array or a map, and returns how many it has. There are none after the last.
// Each takes at least a byte.
func (in *Input) Items() int { return in.items(false) }

func (in *Input) items(areEmpty bool) int {
	const maxEmpties = 1 << 20 // since no bytes vouch for them
	count := in.Long()
	if count < 0 {
		count = -count
		in.Long() // the size of the block
	}
	switch {
	case count < 0 || areEmpty && count > int64(maxEmpties-in.empties):
		in.fail(ErrMalformed)
	case areEmpty:
		in.empties += int(count)
	case count > int64(in.Left()):
		in.fail(ErrShort)
	}
	if in.Err != nil {
		return 0
	}
	return int(count)
}

// maxNesting keeps the stack from growing with a value of a recursive schema.
const maxNesting = 10_000

var errTooDeep = errors.New("a value is nested too deeply")

// skip passes over a value.
func (in *Input) skip(s *Schema, depth int) {
	if depth > maxNesting {
		in.fail(errTooDeep)
	}
	if s.isEmpty || in.Err != nil {
		return
	}
	switch s.Kind {
	case Int, Long, Enum:
		in.Long()
	case Bytes, String:
		in.Bytes()
	case Boolean:
		in.Fixed(1)
	case Float:
		in.Fixed(4)
	case Double:
		in.Fixed(8)
	case Fixed:
		in.Fixed(int64(s.Size))
	case Union:
		if branch := in.choice(len(s.Branches)); branch >= 0 {
			in.skip(s.Branches[branch], depth+1)
		}
	case Record:
		for i := range s.Fields {
			in.skip(s.Fields[i].Type, depth+1)
		}
	default:
		in.skipItems(s, depth)
	}
}

func (in *Input) skipItems(s *Schema, depth int) {
	areEmpty := s.Kind == Array && s.Items.isEmpty
	for count := in.items(areEmpty); count > 0; count = in.items(areEmpty) {
		for range count {
			if s.Kind == Map {
				in.Bytes()
			}
			in.skip(s.Items, depth+1)
		}
	}
}

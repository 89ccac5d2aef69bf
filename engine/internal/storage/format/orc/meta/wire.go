// Package meta reads and writes the Protocol Buffers messages that describe an ORC file.
// It has the fields that Matchbook uses, under the numbers that the format's specification gives them.
package meta

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is the error for a message that breaks the encoding.
var ErrMalformed = errors.New("its metadata is malformed")

// field is one of a message. It has bytes if it is text, a message or a packed list, and otherwise a number.
type field struct {
	id     protowire.Number
	number uint64
	bytes  []byte
}

// parser keeps whether any message has been malformed. Until that is asked, such a one merely ends early.
type parser struct{ err error }

func (p *parser) each(message []byte, visit func(field)) {
	for len(message) > 0 && p.err == nil {
		id, kind, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			p.err = ErrMalformed
			return
		}
		f, size := parseValue(id, kind, message[tagSize:])
		if size < 0 {
			p.err = ErrMalformed
			return
		}
		visit(f)
		message = message[tagSize+size:]
	}
}

func parseValue(id protowire.Number, kind protowire.Type, value []byte) (f field, size int) {
	f.id = id
	switch kind {
	case protowire.VarintType:
		f.number, size = protowire.ConsumeVarint(value)
	case protowire.Fixed64Type:
		f.number, size = protowire.ConsumeFixed64(value)
	case protowire.BytesType:
		f.bytes, size = protowire.ConsumeBytes(value)
	default:
		size = protowire.ConsumeFieldValue(id, kind, value)
	}
	return f, size
}

// count returns a length, an offset or a count. They are small enough that their sums cannot overflow.
func (p *parser) count(f field) int64 {
	const greatest = 1 << 50
	if f.number > greatest {
		p.err = ErrMalformed
		return 0
	}
	return int64(f.number)
}

// appendCounts adds the members of a repeated field, packed or not.
func (p *parser) appendCounts(list []int64, f field) []int64 {
	if f.bytes == nil {
		return append(list, p.count(f))
	}
	for packed := f.bytes; len(packed) > 0; {
		number, size := protowire.ConsumeVarint(packed)
		if size < 0 {
			p.err = ErrMalformed
			break
		}
		list = append(list, p.count(field{number: number}))
		packed = packed[size:]
	}
	return list
}

// message is one that is being written.
type message []byte

func (m *message) number(id protowire.Number, n int64) {
	*m = protowire.AppendVarint(protowire.AppendTag(*m, id, protowire.VarintType), uint64(n))
}

func (m *message) fixed(id protowire.Number, bits uint64) {
	*m = protowire.AppendFixed64(protowire.AppendTag(*m, id, protowire.Fixed64Type), bits)
}

func (m *message) bytes(id protowire.Number, content []byte) {
	*m = protowire.AppendBytes(protowire.AppendTag(*m, id, protowire.BytesType), content)
}

func (m *message) text(id protowire.Number, text string) { m.bytes(id, []byte(text)) }

func (m *message) packed(id protowire.Number, list []int64) {
	var content []byte
	for _, n := range list {
		content = protowire.AppendVarint(content, uint64(n))
	}
	if len(content) > 0 {
		m.bytes(id, content)
	}
}

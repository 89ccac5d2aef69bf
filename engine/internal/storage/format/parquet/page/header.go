package page

import (
	"bytes"
	"context"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
)

// The kinds of page, as the format numbers them.
const (
	dataV1     = 0
	dictionary = 2
	dataV2     = 3
)

const maxHeaderSize = 16 << 20

// Header is what precedes a page.
type Header struct {
	Values   int // NULLs and empty lists included
	Size     int // of the body, decompressed
	Encoding pq.Encoding

	kind       int
	storedSize int

	repetitionEncoding, definitionEncoding pq.Encoding // of version 1
	repetitionBytes, definitionBytes       int         // of version 2, which does not compress its levels
	isUncompressed                         bool
}

// IsDictionary reports whether the page holds the entries to which the others refer.
func (h *Header) IsDictionary() bool { return h.kind == dictionary }

func (h *Header) isData() bool { return h.kind == dataV1 || h.kind == dataV2 }

func (h *Header) isValid() bool {
	levels := h.repetitionBytes + h.definitionBytes
	return min(h.Values, h.repetitionBytes, h.definitionBytes) >= 0 && levels <= min(h.Size, h.storedSize)
}

// headerParser reads the Thrift struct PageHeader, whose generated code the Parquet library keeps to itself.
type headerParser struct {
	input    thrift.TMemoryBuffer
	protocol *thrift.TCompactProtocol
}

// parse returns how many bytes the header takes.
func (p *headerParser) parse(data []byte, h *Header) (int, error) {
	p.input.Buffer = bytes.NewBuffer(data)
	if p.protocol == nil {
		p.protocol = thrift.NewTCompactProtocolConf(&p.input, &thrift.TConfiguration{MaxMessageSize: maxHeaderSize})
	}

	var top, own numbers
	err := p.readStruct(&top, &own)
	if err != nil {
		p.protocol = nil // it would resume inside the struct
		return 0, err
	}

	*h = Header{kind: top[1], Size: top[2], storedSize: top[3], Values: own[1], Encoding: pq.Encoding(own[2])}
	switch h.kind {
	case dataV1:
		h.definitionEncoding = pq.Encoding(own[3])
		h.repetitionEncoding = pq.Encoding(own[4])
	case dataV2:
		h.Encoding = pq.Encoding(own[4])
		h.definitionBytes = own[5]
		h.repetitionBytes = own[6]
		h.isUncompressed = own[7] == isFalse
	}
	if !h.isValid() {
		return 0, ErrCorrupt
	}
	return len(data) - p.input.Len(), nil
}

// numbers is the integers and booleans of a struct, by their fields' ids.
type numbers [9]int

// isFalse tells a boolean that is false from one that is not there.
const isFalse = -1

// readStruct puts the numbers of a struct in fields. If inner is set, those of the struct within go there.
func (p *headerParser) readStruct(fields, inner *numbers) error {
	ctx := context.Background()
	if _, err := p.protocol.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := p.protocol.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}

		isKnown := id > 0 && int(id) < len(fields)
		switch {
		case kind == thrift.STOP:
			return p.protocol.ReadStructEnd(ctx)
		case kind == thrift.STRUCT && isKnown && inner != nil:
			err = p.readStruct(inner, nil)
		case kind == thrift.I32 && isKnown:
			var number int32
			number, err = p.protocol.ReadI32(ctx)
			fields[id] = int(number)
		case kind == thrift.BOOL && isKnown:
			var isTrue bool
			isTrue, err = p.protocol.ReadBool(ctx)
			if !isTrue {
				fields[id] = isFalse
			}
		default:
			err = p.protocol.Skip(ctx, kind)
		}
		if err != nil {
			return err
		}
	}
}

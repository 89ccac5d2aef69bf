package meta

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Statistics describes a column in some rows. It stays encoded, since most are never looked at.
type Statistics []byte

// Summary is what Statistics say. What they do not is nil or zero.
type Summary struct {
	Values  int64 // that are not NULL
	HasNull bool
	// Min and Max are an int64 for an integer, a date or a timestamp, which is the milliseconds that a clock showed;
	// a float64 or a bool; and a string for text or a decimal. Those of text may lie beyond its values.
	Min, Max any
	Trues    int64
	Bytes    int64   // of text
	Sum      float64 // of floating-point numbers. Only by this can a reader tell that there is a NaN
}

// statisticsFields are the fields that hold what is particular to each kind.
var statisticsFields = map[Kind]protowire.Number{
	Byte: 2, Short: 2, Int: 2, Long: 2, Float: 3, Double: 3, String: 4, Varchar: 4, Char: 4,
	Boolean: 5, Decimal: 6, Date: 7, Binary: 8, Timestamp: 9, Instant: 9,
}

// Parse returns the zero Summary for statistics that are malformed. Without them, rows are merely read.
func (s Statistics) Parse(kind Kind) (summary Summary) {
	var p parser
	var particular []byte
	p.each(s, func(f field) {
		switch f.id {
		case 1:
			summary.Values = p.count(f)
		case 10:
			summary.HasNull = f.number != 0
		case statisticsFields[kind]:
			particular = f.bytes
		}
	})
	summary.parseParticular(&p, kind, particular)
	if p.err != nil {
		return Summary{}
	}
	return summary
}

func (s *Summary) parseParticular(p *parser, kind Kind, encoded []byte) {
	var fields [6]*field
	p.each(encoded, func(f field) {
		if int(f.id) < len(fields) {
			fields[f.id] = &f
		}
	})
	switch kind {
	case Byte, Short, Int, Long, Date:
		s.Min, s.Max = fields[1].signed(), fields[2].signed()
	case Timestamp, Instant:
		s.Min, s.Max = fields[3].signed(), fields[4].signed()
	case Float, Double:
		if sum, ok := fields[3].double().(float64); ok && !math.IsNaN(sum) {
			s.Sum = sum
			s.Min, s.Max = fields[1].double(), fields[2].double()
		}
	case Decimal:
		s.Min, s.Max = fields[1].text(), fields[2].text()
	case String, Varchar, Char:
		s.Min, s.Max = fields[1].text(), fields[2].text()
		s.Bytes, _ = fields[3].signed().(int64)
	case Binary:
		s.Bytes, _ = fields[1].signed().(int64)
	case Boolean:
		if fields[1] != nil {
			s.parseBuckets(p.appendCounts(nil, *fields[1]))
		}
	}
}

func (s *Summary) parseBuckets(counts []int64) {
	if len(counts) > 0 && s.Values > 0 {
		s.Trues = counts[0]
		s.Min, s.Max = s.Trues == s.Values, s.Trues > 0
	}
}

func (f *field) signed() any {
	if f == nil {
		return nil
	}
	return protowire.DecodeZigZag(f.number)
}

func (f *field) double() any {
	if f == nil {
		return nil
	}
	return math.Float64frombits(f.number)
}

func (f *field) text() any {
	if f == nil {
		return nil
	}
	return string(f.bytes)
}

// Encode is the inverse of Parse.
func (s Summary) Encode(kind Kind) Statistics {
	var m message
	m.number(1, s.Values)
	// Java takes particular statistics without bounds to mean that there are no values.
	if id := statisticsFields[kind]; id != 0 && (s.Min != nil || s.Values == 0 || kind == Boolean || kind == Binary) {
		m.bytes(id, s.encodeParticular(kind))
	}
	var hasNull int64
	if s.HasNull {
		hasNull = 1
	}
	m.number(10, hasNull)
	return Statistics(m)
}

func (s Summary) encodeParticular(kind Kind) (m message) {
	first := protowire.Number(1)
	if kind == Timestamp {
		first = 3
	}
	m.bound(first, s.Min)
	m.bound(first+1, s.Max)
	switch kind {
	case Float, Double:
		m.bound(3, s.Sum)
	case String:
		m.bound(3, s.Bytes)
	case Binary:
		m.bound(1, s.Bytes)
	case Boolean:
		m.packed(1, []int64{s.Trues})
	}
	return m
}

func (m *message) bound(id protowire.Number, value any) {
	switch value := value.(type) {
	case int64:
		m.number(id, int64(protowire.EncodeZigZag(value)))
	case float64:
		m.fixed(id, math.Float64bits(value))
	case string:
		m.text(id, value)
	}
}

// Package thrift calls a service over Thrift's binary protocol. Messages are read without a schema, by the numbers of
// their fields, since a metastore's few calls do not need its megabytes of generated code.
package thrift

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// Record is a struct, by the numbers of its fields. A field that is absent, or of another type, reads as zero.
// Values are strings, bools, Records, lists and maps of text. Numbers are int64 when read, and int16 or int32 to write.
type Record map[int16]any

// Text returns a string.
func (r Record) Text(field int16) string {
	text, _ := r[field].(string)
	return text
}

// Number returns a whole number.
func (r Record) Number(field int16) int64 {
	number, _ := r[field].(int64)
	return number
}

// Flag returns a bool.
func (r Record) Flag(field int16) bool { return r[field] == true }

// Record returns a struct.
func (r Record) Record(field int16) Record {
	inner, _ := r[field].(Record)
	return inner
}

// Map returns a map of strings.
func (r Record) Map(field int16) map[string]string {
	m, _ := r[field].(map[string]string)
	return m
}

// Texts returns a list of strings.
func (r Record) Texts(field int16) []string { return listOf[string](r[field]) }

// Records returns a list of structs.
func (r Record) Records(field int16) []Record { return listOf[Record](r[field]) }

func listOf[T any](value any) (list []T) {
	members, _ := value.([]any)
	for _, member := range members {
		if typed, ok := member.(T); ok {
			list = append(list, typed)
		}
	}
	return list
}

const deepest = 32

var errTooDeep = errors.New("its answer is nested too deeply")

// Read implements thrift.TStruct.
func (r Record) Read(ctx context.Context, p thrift.TProtocol) error { return r.read(ctx, p, 0) }

// read counts on the binary protocol, which marks the end of nothing but a struct.
func (r Record) read(ctx context.Context, p thrift.TProtocol, depth int) error {
	for {
		_, kind, field, err := p.ReadFieldBegin(ctx)
		if err != nil || kind == thrift.STOP {
			return err
		}
		r[field], err = readValue(ctx, p, kind, depth+1)
		if err != nil {
			return err
		}
	}
}

func readValue(ctx context.Context, p thrift.TProtocol, kind thrift.TType, depth int) (any, error) {
	if depth > deepest {
		return nil, errTooDeep
	}
	switch kind {
	case thrift.STRING:
		return p.ReadString(ctx)
	case thrift.BOOL:
		return p.ReadBool(ctx)
	case thrift.I16:
		number, err := p.ReadI16(ctx)
		return int64(number), err
	case thrift.I32:
		number, err := p.ReadI32(ctx)
		return int64(number), err
	case thrift.STRUCT:
		inner := Record{}
		return inner, inner.read(ctx, p, depth)
	case thrift.LIST:
		return readList(ctx, p, depth)
	case thrift.MAP:
		return readMap(ctx, p, depth)
	default:
		return nil, p.Skip(ctx, kind)
	}
}

// readList allocates only as members arrive, whatever the size claims.
func readList(ctx context.Context, p thrift.TProtocol, depth int) (list []any, _ error) {
	kind, size, err := p.ReadListBegin(ctx)
	for ; size > 0 && err == nil; size-- {
		var member any
		member, err = readValue(ctx, p, kind, depth+1)
		list = append(list, member)
	}
	return list, err
}

// readMap keeps only the entries that are text.
func readMap(ctx context.Context, p thrift.TProtocol, depth int) (map[string]string, error) {
	keyKind, valueKind, size, err := p.ReadMapBegin(ctx)
	if err != nil {
		return nil, err
	}
	m := map[string]string{}
	for range size {
		key, err := readValue(ctx, p, keyKind, depth+1)
		if err != nil {
			return nil, err
		}
		value, err := readValue(ctx, p, valueKind, depth+1)
		if err != nil {
			return nil, err
		}
		if keyKind == thrift.STRING && valueKind == thrift.STRING {
			m[key.(string)] = value.(string)
		}
	}
	return m, nil
}

// Write implements thrift.TStruct.
func (r Record) Write(ctx context.Context, p thrift.TProtocol) error {
	for _, field := range slices.Sorted(maps.Keys(r)) {
		if err := p.WriteFieldBegin(ctx, "", kindOf(r[field]), field); err != nil {
			return err
		}
		if err := writeValue(ctx, p, r[field]); err != nil {
			return err
		}
	}
	return p.WriteFieldStop(ctx)
}

func kindOf(value any) thrift.TType {
	switch value.(type) {
	case string:
		return thrift.STRING
	case int16:
		return thrift.I16
	case int32:
		return thrift.I32
	case Record:
		return thrift.STRUCT
	case map[string]string:
		return thrift.MAP
	default:
		return thrift.LIST
	}
}

func writeValue(ctx context.Context, p thrift.TProtocol, value any) error {
	switch v := value.(type) {
	case string:
		return p.WriteString(ctx, v)
	case int16:
		return p.WriteI16(ctx, v)
	case int32:
		return p.WriteI32(ctx, v)
	case Record:
		return v.Write(ctx, p)
	case []string:
		return writeList(ctx, p, v)
	case []int32:
		return writeList(ctx, p, v)
	case []Record:
		return writeList(ctx, p, v)
	case map[string]string:
		err := p.WriteMapBegin(ctx, thrift.STRING, thrift.STRING, len(v))
		for key, text := range v {
			err = errors.Join(err, p.WriteString(ctx, key), p.WriteString(ctx, text))
		}
		return err
	default:
		return fmt.Errorf("a %T cannot be sent", value)
	}
}

func writeList[T any](ctx context.Context, p thrift.TProtocol, list []T) error {
	var zero T
	if err := p.WriteListBegin(ctx, kindOf(zero), len(list)); err != nil {
		return err
	}
	for _, member := range list {
		if err := writeValue(ctx, p, member); err != nil {
			return err
		}
	}
	return nil
}

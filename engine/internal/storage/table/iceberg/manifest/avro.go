// Package manifest reads the Avro files that list a snapshot's files: its manifest list, and the manifests in that.
package manifest

import (
	"bytes"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

var errNoPath = errors.New("it has a record that names no file")

// logicalTypes are those that a partition's values may have.
var logicalTypes = []string{
	"date", "time-micros", "timestamp-micros", "timestamp-nanos", "local-timestamp-micros", "local-timestamp-nanos",
	"decimal", "uuid",
}

func open(content []byte) (*ocf.Reader, error) {
	options := []avro.SchemaOpt{avro.WithLaxNames(nil)}
	for _, name := range logicalTypes { // without a conversion, each is read as the plain type below it
		options = append(options, avro.CustomType{LogicalType: name})
	}
	onlyKnownFields := ocf.WithDecodeOpts(avro.SkipUnknown())
	return ocf.NewReader(bytes.NewReader(content), ocf.WithSchemaOpts(options...), onlyKnownFields)
}

// each decodes the records of a file, one after another.
func each[T any](file *ocf.Reader, take func(*T) error) error {
	for {
		var record T
		err := file.Decode(&record)
		if err == io.EOF { //nolint:errorlint // one that is wrapped means that the file is cut short
			return nil
		}
		if err != nil {
			return err
		}
		if err := take(&record); err != nil {
			return err
		}
	}
}

// fieldType returns the type of a record's field, without the union that makes it optional.
func fieldType(record avro.SchemaNode, name string) avro.SchemaNode {
	for _, f := range record.Fields {
		if f.Name == name {
			return required(f.Type)
		}
	}
	return avro.SchemaNode{}
}

func required(t avro.SchemaNode) avro.SchemaNode {
	for _, branch := range t.Branches {
		if branch.Type != "null" {
			return branch
		}
	}
	return t
}

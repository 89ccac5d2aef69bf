package parquet

import (
	"bytes"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// libraryFooter is a footer as the library's Arrow reader is given it.
type libraryFooter struct {
	metadata *metadata.FileMetaData
	manifest *pqarrow.SchemaManifest
}

// disguiseInt96 declares timestamps of that type to be the twelve bytes that they are stored as.
// The library would turn them into nanoseconds, which reach only from 1677 to 2262.
func (ft *footer) disguiseInt96() (libraryFooter, error) {
	const int96, fixedLenByteArray = 3, 7 // as the format numbers them
	found := false
	for _, element := range ft.metadata.FileMetaData.Schema {
		found = found || element.Type != nil && *element.Type == int96
	}
	if !found {
		return libraryFooter{ft.metadata, ft.manifest}, nil
	}
	disguised, err := reread(ft.metadata)
	if err != nil {
		return libraryFooter{}, err
	}
	for _, element := range disguised.FileMetaData.Schema {
		if element.Type != nil && *element.Type == int96 {
			*element.Type = fixedLenByteArray
			element.TypeLength = new(int32(pq.Int96SizeBytes))
		}
	}
	for _, group := range disguised.RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData != nil && chunk.MetaData.Type == int96 {
				chunk.MetaData.Type = fixedLenByteArray
			}
		}
	}

	disguised, err = reread(disguised)
	if err != nil {
		return libraryFooter{}, err
	}
	disguised.SetSourceFileSize(ft.file.Size)
	disguised.WriterVersion() // parsed on first use, which must not happen in several workers at once
	manifest, err := pqarrow.NewSchemaManifest(disguised.Schema, nil, &pqarrow.ArrowReadProperties{})
	return libraryFooter{disguised, manifest}, err
}

// reread returns a copy of a footer, whose schema is worked out anew.
func reread(footer *metadata.FileMetaData) (*metadata.FileMetaData, error) {
	var encoded bytes.Buffer
	if _, err := footer.WriteTo(&encoded, nil); err != nil {
		return nil, err
	}
	return metadata.NewFileMetaData(encoded.Bytes(), nil)
}

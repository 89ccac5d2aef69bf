package definition

import (
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/sqlerr"
)

// Protocol is the protocol action. A list of features is nil unless its version has one.
type Protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	MinWriterVersion int      `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitzero"`
	WriterFeatures   []string `json:"writerFeatures,omitzero"`
}

// The versions from which a protocol lists its features. Earlier ones, the legacy versions, imply theirs.
const (
	listingReader = 3
	listingWriter = 7
)

// The table features that we know.
const (
	AppendOnly              = "appendOnly"
	Invariants              = "invariants"
	CheckConstraints        = "checkConstraints"
	ChangeDataFeed          = "changeDataFeed"
	GeneratedColumns        = "generatedColumns"
	ColumnMapping           = "columnMapping"
	IdentityColumns         = "identityColumns"
	AllowColumnDefaults     = "allowColumnDefaults"
	DeletionVectors         = "deletionVectors"
	TimestampNTZ            = "timestampNtz"
	DomainMetadata          = "domainMetadata"
	V2Checkpoint            = "v2Checkpoint"
	Clustering              = "clustering"
	VacuumProtocolCheck     = "vacuumProtocolCheck"
	TypeWidening            = "typeWidening"
	VariantType             = "variantType"
	VariantShredding        = "variantShredding"
	InCommitTimestamp       = "inCommitTimestamp"
	RowTracking             = "rowTracking"
	preview                 = "-preview"
	typeWideningPreview     = TypeWidening + preview
	variantTypePreview      = VariantType + preview
	variantShreddingPreview = VariantShredding + preview
)

// versions are the first of a reader and of a writer that can have a feature.
type versions struct{ reader, writer int }

var features = map[string]versions{
	AppendOnly:              {1, 2},
	Invariants:              {1, 2},
	CheckConstraints:        {1, 3},
	ChangeDataFeed:          {1, 4},
	GeneratedColumns:        {1, 4},
	ColumnMapping:           {2, 5},
	IdentityColumns:         {1, 6},
	AllowColumnDefaults:     {1, listingWriter},
	DomainMetadata:          {1, listingWriter},
	Clustering:              {1, listingWriter},
	InCommitTimestamp:       {1, listingWriter},
	RowTracking:             {1, listingWriter},
	DeletionVectors:         {listingReader, listingWriter},
	TimestampNTZ:            {listingReader, listingWriter},
	V2Checkpoint:            {listingReader, listingWriter},
	VacuumProtocolCheck:     {listingReader, listingWriter},
	TypeWidening:            {listingReader, listingWriter},
	typeWideningPreview:     {listingReader, listingWriter},
	VariantType:             {listingReader, listingWriter},
	variantTypePreview:      {listingReader, listingWriter},
	VariantShredding:        {listingReader, listingWriter},
	variantShreddingPreview: {listingReader, listingWriter},
}

// implied returns the features that versions have without listing them.
func (v versions) implied() []string {
	if v.writer >= listingWriter {
		return nil
	}
	var implied []string
	for name, needs := range features {
		if needs.reader <= v.reader && needs.writer <= v.writer {
			implied = append(implied, name)
		}
	}
	slices.Sort(implied)
	return implied
}

func (p Protocol) versions() versions { return versions{p.MinReaderVersion, p.MinWriterVersion} }

// supported returns the features of a protocol, in order.
func (p Protocol) supported() []string {
	return sortedSet(p.versions().implied(), p.ReaderFeatures, p.WriterFeatures)
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (p Protocol) has(feature string) bool {
	supported := p.supported()
	return slices.Contains(supported, feature) || slices.Contains(supported, feature+preview)
}

// Has reports whether the protocol supports a feature or its preview, by name or by a legacy version.
func (d *Definition) Has(feature string) bool { return d.Protocol.has(feature) }

// with returns the least protocol that has p's features and some more.
func (p Protocol) with(added ...string) Protocol {
	all := sortedSet(p.supported(), added)
	if p.MinWriterVersion > 0 && slices.Equal(all, p.supported()) {
		return p
	}
	least := versions{max(p.MinReaderVersion, 1), max(p.MinWriterVersion, 1)}
	for _, name := range all {
		least.reader = max(least.reader, features[name].reader)
		least.writer = max(least.writer, features[name].writer)
	}
	if least.writer < listingWriter && slices.Equal(all, least.implied()) {
		return Protocol{MinReaderVersion: least.reader, MinWriterVersion: least.writer}
	}

	raised := Protocol{MinReaderVersion: least.reader, MinWriterVersion: listingWriter, WriterFeatures: all}
	if least.reader == listingReader {
		raised.ReaderFeatures = slices.DeleteFunc(slices.Clone(all), func(name string) bool {
			return features[name].reader == 1
		})
	}
	return raised
}

// properties returns the protocol as the table properties that would ask for it.
func (p Protocol) properties() map[string]string {
	properties := map[string]string{
		minReaderKey: strconv.Itoa(p.MinReaderVersion),
		minWriterKey: strconv.Itoa(p.MinWriterVersion),
	}
	for _, name := range sortedSet(p.ReaderFeatures, p.WriterFeatures) {
		properties[featurePrefix+name] = "supported"
	}
	return properties
}

func (p Protocol) checkReadable() error {
	if p.MinReaderVersion > listingReader {
		return sqlerr.NotImplemented("reading a Delta table of reader version %d", p.MinReaderVersion)
	}
	return checkKnown("reading", p.ReaderFeatures)
}

// CheckWritable refuses a table that needs a writer feature that we lack.
func (d *Definition) CheckWritable() error {
	if d.Protocol.MinWriterVersion > listingWriter {
		return sqlerr.NotImplemented("writing a Delta table of writer version %d", d.Protocol.MinWriterVersion)
	}
	if err := checkKnown("writing", d.Protocol.WriterFeatures); err != nil {
		return err
	}
	if d.Has(RowTracking) {
		return sqlerr.NotImplemented("writing a Delta table with the feature %s", RowTracking)
	}
	if isOn(d.Metadata.Configuration, manifestKey) {
		return sqlerr.NotImplemented("writing a Delta table with the property %s", manifestKey)
	}
	return checkRetention(d.Metadata.Configuration)
}

func checkKnown(action string, listed []string) error {
	unknown := slices.DeleteFunc(sortedSet(listed), func(name string) bool {
		_, known := features[name]
		return known
	})
	switch len(unknown) {
	case 0:
		return nil
	case 1:
		return sqlerr.NotImplemented("%s a Delta table with the feature %s", action, unknown[0])
	}
	return sqlerr.NotImplemented("%s a Delta table with the features %s", action, strings.Join(unknown, ", "))
}

func (f Format) check() error {
	if f.Provider != "" && !strings.EqualFold(f.Provider, "parquet") {
		return sqlerr.NotImplemented("a Delta table whose files are in the format %s", f.Provider)
	}
	return nil
}

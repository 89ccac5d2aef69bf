package statement

import "matchbook/engine/types"

// CreateStream is CREATE STREAM.
type CreateStream struct {
	placed
	Stream               Name
	Replace, IfNotExists bool
	Schema               []types.Field // nil to take the source's
	Watermark            *Watermark
	Storage              Storage
	Comment              string
}

// Watermark is WATERMARK column DELAY OF interval.
type Watermark struct {
	Column string
	Delay  int64 // in microseconds
}

// AlterStream is ALTER STREAM, which makes one of the changes.
type AlterStream struct {
	placed
	Stream, RenameTo Name
	Storage          Storage // the options or the location to set
	SetsWatermark    bool
	Watermark        *Watermark // nil drops it
}

// DropStream is DROP STREAM.
type DropStream struct {
	placed
	Stream   Name
	IfExists bool
}

// ShowStreams is SHOW STREAMS.
type ShowStreams struct {
	inspection
	In      Name
	Pattern *string
}

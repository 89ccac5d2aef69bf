package catalog

import "time"

// Stream is a source of rows that has no end. Streams and tables share their names.
type Stream struct {
	Name    Name      `json:"name"`
	Columns []Column  `json:"columns"`
	Comment string    `json:"comment,omitempty"`
	Created time.Time `json:"created"`

	Format    string            `json:"format"`
	Options   map[string]string `json:"options,omitempty"`
	Location  string            `json:"location,omitempty"` // a folder, or a kafka:// address
	Watermark *Watermark        `json:"watermark,omitempty"`
}

// Watermark says which column holds an event's time, and how late an event may be.
type Watermark struct {
	Column string `json:"column"`
	Delay  int64  `json:"delayMicroseconds"`
}

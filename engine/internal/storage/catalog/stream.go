package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"
)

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
	// Deferred are the keys of the Options whose references, such as ${env:PW}, are resolved at each use.
	Deferred []string `json:"deferred,omitempty"`
}

// SetOption gives an option its value, in the place of any under that key, letter case aside.
func (s *Stream) SetOption(key, value string, deferred bool) {
	s.UnsetOption(key)
	if s.Options == nil {
		s.Options = map[string]string{}
	}
	s.Options[key] = value
	if deferred {
		s.Deferred = append(s.Deferred, key)
	}
}

// UnsetOption forgets an option, letter case aside.
func (s *Stream) UnsetOption(key string) {
	maps.DeleteFunc(s.Options, func(other, _ string) bool { return strings.EqualFold(other, key) })
	s.Deferred = slices.DeleteFunc(s.Deferred, func(other string) bool { return strings.EqualFold(other, key) })
}

// Watermark says which column holds an event's time, and how late an event may be.
type Watermark struct {
	Column string `json:"column"`
	Delay  int64  `json:"delayMicroseconds"`
}

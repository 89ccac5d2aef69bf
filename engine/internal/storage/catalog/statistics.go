package catalog

import (
	"crypto/sha256"
	"encoding/hex"

	"matchbook/engine/internal/storage/source"
)

// Statistics is what ANALYZE TABLE counted. The planner uses it while the table's files stay the same.
type Statistics struct {
	Files   string                      `json:"files"` // a digest of their versions
	Rows    int64                       `json:"rows"`
	Columns map[string]ColumnStatistics `json:"columns,omitempty"`
}

// ColumnStatistics is what ANALYZE TABLE ... FOR COLUMNS counted. Its texts are empty where they do not apply.
type ColumnStatistics struct {
	Min           string `json:"min,omitempty"`
	Max           string `json:"max,omitempty"`
	Nulls         int64  `json:"nulls"`
	Distinct      int64  `json:"distinct"`
	AverageLength string `json:"averageLength,omitempty"`
	MaxLength     string `json:"maxLength,omitempty"`
}

// DigestOf returns what Statistics.Files holds for the table as it is now.
func DigestOf(t source.Snapshot) string {
	digest := sha256.Sum256([]byte(t.Version()))
	return hex.EncodeToString(digest[:])
}

// Correct puts the counts in place of the estimates of a table's rows.
func (s *Statistics) Correct(t source.Snapshot, estimates *source.Stats) {
	if s == nil || s.Files != DigestOf(t) {
		return
	}
	estimates.Rows = float64(s.Rows)
	for i, field := range t.Schema() {
		if counted, ok := s.Columns[field.Name]; ok {
			estimates.Columns[i].Distinct = float64(counted.Distinct)
			estimates.Columns[i].Nulls = float64(counted.Nulls)
		}
	}
}

package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
)

// ScanMetrics is what a scan has read.
type ScanMetrics struct {
	Rows    int64
	Morsels int
	Files   source.Extent
	Tests   []TestCount
	// KeyFiltered is set if it was told of the keys of a join above, and so may have dropped the rows without a match.
	KeyFiltered bool
}

// TestCount is how many rows some terms of a scan's filter saw, and how many they passed.
type TestCount struct {
	Terms   []plan.Expr
	In, Out int64
}

// countScan notes what the workers of a scan have done. They take morsels in order, so they have read the first ones.
func (p *Profile) countScan(scan source.Scan, scanners []*scanner, filters []keyFilter) {
	if p == nil {
		return
	}
	m := ScanMetrics{KeyFiltered: len(filters) > 0}
	for _, s := range scanners {
		if s == nil {
			continue
		}
		m.Morsels += s.opened
		for _, test := range s.tests {
			m.addTest(test)
		}
	}
	if files, ok := scan.(source.FileScan); ok {
		m.Files = files.Extent(m.Morsels)
	}
	p.current.scan = m
}

func (m *ScanMetrics) addTest(test *scanTest) {
	if len(test.terms) == 0 {
		return
	}
	i := slices.IndexFunc(m.Tests, func(known TestCount) bool { return known.Terms[0] == test.terms[0] })
	if i < 0 {
		i = len(m.Tests)
		m.Tests = append(m.Tests, TestCount{Terms: test.terms})
	}
	m.Tests[i].In += int64(test.in)
	m.Tests[i].Out += int64(test.out)
}

package exec

import "matchbook/engine/internal/data/vec"

// sharedResults holds the value of each frame once, however many rows have that frame.
type sharedResults struct {
	values  *vec.Vector
	sources []int32    // for each row, its place among the values
	waiting []rowRange // the rows of each frame that has no value yet
	flat    vec.Vector
}

// longResult is the mean size in bytes past which it pays to look whether a frame's value is a repeat.
const longResult = 256

func newSharedResults(out *vec.Vector) *sharedResults {
	return &sharedResults{values: vec.New(out.Type), sources: make([]int32, out.Len())}
}

// await notes that the rows [from, to) have one frame.
func (s *sharedResults) await(from, to int) { s.waiting = append(s.waiting, rowRange{from, to}) }

// answer gives each waiting frame its value.
func (s *sharedResults) answer(values *vec.Vector) {
	values = s.flat.Flatten(values)
	if limit := longResult * values.Len(); values.Weight(0, values.Len(), limit) > limit {
		s.answerSharingRepeats(values)
	} else {
		for i, rows := range s.waiting {
			fill(s.sources[rows.from:rows.to], int32(s.values.Len()+i))
		}
		s.values.Append(values, nil)
	}
	s.waiting = s.waiting[:0]
}

// answerSharingRepeats keeps no copy of a value that the row before has too, as with a running max.
func (s *sharedResults) answerSharingRepeats(values *vec.Vector) {
	for i, rows := range s.waiting {
		place := int(s.sources[max(rows.from-1, 0)])
		if place == s.values.Len() || !vec.Identical(values, i, s.values, place) {
			place = s.values.Len()
			s.values.AppendRange(values, i, i+1)
		}
		fill(s.sources[rows.from:rows.to], int32(place))
	}
}

// spread makes out a view with each row's value.
func (s *sharedResults) spread(out *vec.Vector) { out.Gather(s.values, s.sources) }

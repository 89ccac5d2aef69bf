package simd

// sumFour takes a positive multiple of four rows, and sets the sums of the four groups from first on.
//
//go:noescape
func sumFour(sums *int64, first int, groups *int32, words *int64, n int) (areSmall bool)

// mostMasked is how many groups are faster to pick out four at a time than to look up for each row.
const mostMasked = 16

func tallyVectors(sums *[FewGroups]int64, count int, groups []int32, words []int64) (done int, areSmall bool) {
	done = suited(len(groups), 4) * bit(count <= mostMasked)
	for first := 0; first < count && done > 0; first += 4 {
		if !sumFour(&sums[first], first, &groups[0], &words[0], done) {
			return done, false
		}
	}
	return done, true
}

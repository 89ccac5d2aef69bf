package simd

// A batch of small words is summed with one addition a row: the count takes a tally's low CountBits,
// and the sum the rest.
const (
	FewGroups = 64
	CountBits = 13
	SmallBits = 64 - 2*CountBits
)

// Tally returns one for each of count groups, which are at most FewGroups. It is not ok if the words are too many or
// too large.
func Tally(count int, groups []int32, words []int64) (tallies [FewGroups]int64, ok bool) {
	words = words[:len(groups)]
	done, areSmall := tallyVectors(&tallies, count, groups, words)

	// Neighbouring rows use different lanes, so that rows of one group do not wait for one another.
	var lanes [4][FewGroups]int64
	var magnitude int64
	for i := done; i < len(groups); i++ {
		lanes[i%4][uint32(groups[i])%FewGroups] += words[i]<<CountBits + 1
		magnitude |= words[i] + 1<<SmallBits
	}
	for g := range count {
		tallies[g] += lanes[0][g] + lanes[1][g] + lanes[2][g] + lanes[3][g]
	}
	return tallies, areSmall && magnitude>>(SmallBits+1) == 0 && len(groups) < 1<<(CountBits-1)
}

package simd

import "unsafe"

// For each byte of bits, compressing lists those that are set. Expanding has for each that is set how many come
// before it, and for the others -1.
//
//nolint:unused // the assembly reads them
var compressing, expanding = func() (compressing, expanding [256][8]int8) {
	for set := range 256 {
		n := int8(0)
		for lane := range int8(8) {
			expanding[set][lane] = -1
			if set>>lane&1 != 0 {
				compressing[set][n], expanding[set][lane] = lane, n
				n++
			}
		}
	}
	return compressing, expanding
}()

// These take a positive multiple of eight rows, and return how many they keep.

//go:noescape
func selectFlags(kept, rows *int32, flags *bool, n int, flip uint32) int

//go:noescape
func between32(kept *int32, values unsafe.Pointer, n int, least, span int64) int

//go:noescape
func between64(kept *int32, values unsafe.Pointer, n int, least, span int64) int

//go:noescape
func members(kept *int32, words *int64, n int, least int64, set *uint64, outside int) int

//go:noescape
func spread(out, values *int32, set *uint64, n int)

// suited returns how many of n rows the assembly takes, in groups of a size that is a power of two.
func suited(n, group int) int { return n &^ (group - 1) * bit(available) }

func selectVectors(kept, rows []int32, flags []bool, wanted bool) (done, n int) {
	done = suited(len(flags), 32)
	if done == 0 {
		return 0, 0
	}
	return done, selectFlags(&kept[0], &rows[0], &flags[0], done, -uint32(bit(wanted)))
}

func betweenVectors[T int32 | int64](kept []int32, values []T, least, greatest T) (done, n int) {
	done = suited(len(values), 8)
	switch {
	case done == 0:
		return 0, 0
	case unsafe.Sizeof(least) == 4:
		return done, between32(&kept[0], unsafe.Pointer(&values[0]), done, int64(least), int64(greatest-least))
	default:
		return done, between64(&kept[0], unsafe.Pointer(&values[0]), done, int64(least), int64(greatest-least))
	}
}

func membersVectors(kept []int32, words []int64, least int64, set []uint64) (done, n int) {
	done = suited(len(words), 8)
	if done == 0 {
		return 0, 0
	}
	return done, members(&kept[0], &words[0], done, least, &set[0], (len(set)-1)*64)
}

func spreadVectors(out, values []int32, set []uint64) (done int) {
	done = suited(len(out), 64)
	if done > 0 {
		spread(&out[0], &values[0], &set[0], done)
	}
	return done
}

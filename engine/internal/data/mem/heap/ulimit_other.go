//go:build !linux

package heap

import "math"

func addressSpace() uint64 { return math.MaxUint64 }

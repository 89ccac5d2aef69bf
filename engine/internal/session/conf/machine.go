package conf

import (
	"strconv"

	"matchbook/engine/internal/data/mem/heap"
)

const memoryPercent = 60

func defaultMemoryLimit() string {
	return strconv.FormatInt(heap.Available()/100*memoryPercent>>20, 10) + "m"
}

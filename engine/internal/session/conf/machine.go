package conf

import (
	"os"
	"strconv"
	"strings"
	"sync"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/mem/heap"
)

const memoryPercent = 60

func defaultMemoryLimit() string {
	return strconv.FormatInt(heap.Available()/100*memoryPercent>>20, 10) + "m"
}

// systemZone returns the name of the machine's zone, which the time package only calls "Local".
var systemZone = sync.OnceValue(func() string {
	link, _ := os.Readlink("/etc/localtime")
	_, linked, _ := strings.Cut(link, "zoneinfo/")
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), linked} {
		if _, err := datetime.LoadZone(name); name != "" && err == nil {
			return name
		}
	}
	return "UTC"
})

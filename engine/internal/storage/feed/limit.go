package feed

import (
	"math"

	"github.com/dustin/go-humanize"

	"matchbook/engine/internal/run/codec"
)

// batchLimit bounds a batch of files. One file is taken whatever its size.
type batchLimit struct {
	files, bytes int64
	isGiven      bool // by an option
}

var defaultLimit = batchLimit{files: 1000, bytes: 1 << 30}

// limitOptions set a batchLimit.
var limitOptions = []string{"maxFilesPerTrigger", "maxBytesPerTrigger"}

func limitOf(o *codec.Options) batchLimit {
	if _, isGiven := o.Lookup(limitOptions...); !isGiven {
		return defaultLimit
	}
	limit := batchLimit{bytes: math.MaxInt64, isGiven: true}
	limit.files = positiveOption(o, math.MaxInt64, "maxFilesPerTrigger")
	if written, isGiven := o.Lookup("maxBytesPerTrigger"); isGiven {
		bytes, err := humanize.ParseBytes(written)
		if err != nil || bytes == 0 || bytes > math.MaxInt64 {
			o.Refuse("maxBytesPerTrigger", written, "a size such as 500m or 10g")
		}
		limit.bytes = int64(bytes)
	}
	return limit
}

func (l batchLimit) admits(files, bytes int64) bool { return files <= l.files && bytes <= l.bytes }

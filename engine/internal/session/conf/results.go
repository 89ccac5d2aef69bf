package conf

// The most of a result that is kept as rows. A larger one is kept as its query.
const (
	KeptRows  = 100_000
	keptBytes = 64 << 20
)

// TooLarge reports whether rows are past what is kept of a result.
func TooLarge(rows int, bytes int64) bool { return rows > KeptRows || bytes > keptBytes }

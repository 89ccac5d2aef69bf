//go:build !amd64

package json

// scanStrict leaves every document to value.
func (*Scanner) scanStrict() (end int) { return failed }

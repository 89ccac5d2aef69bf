//go:build !amd64

package snappy

func decode(dst, src []byte) error { return decodeByLibrary(dst, src) }

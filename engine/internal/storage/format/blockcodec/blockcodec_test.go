package blockcodec

import (
	"bytes"
	"strings"
	"testing"
)

var written = map[string]Codec{
	"brotli": Brotli, "deflate": Deflate, "lz4": LZ4, "snappy": Snappy, "xz": XZ, "zstd": Zstd,
}

func TestABlockIsAppendedUpToALimit(t *testing.T) {
	content := []byte(strings.Repeat("many words, many times; ", 5000))
	for name, codec := range written {
		packed, err := codec.Compress([]byte("<"), content)
		if err != nil || packed[0] != '<' || len(packed) > len(content)/10 {
			t.Fatalf("%s: %d bytes, %v", name, len(packed), err)
		}
		unpacked, err := codec.Decompress([]byte(">"), packed[1:], len(content))
		if err != nil || string(unpacked) != ">"+string(content) {
			t.Errorf("%s: %d bytes, %v", name, len(unpacked), err)
		}
		if _, err := codec.Decompress(nil, packed[1:], len(content)-1); err == nil {
			t.Errorf("%s passes its limit", name)
		}
	}
}

func TestLZO(t *testing.T) {
	const end = "\x11\x00\x00"
	for packed, want := range map[string]string{
		"\x14abc" + end:               "abc",
		"\x14abc" + "\xe9\x00!" + end: "abcabcabcab!", // 8 bytes from 3 back, and a literal
		"\x13ab" + "\x04\x00" + end:   "abab",         // 2 from 2 back, after a few literals

		"\x01abcd" + "\x20\x07\x00\x00" + end: "abcd" + strings.Repeat("d", 2+31+7), // a length that takes a byte more
	} {
		if got, err := LZO.Decompress(nil, []byte(packed), 100); err != nil || string(got) != want {
			t.Errorf("%q gives %q, %v", packed, got, err)
		}
	}
}

func FuzzDecompress(f *testing.F) {
	all := []Codec{Brotli, Bzip2, Deflate, LZ4, LZO, Snappy, Zstd}
	for i, codec := range all {
		packed := []byte("\x14abc\xe9\x00!\x11\x00\x00")
		if codec.Compress != nil {
			packed, _ = codec.Compress(nil, bytes.Repeat([]byte("abcde"), 50))
		}
		f.Add(uint8(i), packed)
	}
	f.Fuzz(func(t *testing.T, which uint8, packed []byte) {
		const limit = 1000
		if content, err := all[int(which)%len(all)].Decompress(nil, packed, limit); err == nil && len(content) > limit {
			t.Errorf("%d bytes", len(content))
		}
	})
}

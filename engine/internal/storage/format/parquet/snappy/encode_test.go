package snappy

import (
	"bytes"
	"testing"

	library "github.com/klauspost/compress/snappy"
)

func TestWhatIsEncodedIsStrictSnappy(t *testing.T) {
	for name, sample := range samples() {
		for _, encode := range []func(dst, src []byte) []byte{Encode, EncodeNumbers} {
			for _, room := range []int{0, MaxEncodedLen(len(sample))} {
				decoded, err := library.DecodeStrict(nil, encode(make([]byte, room), sample))
				if err != nil || !bytes.Equal(decoded, sample) {
					t.Errorf("%s: got %d bytes of %d, and %v", name, len(decoded), len(sample), err)
				}
			}
		}
	}
}

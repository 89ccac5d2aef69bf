// Package digest holds hashes, checksums and ciphers.
package digest

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash/crc32"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = []*fn.Def{
	hashDef("hash", types.Int, murmur3, "Spark's 32-bit Murmur3 hash of the arguments.",
		fn.Examples{"hash('tea', 2)": "-1039422353"}),
	hashDef("xxhash64", types.Long, xxHash64, "The 64-bit xxHash of the arguments, from the seed 42.",
		fn.Examples{"xxhash64('tea', 2)": "-2477695772497345490"}),
	{
		Name:     "crc32",
		Doc:      "The CRC-32 checksum of bytes.",
		Examples: fn.Examples{"crc32('123456789')": "3421780262"},
		Args:     fn.Args(types.Binary),
		Result:   fn.Returns(types.Long),
		Impl:     fn.Row1(func(data string) int64 { return int64(crc32.ChecksumIEEE(vec.Raw(data))) }),
	},
	{
		Name:     "md5",
		Doc:      "The MD5 digest of bytes, in hexadecimal.",
		Examples: fn.Examples{"md5('abc')": "900150983cd24fb0d6963f7d28e17f72"},
		Args:     fn.Args(types.Binary),
		Result:   fn.Returns(types.String),
		Impl:     fn.Columns(md5Loop).Strict().Total().Safe(),
	},
	{
		Name:     "sha1",
		Aliases:  []string{"sha"},
		Doc:      "The SHA-1 digest of bytes, in hexadecimal.",
		Examples: fn.Examples{"sha1('abc')": "a9993e364706816aba3e25717850c26c9cd0d89d"},
		Args:     fn.Args(types.Binary),
		Result:   fn.Returns(types.String),
		Impl: fn.Append1(func(b []byte, data string) []byte {
			sum := sha1.Sum(vec.Raw(data))
			return appendHex(b, sum[:])
		}),
	},
	{
		Name: "sha2",
		Doc: "The SHA-2 digest of bytes, of 224, 256, 384 or 512 bits, in hexadecimal. " +
			"0 means 256, and other sizes give NULL.",
		Examples: fn.Examples{"sha2('abc', 224)": "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
		Args:     fn.Args(types.Binary, types.Int),
		Result:   fn.Returns(types.String),
		Impl:     fn.Append2(appendSHA2).Safe(),
	},
	aesEncrypt, aesDecrypt,
	aesDecrypt.Trying("try_aes_decrypt", "aes_decrypt, with NULL for bytes that do not decrypt.",
		fn.Examples{"try_aes_decrypt('not a ciphertext', 'sixteen byte key')": "NULL"}),
}

func appendSHA2(b []byte, data string, size int32) ([]byte, error) {
	switch size {
	case 224:
		sum := sha256.Sum224(vec.Raw(data))
		return appendHex(b, sum[:]), nil
	case 0, 256:
		sum := sha256.Sum256(vec.Raw(data))
		return appendHex(b, sum[:]), nil
	case 384:
		sum := sha512.Sum384(vec.Raw(data))
		return appendHex(b, sum[:]), nil
	case 512:
		sum := sha512.Sum512(vec.Raw(data))
		return appendHex(b, sum[:]), nil
	default:
		return b, fn.ErrNull
	}
}

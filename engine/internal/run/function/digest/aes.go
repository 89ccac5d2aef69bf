package digest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"slices"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var (
	aesArgs = fn.Args(types.Binary, types.Binary, fn.Default(types.String, fn.Text("GCM")),
		fn.Default(types.String, fn.Text("DEFAULT")))
	noBytes = fn.Default(types.Binary, fn.Text(""))
)

var aesEncrypt = &fn.Def{
	Name: "aes_encrypt",
	Doc: "Bytes encrypted with a key of 16, 24 or 32 bytes. Then may follow a mode, 'GCM', 'CBC' or 'ECB', " +
		"a padding, an initialisation vector in place of a random one, and for GCM data to authenticate.",
	Examples: fn.Examples{
		"aes_decrypt(aes_encrypt('tea', 'sixteen byte key', 'CBC'), 'sixteen byte key', 'CBC')": "tea",
	},
	Args:   append(slices.Clone(aesArgs), noBytes, noBytes),
	Result: fn.Returns(types.Binary),
	Impl: ciphering(func(c *aesCipher, args []*vec.Vector, row int) (string, error) {
		return c.encrypt(vec.Raw(args[0].Str(row)), vec.Raw(args[4].Str(row)))
	}),
}

var aesDecrypt = &fn.Def{
	Name:     "aes_decrypt",
	Doc:      "What aes_encrypt was given, from its result and the same key, mode, padding and authenticated data.",
	Examples: fn.Examples{"aes_decrypt(aes_encrypt('tea', 'sixteen byte key'), 'sixteen byte key')": "tea"},
	Args:     append(slices.Clone(aesArgs), noBytes),
	Result:   fn.Returns(types.Binary),
	Impl: ciphering(func(c *aesCipher, args []*vec.Vector, row int) (string, error) {
		plain, ok := c.decrypt([]byte(args[0].Str(row)))
		if !ok {
			return "", errNotDecrypted
		}
		return vec.Borrow(plain), nil
	}),
}

var errNotDecrypted = sqlerr.New("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
	"The bytes were not encrypted with this key and mode.")

// ciphering lifts a function of a cipher, which is set up only when its arguments change.
func ciphering(f func(c *aesCipher, args []*vec.Vector, row int) (string, error)) fn.Impl {
	return fn.CheckedRows(func(in fn.Input) func(int) (string, error) {
		var c *aesCipher
		var last aesSettings
		args := in.Args
		return func(row int) (_ string, err error) {
			settings := aesSettings{args[1].Str(row), args[2].Str(row), args[3].Str(row), args[len(args)-1].Str(row)}
			if c == nil || settings != last {
				c, err = newCipher(settings)
				last = settings
			}
			if err != nil {
				c = nil
				return "", err
			}
			return f(c, args, row)
		}
	}).Total()
}

type aesMode struct {
	padding string
	ivSize  int
}

var aesModes = map[string]aesMode{"ECB": {"PKCS", 0}, "CBC": {"PKCS", aes.BlockSize}, "GCM": {"NONE", 12}}

type aesCipher struct {
	aesMode
	name          string
	block         cipher.Block
	gcm           cipher.AEAD
	authenticated []byte
}

type aesSettings struct{ key, mode, padding, authenticated string }

func newCipher(s aesSettings) (c *aesCipher, err error) {
	c = new(aesCipher)
	c.name = strings.ToUpper(s.mode)
	c.authenticated = []byte(s.authenticated)
	c.block, err = aes.NewCipher([]byte(s.key))
	if err != nil {
		return c, sqlerr.New("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH",
			"The key must have 16, 24 or 32 bytes, but has %d.", len(s.key))
	}

	var known bool
	padding := strings.ToUpper(s.padding)
	c.aesMode, known = aesModes[c.name]
	if !known || padding != "DEFAULT" && padding != c.padding {
		return c, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE",
			"There is no mode %s with the padding %s.", c.name, padding)
	}

	if c.name == "GCM" {
		c.gcm, err = cipher.NewGCM(c.block)
	} else if len(c.authenticated) > 0 {
		err = sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_AAD", "%s authenticates no data.", c.name)
	}
	return c, err
}

func (c *aesCipher) encrypt(plain, iv []byte) (string, error) {
	switch {
	case len(iv) == 0:
		iv = make([]byte, c.ivSize)
		_, _ = rand.Read(iv) // it never fails
	case c.ivSize == 0:
		return "", sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_IV", "%s takes no initialisation vector.", c.name)
	case len(iv) != c.ivSize:
		return "", sqlerr.New("INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
			"%s takes an initialisation vector of %d bytes.", c.name, c.ivSize)
	}
	if c.gcm != nil {
		return vec.Borrow(c.gcm.Seal(slices.Clip(iv), iv, plain, c.authenticated)), nil
	}

	missing := aes.BlockSize - len(plain)%aes.BlockSize
	data := slices.Concat(plain, bytes.Repeat([]byte{byte(missing)}, missing))
	if c.name == "CBC" {
		cipher.NewCBCEncrypter(c.block, iv).CryptBlocks(data, data)
	} else {
		eachBlock(data, c.block.Encrypt)
	}
	return string(iv) + string(data), nil
}

func (c *aesCipher) decrypt(sealed []byte) ([]byte, bool) {
	if len(sealed) < c.ivSize {
		return nil, false
	}

	iv, data := sealed[:c.ivSize], sealed[c.ivSize:]
	switch {
	case c.gcm != nil:
		plain, err := c.gcm.Open(data[:0], iv, data, c.authenticated)
		return plain, err == nil
	case len(data) == 0 || len(data)%aes.BlockSize != 0:
		return nil, len(data) == 0
	case c.name == "CBC":
		cipher.NewCBCDecrypter(c.block, iv).CryptBlocks(data, data)
	default:
		eachBlock(data, c.block.Decrypt)
	}

	added := data[len(data)-1]
	plain, padded := bytes.CutSuffix(data, bytes.Repeat([]byte{added}, int(added)))
	return plain, padded && added >= 1 && added <= aes.BlockSize
}

func eachBlock(data []byte, crypt func(dst, src []byte)) {
	for block := range slices.Chunk(data, aes.BlockSize) {
		crypt(block, block)
	}
}

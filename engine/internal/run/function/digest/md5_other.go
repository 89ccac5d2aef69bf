//go:build !amd64

package digest

import "matchbook/engine/internal/data/vec"

func md5Rows(in *vec.Vector, from, to int, digests []byte) { md5OneByOne(in, from, to, digests) }

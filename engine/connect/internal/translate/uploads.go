package translate

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"sync"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/sqlerr"
)

// Uploads are the large inputs of createDataFrame, in a temporary file, by their hashes. Goroutines may share them.
type Uploads struct {
	account *mem.Account

	mutex  sync.Mutex
	file   *spill.Scratch // nil until the first
	size   int64
	places map[string][]place
}

type place struct {
	offset int64
	size   int
}

// Has reports whether the content with a hash has been added.
func (u *Uploads) Has(hash string) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	_, ok := u.places[hash]
	return ok
}

// Upload is content on its way into the file, where that of others may come in between.
type Upload struct {
	into   *Uploads
	digest hash.Hash
	places []place
}

// Begin starts an upload.
func (u *Uploads) Begin() *Upload { return &Upload{into: u, digest: sha256.New()} }

// Add appends a chunk.
func (up *Upload) Add(chunk []byte) (err error) {
	up.digest.Write(chunk)
	u := up.into
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.file == nil {
		u.file, err = u.account.NewScratch()
		if err != nil {
			return err
		}
	}
	written, err := u.file.Write(chunk)
	up.places = append(up.places, place{u.size, written})
	u.size += int64(written)
	return err
}

// Finish makes the content known by its SHA-256, which must be the one that the client has given.
func (up *Upload) Finish(hash string) error {
	if hex.EncodeToString(up.digest.Sum(nil)) != hash {
		return sqlerr.New(InvalidPlanClass, "The rows that were sent do not have the hash that names them.")
	}
	up.into.mutex.Lock()
	defer up.into.mutex.Unlock()
	up.into.places[hash] = up.places
	return nil
}

func (u *Uploads) read(hash string) ([]byte, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	places, ok := u.places[hash]
	if !ok {
		return nil, sqlerr.New(InvalidPlanClass, "The rows of this DataFrame were not sent to this session.")
	}
	size := 0
	for _, at := range places {
		size += at.size
	}
	content := make([]byte, size)
	rest := content
	for _, at := range places {
		if _, err := u.file.ReadAt(rest[:at.size], at.offset); err != nil {
			return nil, err
		}
		rest = rest[at.size:]
	}
	return content, nil
}

func (u *Uploads) close() {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.file != nil {
		u.file.Close()
	}
}

package translate

import (
	"crypto/sha256"
	"fmt"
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
	places map[string]place
}

type place struct{ offset, size int64 }

// Has reports whether the content with a hash has been added.
func (u *Uploads) Has(hash string) bool {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	_, ok := u.places[hash]
	return ok
}

// Add keeps content, whose SHA-256 must be the hash.
func (u *Uploads) Add(hash string, content []byte) (err error) {
	if fmt.Sprintf("%x", sha256.Sum256(content)) != hash {
		return sqlerr.New(InvalidPlanClass, "The rows that were sent do not have the hash that names them.")
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.file == nil {
		u.file, err = u.account.NewScratch()
		if err != nil {
			return err
		}
	}
	offset := u.size
	written, err := u.file.Write(content)
	u.size += int64(written)
	if err != nil {
		return err
	}
	u.places[hash] = place{offset, int64(written)}
	return nil
}

func (u *Uploads) read(hash string) ([]byte, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	at, ok := u.places[hash]
	if !ok {
		return nil, sqlerr.New(InvalidPlanClass, "The rows of this DataFrame were not sent to this session.")
	}
	content := make([]byte, at.size)
	_, err := u.file.ReadAt(content, at.offset)
	return content, err
}

func (u *Uploads) close() {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.file != nil {
		u.file.Close()
	}
}

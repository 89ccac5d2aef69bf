package state

import (
	"bytes"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
)

// spool keeps bytes in memory while they are few and fit, and from then on in a temporary file.
type spool struct {
	account *mem.Account
	most    int64 // bytes in memory
	memory  []byte
	file    *spill.Scratch
}

func (s *spool) Write(p []byte) (_ int, err error) {
	more := int64(len(p))
	if s.file == nil && int64(len(s.memory))+more <= s.most && s.account.Fits(more) {
		s.account.Charge(more)
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if err := s.spill(); err != nil {
			return 0, err
		}
	}
	return s.file.Write(p)
}

func (s *spool) spill() (err error) {
	s.file, err = s.account.NewScratch()
	if err != nil {
		return err
	}
	_, err = s.file.Write(s.memory)
	s.freeMemory()
	return err
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

func (s *spool) freeMemory() {
	s.account.Charge(-int64(len(s.memory)))
	s.memory = nil
}

func (s *spool) close() {
	s.freeMemory()
	if s.file != nil {
		s.file.Close()
	}
}

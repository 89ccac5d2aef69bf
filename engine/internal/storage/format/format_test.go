package format

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadingAheadGivesTheBytesAndThenTheError(t *testing.T) {
	job := NewJob(t.Context(), 2, nil)
	for _, size := range []int{0, aheadBlockBytes, 3*aheadBlocks*aheadBlockBytes + 7} {
		want := bytes.Repeat([]byte("0123456"), size/7+1)[:size]
		damaged := io.MultiReader(bytes.NewReader(want), iotest.ErrReader(io.ErrUnexpectedEOF))
		ahead := job.ReadAhead(damaged, aheadBlockBytes)
		if got, err := io.ReadAll(ahead); !bytes.Equal(got, want) || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("of %d bytes, %d were read before %v", size, len(got), err)
		}
		if err := ahead.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestReadingAheadStopsWhenItIsClosed(t *testing.T) {
	content := bytes.NewReader(make([]byte, 2*aheadBlocks*aheadBlockBytes))
	err := NewJob(t.Context(), 2, nil).ReadAhead(content, aheadBlockBytes).Close()
	if err != nil || content.Len() < aheadBlocks*aheadBlockBytes {
		t.Errorf("%d bytes are left, after %v", content.Len(), err)
	}
}

func TestFilesRememberWhatAMemoHasNoRoomFor(t *testing.T) {
	memo := NewMemo[int]()
	files := make([]File, 2*memoEntries)
	for i := range files {
		files[i] = Unstored(strconv.Itoa(i), strings.NewReader(""), 0).Remembering()
	}

	lessons := 0
	for _, settings := range []string{"some", "some", "others"} {
		for i, f := range files {
			learn := func() (int, error) {
				lessons++
				return i + len(settings), nil
			}
			if got, err := memo.Get(f, settings, learn); got != i+len(settings) || err != nil {
				t.Fatalf("file %d gives %d, %v", i, got, err)
			}
		}
	}
	if lessons != 2*len(files) {
		t.Errorf("%d files were read %d times under two settings", len(files), lessons)
	}
}

package lines

import (
	"strings"
	"testing"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

func fileOf(text string) format.File {
	return format.Unstored("lines.txt", strings.NewReader(text), int64(len(text)))
}

func TestCharactersAreCheckedAcrossBlocks(t *testing.T) {
	for character, isValid := range map[string]bool{"😀": true, "\xf0\x9f\x98": false, "\xff": false} {
		for before := blockBytes - 8; before <= blockBytes; before++ {
			for _, after := range []string{"", "\n", "\r\nb"} {
				text := strings.Repeat("a", before) + character + after
				visit := func(*Cursor) (bool, error) { return true, nil }
				err := Framing{Strict: true}.Each(format.NewJob(t.Context(), 1, nil), fileOf(text), visit)
				if (err == nil) != isValid {
					t.Errorf("%q after %d bytes: got %v", character+after, before, err)
				}
			}
		}
	}
}

func TestABatchOfLongLinesEndsEarly(t *testing.T) {
	const lineBytes, lines = vec.BatchBytes / 4, 10
	file := fileOf(strings.Repeat(strings.Repeat("a", lineBytes)+"\n", lines))
	decode := func(c *Cursor, rows *Rows) error {
		rows.Add([]any{c.Record})
		return nil
	}
	job, schema := format.NewJob(t.Context(), 1, nil), []types.Field{{Name: "line", Type: types.String}}
	undivided := Framing{End: LineEnd}
	part := NewPart(job, file, schema, undivided, func([]source.Field) Decoder { return decode })
	reader := part.Scan(source.Request{Fields: source.Whole(0)}).NewReader()
	defer reader.Close()
	if err := reader.Open(0); err != nil {
		t.Fatal(err)
	}

	for _, want := range []int{4, 4, 2, 0} {
		if got, err := reader.Next(vec.BatchSize); got != want || err != nil {
			t.Fatalf("got %d rows, %v; want %d", got, err, want)
		}
	}
}

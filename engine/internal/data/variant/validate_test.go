package variant

import (
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/sqlerr"
)

const noKeys = "\x01\x00\x00"

// nested returns arrays within one another, each of which lists the next as every one of its members.
func nested(depth, members int) string {
	const arrayOfWideOffsets = arrayType | 3<<2
	headerSize := 2 + 4*(members+1)
	var data []byte
	for level := depth - 1; level >= 0; level-- {
		data = append(data, arrayOfWideOffsets, byte(members))
		data = append(data, make([]byte, 4*members)...)
		data = appendInt(data, int64(level*headerSize+1), 4)
	}
	return string(append(data, nullID))
}

func TestDamagedValuesAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ metadata, data, class string }{
		"another version":    {"\x02\x00\x00", "\x00", "MALFORMED_VARIANT"},
		"no value":           {noKeys, "", "MALFORMED_VARIANT"},
		"an unlisted key":    {noKeys, "\x02\x01\x00\x00\x01\x00", "MALFORMED_VARIANT"},
		"a scale of 200":     {noKeys, "\x20\xc8\x01\x00\x00\x00", "MALFORMED_VARIANT"},
		"members that share": {noKeys, nested(60, 2), "MALFORMED_VARIANT"},
		"too deep":           {noKeys, nested(maxDepth+1, 1), "MALFORMED_VARIANT"},
		"a UUID":             {noKeys, "\x50" + strings.Repeat("\x00", 16), sqlerr.NotImplementedClass},
	} {
		if _, err := OpenChecked(c.metadata, c.data); err == nil || sqlerr.From(err).Class != c.class {
			t.Errorf("%s: got %v, want %s", name, err, c.class)
		}
	}
	if _, err := OpenChecked(noKeys, nested(maxDepth, 1)); err != nil {
		t.Errorf("at the limit of depth: %v", err)
	}
}

// damaged returns s with each of its ends cut off, and with each of its bytes changed to every other.
func damaged(s string) (all []string) {
	for i := range len(s) {
		all = append(all, s[:i])
		for b := range 256 {
			all = append(all, s[:i]+string([]byte{byte(b)})+s[i+1:])
		}
	}
	return all
}

func TestWhatPassesTheCheckCanBeRead(t *testing.T) {
	document, _, _ := json.Syntax{}.Parse(`{"b":[1,2.5,"x",1e3,null],"a":{"c":12345678901234567890.5}}`)
	stored, err := new(Encoder).Encode(document)
	if err != nil {
		t.Fatal(err)
	}
	metadata, data := Open(stored).Parts()

	accepted := 0
	read := func(metadata, data string) {
		v, err := OpenChecked(metadata, data)
		if err != nil {
			return
		}
		accepted++
		var b Builder
		copied, err := b.Copy(v)
		if err != nil { // two keys have become one
			return
		}
		text := Open(b.Finish(copied)).JSON(time.UTC)
		if _, _, ok := (json.Syntax{}).Parse(text); !ok || SchemaText(v.Schema()) == "" {
			t.Errorf("%q with the keys %q reads as %s", data, metadata, text)
		}
	}
	for _, metadata := range damaged(metadata) {
		read(metadata, data)
	}
	for _, data := range damaged(data) {
		read(metadata, data)
	}
	if accepted < len(stored) {
		t.Errorf("only %d values pass, though %d are unchanged", accepted, len(stored))
	}
}
